//! The activity of a background job. Its state file leads, unless its process shows that the file is out of date.

use std::time::Duration;

use super::session::{dialog, failure, said, working};
use super::{Activity, Phase, Thread};
use crate::board::observed::{Job, JobState, Process, ProcessStatus, Worker};
use crate::board::{Reason, Tempo, Time};

/// A job is active for some seconds before its worker is listed and busy, and again while a model judges its reply.
const STATE_LAG: Duration = Duration::from_secs(20);

/// `None` where the job's state says too little, and the session's own evidence must decide.
pub fn activity(thread: &Thread, job: &Job, now: Time) -> Option<Activity> {
    let process = thread.live_process();
    if process.is_some_and(|process| has_gone_on(thread, process, job)) {
        return None;
    }
    let says = |phase, evidence: &str| Activity::new(phase, evidence, job.updated_at);
    let detail = job.detail.as_deref();

    if job.tempo == Some(Tempo::Blocked) || job.state == Some(JobState::Blocked) && job.tempo != Some(Tempo::Active) {
        return Some(blocked(thread, job));
    }
    Some(match job.state? {
        JobState::Pending => says(Phase::NotStarted, "The job is pending.").with_detail(detail),
        JobState::Crashed => says(Phase::Wrong(Reason::Crashed), "The job's state is crashed.").with_detail(detail),
        JobState::Failed => says(Phase::Wrong(Reason::Error), "The job's state is failed.").with_detail(detail),
        JobState::Stopped => {
            failure(thread).unwrap_or_else(|| says(Phase::Closed, "The job was stopped.").with_detail(said(thread)))
        }
        JobState::Done if job.tempo != Some(Tempo::Active) => {
            if thread.running_subagents().any(|agent| agent.background) {
                return None;
            }
            says(Phase::Closed, "The job is done.").with_detail(said(thread).or(detail))
        }
        _ if job.tempo == Some(Tempo::Idle) => {
            if process.is_some() {
                return None;
            }
            failure(thread)
                .unwrap_or_else(|| says(Phase::Idle, "The job is idle.").with_detail(said(thread).or(detail)))
        }
        _ => return process.and_then(|process| dialog(thread, process)).or_else(|| active(thread, job, now)),
    })
}

/// Old versions stay busy at a dialog, and date their status by any change to the file, so the transcript must agree.
fn has_gone_on(thread: &Thread, process: &Process, job: &Job) -> bool {
    let busy_since = process.status == Some(ProcessStatus::Busy) && process.status_at > job.updated_at;
    busy_since && (process.reports_dialogs || thread.turn().is_some_and(|turn| turn.at > job.updated_at))
}

fn blocked(thread: &Thread, job: &Job) -> Activity {
    let (reason, needs) = match &job.needs {
        Some((reason, text)) => (*reason, Some(text.as_str())),
        None => (Reason::Question, thread.tool().map(|tool| tool.label.as_str()).or(job.detail.as_deref())),
    };
    let phase = match reason {
        Reason::RateLimit | Reason::Error => Phase::Wrong(reason),
        _ if thread.tool().is_some_and(|tool| tool.asks == Some(Reason::Plan)) => Phase::Blocked(Reason::Plan),
        _ => Phase::Blocked(reason),
    };
    Activity::new(phase, "The job's state file says that it is blocked.", job.updated_at).with_detail(needs)
}

fn active(thread: &Thread, job: &Job, now: Time) -> Option<Activity> {
    let mut activity = working(thread, "The job's state file says that it is active.");
    activity.detail = activity.detail.or_else(|| job.detail.clone());
    // An old version that respawns a job leaves its state active, with nothing to do.
    if let Some(process) = thread.live_process().filter(|process| process.status == Some(ProcessStatus::Idle)) {
        let until = job.updated_at.max(process.status_at).grace(STATE_LAG, now)?;
        return Some(Activity { holds_until: Some(until), ..activity });
    }
    if thread.is_live() || (job.worker == Worker::Unknown && thread.process.is_none()) {
        return Some(activity);
    }
    let holds_until = job.updated_at.grace(STATE_LAG, now);
    if job.worker == Worker::Unlisted && thread.process.is_none() && holds_until.is_some() {
        return Some(Activity { holds_until, ..activity });
    }
    let evidence = "The job's state file says that it is active, but its process is gone.";
    let crashed = Activity::new(Phase::Wrong(Reason::Crashed), evidence, thread.active_at());
    Some(crashed.with_detail(Some("The job's worker died in the middle of a turn")))
}
