//! What a piece of work is doing now, judged from its job, its process and its transcript.

mod asks;
mod hooks;
mod job;
mod session;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::observed::{
    Hooked, Job, JobState, Pane, Process, ProcessStatus, RunningSubagent, Session, Tool, Turn, Worker,
};
use super::world::World;
use super::{Reason, Tempo, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    pub phase: Phase,
    pub detail: Option<String>,
    pub caveat: Option<String>,
    pub evidence: Evidence,
    /// Past this time, the same evidence means something else.
    pub holds_until: Option<Time>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    NotStarted,
    Working,
    Blocked(Reason),
    Wrong(Reason),
    Idle,
    Interrupted,
    Closed,
    /// Its files no longer exist.
    Gone,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    /// One sentence.
    pub text: String,
    /// When it was written down.
    pub at: Time,
}

impl Activity {
    pub(super) fn new(phase: Phase, evidence: impl Into<String>, at: Time) -> Self {
        Self { phase, evidence: Evidence { text: evidence.into(), at }, ..Self::default() }
    }

    fn with_detail(self, detail: Option<&str>) -> Self {
        Self { detail: detail.filter(|text| !text.is_empty()).map(str::to_owned), ..self }
    }
}

/// All the evidence about one session.
#[derive(Debug, Clone, Copy, Default)]
pub struct Thread<'a> {
    pub session: Option<&'a Session>,
    pub process: Option<&'a Process>,
    pub pane: Option<&'a Pane>,
    pub job: Option<&'a Job>,
    pub hooked: Option<&'a Hooked>,
    pub mounted: bool,
}

impl<'a> Thread<'a> {
    pub fn of_session(world: &'a World, id: &str) -> Self {
        Self::of_session_without(world, id, |_| false)
    }

    pub fn of_session_without(world: &'a World, id: &str, is_left_out: impl Fn(&Process) -> bool) -> Self {
        // Two terminals can share a session. The one that asks for something speaks for it.
        let urgency = |process: &Process| match process.status {
            Some(ProcessStatus::Permission | ProcessStatus::Question) => 2,
            Some(ProcessStatus::Busy) => 1,
            _ => 0,
        };
        let process = world
            .processes_of(id)
            .filter(|process| !is_left_out(process))
            .max_by_key(|process| (process.alive, process.alive.then(|| urgency(process)), process.status_at));
        Self {
            session: world.session(id),
            process,
            pane: process.and_then(|process| world.panes.get(&process.key)),
            job: world.jobs_of(id).max_by_key(|job| (job.worker == Worker::Alive, job.updated_at)),
            hooked: world.hooks.get(id),
            mounted: world.mounted,
        }
    }

    pub fn of_job(world: &'a World, job: &'a Job) -> Self {
        let thread = job.session.as_deref().map(|id| Self::of_session(world, id)).unwrap_or_default();
        Self { job: Some(job), mounted: world.mounted, ..thread }
    }

    /// Whether there is anything to put on a card.
    pub fn exists(&self) -> bool {
        self.turn().is_some() || self.job.is_some() || self.live_process().is_some()
    }

    pub fn is_live(&self) -> bool {
        let job_runs = |job: &Job| {
            let over = matches!(job.state, Some(JobState::Done | JobState::Failed | JobState::Stopped));
            job.worker == Worker::Alive || (self.mounted && !over)
        };
        self.live_process().is_some() || self.job.is_some_and(job_runs)
    }

    pub fn is_scripted(&self) -> bool {
        let recorded = self.session.filter(|session| session.turn.is_some()).map(|session| session.scripted);
        let running = self.live_process().map(|process| process.scripted);
        self.job.is_none() && recorded.into_iter().chain(running).min().unwrap_or(false)
    }

    pub fn live_process(&self) -> Option<&'a Process> {
        self.process.filter(|process| process.alive)
    }

    pub fn turn(&self) -> Option<&'a Turn> {
        self.session?.turn.as_ref()
    }

    pub fn dir(&self) -> Option<&'a str> {
        let recorded = self.session.and_then(|session| session.dir.as_deref());
        recorded.or_else(|| self.process?.dir.as_deref()).or_else(|| self.job?.dir.as_deref())
    }

    pub fn started_at(&self) -> Time {
        let times = [self.session.and_then(|session| session.started_at), self.job.map(|job| job.created_at)];
        times.into_iter().flatten().min().or(self.process.map(|process| process.started_at)).unwrap_or_default()
    }

    pub fn active_at(&self) -> Time {
        let recorded = self.session.and_then(|session| session.active_at).max(self.job.map(|job| job.updated_at));
        recorded.or(self.process.map(|process| process.started_at)).unwrap_or_default()
    }

    /// A subagent cannot outlive the process that ran it.
    pub fn running_subagents(&self) -> impl Iterator<Item = &'a RunningSubagent> + use<'a> {
        let since = self.live_process().map(|process| process.started_at);
        let all = self.session.into_iter().flat_map(|session| &session.subagents);
        all.filter(move |agent| since.is_some_and(|since| agent.at >= since))
    }

    /// The call that it is at. A subagent's call says more than the call that started the subagent.
    fn tool(&self) -> Option<&'a Tool> {
        let own = self.turn().and_then(|turn| turn.tool.as_deref());
        let of_subagent = self.running_subagents().filter_map(|agent| agent.tool.as_ref()).max_by_key(|tool| tool.at);
        let started = self.process.map(|process| process.started_at).unwrap_or_default();
        let own = own.filter(|tool| tool.at >= started || self.mounted);
        own.into_iter().chain(of_subagent).chain(self.hooked_tool()).max_by_key(|tool| (tool.asks.is_some(), tool.at))
    }

    /// The job, unless its conversation has since been taken up in a terminal.
    pub fn ruling_job(&self) -> Option<&'a Job> {
        let in_terminal = self.live_process().is_some_and(|process| !process.background);
        let moved_on = self.session.is_some_and(|session| session.left_background);
        self.job.filter(|job| job.worker == Worker::Alive || !(in_terminal || moved_on))
    }

    pub fn tempo(&self) -> Option<Tempo> {
        self.ruling_job().and_then(|job| job.tempo).or_else(|| {
            Some(match self.live_process()?.status? {
                ProcessStatus::Busy => Tempo::Active,
                ProcessStatus::Idle => Tempo::Idle,
                ProcessStatus::Permission | ProcessStatus::Question | ProcessStatus::Dialog => Tempo::Blocked,
            })
        })
    }

    pub fn activity(&self, now: Time) -> Activity {
        self.asking().unwrap_or_else(|| {
            let of_job = self.ruling_job().and_then(|job| job::activity(self, job, now));
            let of_files = of_job.unwrap_or_else(|| session::activity(self, now));
            self.unless_opening(self.unless_answered(of_files, now), now)
        })
    }
}
