//! A file may hold anything. This leaves of a card only what the board itself could have made.

use std::collections::BTreeSet;

use super::{LeftOut, SavedCard};
use crate::board::activity::{Activity, Phase};
use crate::board::github::{IssueTemplate, MAX_PULL_REQUESTS};
use crate::board::queue::Queue;
use crate::board::seat::Seat;
use crate::board::text::{one_line, prefix};
use crate::board::usage::Amounts;
use crate::board::{
    Card, CardId, Column, Facts, GOAL_PROMPT, PullRequest, QueuedPrompt, Reason, Refusal, Time, TimelineEntry, edit,
    title,
};

const MAX_SESSIONS: usize = 10_000;
/// Of one session. No sum of as many as fit in a file can overflow.
const MAX_TOKENS: u64 = 100_000_000_000;
const MAX_ORDER: i64 = 1 << 52;
const MAX_PATH_BYTES: usize = 4096;
const MAX_FIRST_PROMPT_BYTES: usize = 16 << 10;
pub(super) const PAUSED: &str = "It was imported. Read its prompts before you resume it.";

/// A card that is fit to be imported.
#[derive(Debug, Clone)]
pub struct Arrival {
    pub(super) card: Card,
    pub(super) timeline: Vec<TimelineEntry>,
    /// What it lost on the way. That is worth telling only if it is really imported.
    pub(super) losses: Vec<String>,
}

impl SavedCard {
    /// Processes, panes and launches belong to one machine at one moment.
    pub(super) fn drop_what_runs(&mut self) {
        let (links, facts) = (&mut self.links, &mut self.facts);
        (links.processes, links.stopped, links.terminals, links.launch, links.pair) = Default::default();
        let phase = match facts.activity.phase {
            kept @ (Phase::NotStarted | Phase::Gone | Phase::Wrong(Reason::Crashed)) => kept,
            _ => Phase::Closed,
        };
        let activity = match phase == facts.activity.phase {
            true => std::mem::take(&mut facts.activity),
            false => Activity::new(phase, "Its files have not been read here.", facts.updated_at),
        };
        *facts = Facts {
            activity,
            live: false,
            kept: false,
            has_hooks: false,
            tempo: None,
            queued: 0,
            subagents_running: 0,
            seat: Seat::default(),
            asks: Vec::new(),
            ..std::mem::take(facts)
        };
    }

    /// `template` is that of its project's issues. `losses` are those that it has had so far.
    pub fn checked(mut self, template: &IssueTemplate, losses: Vec<String>, now: Time) -> Result<Arrival, LeftOut> {
        if let Some(fault) = self.fault() {
            return Err(LeftOut::new(self.label(), format!("The card was left out: {fault}.")));
        }
        self.drop_what_runs();
        let Self { id, machine, created_at, links, choices, facts, status, timeline, issue_body } = self;
        let id = CardId::parse(&id).unwrap_or_else(|| CardId::derive(&machine, id.trim(), Time::default(), 0));
        let card = Card { id, machine, created_at, links, choices, facts, status, ..Card::default() };
        let mut arrival = Arrival { card, timeline, losses };
        arrival.card.take_imported_issue(issue_body.as_deref(), template);
        arrival.check_links();
        arrival.check_choices(now);
        arrival.check_queue();
        arrival.check_facts(now);
        Ok(arrival)
    }

    /// These values become names of files, and arguments of programs.
    fn fault(&self) -> Option<&'static str> {
        let links = &self.links;
        let is_path = |path: &String| path.len() <= MAX_PATH_BYTES && !path.contains('\0');
        let is_revision = |name: &String| is_path(name) && !name.starts_with('-');
        let mut folders = [&links.project, &links.worktree, &links.given_worktree, &links.start_dir].into_iter();
        let mut revisions = links.branch.iter().chain(&links.base).chain(&links.former_branches);
        let mut largest = links.sessions.iter().flat_map(|link| {
            [Amounts::from(link.tokens), link.spending.sum()].into_iter().flat_map(|amounts| amounts.0)
        });
        let faults = [
            (self.id.trim().is_empty(), "it has no id"),
            (!is_name(&self.machine.replace(['/', '.', '-'], "_")), "its machine has no usable name"),
            (links.sessions.len() > MAX_SESSIONS, "it has more than 10,000 sessions"),
            (!links.session_ids().chain(links.job.as_deref()).all(is_name), "a session or a job has no usable id"),
            (!folders.all(|path| path.iter().all(is_path)), "one of its folders is no path"),
            (!revisions.all(is_revision), "one of its branches has no usable name"),
            (largest.any(|count| count > MAX_TOKENS), "it counts more tokens than a session can use"),
        ];
        faults.into_iter().find(|(is_so, _)| *is_so).map(|(_, fault)| fault)
    }
}

pub(super) fn is_name(id: &str) -> bool {
    let is_odd = |c: char| c == '/' || c.is_control();
    (1..=250).contains(&id.len()) && !id.starts_with(['.', '-']) && !id.contains(is_odd)
}

pub(super) fn cause(refusal: &Refusal) -> &str {
    match refusal {
        Refusal::Invalid(why) | Refusal::NotNow(why) => &why.message,
        Refusal::NoSuchCard(name) | Refusal::OnlyAlike(name, _) | Refusal::Ambiguous(name, _) => name,
    }
}

impl Arrival {
    fn check_links(&mut self) {
        let Card { id, links, choices, .. } = &mut self.card;
        let mut seen = BTreeSet::new();
        links.sessions.retain(|link| seen.insert(link.id.clone()));
        for ids in [&mut links.former_ids, &mut links.imported] {
            ids.retain(CardId::is_sound);
        }
        links.former_ids.retain(|former| former != id);
        for all in [&mut links.pull_requests, &mut choices.dismissed] {
            let given = std::mem::take(all);
            if given.len() > MAX_PULL_REQUESTS {
                self.losses.push(format!("A card holds {MAX_PULL_REQUESTS} pull requests, and it had more."));
            }
            for given in given.into_iter().take(MAX_PULL_REQUESTS) {
                // A page will follow the link.
                let Some(PullRequest { repo, number, url, .. }) = PullRequest::at(&given.url) else {
                    self.losses.push("A pull request's address cannot be used.".to_owned());
                    continue;
                };
                let mut checked = PullRequest { repo, number, url, ..given };
                checked.doubt();
                if !all.iter().any(|known| known.is_same(&checked)) {
                    all.push(checked);
                }
            }
        }
        if let Some(issue) = links.issue.take_if(|issue| !issue.has_sound_address()) {
            choices.issue_tie = None;
            choices.name = choices.name.take().or(Some(issue.title).filter(|_| links.sessions.is_empty()));
            self.losses.push("Its issue is not linked, since its address is not known.".to_owned());
        }
    }

    fn check_choices(&mut self, now: Time) {
        let choices = &mut self.card.choices;
        let name = choices.name.take().unwrap_or_default();
        choices.name = edit::checked_title(&name).unwrap_or_else(|_| {
            self.losses.push(format!("Its title was cut to {} characters.", edit::MAX_TITLE_CHARS));
            Some(one_line(&name, edit::MAX_TITLE_CHARS))
        });
        choices.former_titles.truncate(title::MAX_FORMER_TITLES);
        choices.former_titles.iter_mut().for_each(|title| *title = one_line(title, edit::MAX_TITLE_CHARS));
        choices.order = choices.order.map(|order| order.clamp(-MAX_ORDER, MAX_ORDER));
        // Only work that is seen puts a card there.
        choices.placement.take_if(|placement| placement.column == Column::InProgress);
        if let Some(placement) = &mut choices.placement {
            (placement.at, placement.blind) = (placement.at.min(now), true);
        }
        if let Some(task) = &mut choices.task {
            *task = std::mem::take(task).checked().unwrap_or_else(|refusal| {
                self.losses.push(format!("Its task is empty. {}.", cause(&refusal)));
                Default::default()
            });
        }
    }

    fn check_queue(&mut self) {
        let given = std::mem::take(&mut self.card.choices.queue);
        let mut queue = Queue { resumed_at: given.resumed_at, ..Queue::default() };
        for (place, QueuedPrompt { id, text, images, queued_at, .. }) in given.prompts.into_iter().enumerate() {
            let id = if is_name(&id) && id != GOAL_PROMPT { id } else { format!("imported-{place}") };
            if let Err(refusal) = queue.add(QueuedPrompt { id, text, images, queued_at, ..QueuedPrompt::default() }) {
                self.losses.push(format!("A queued prompt was left out. {}.", cause(&refusal)));
            }
        }
        self.losses.dedup();
        queue.halt = (!queue.prompts.is_empty()).then(|| given.halt.unwrap_or_else(|| PAUSED.to_owned()));
        self.card.choices.queue = queue;
    }

    fn check_facts(&mut self, now: Time) {
        let Card { links, facts, status, created_at, .. } = &mut self.card;
        *created_at = now.min(*created_at);
        facts.title = one_line(&facts.title, edit::MAX_TITLE_CHARS);
        for text in [&mut facts.model, &mut facts.activity.detail, &mut facts.activity.caveat].into_iter().flatten() {
            *text = one_line(text, edit::MAX_TITLE_CHARS);
        }
        facts.first_prompt = facts.first_prompt.take().map(|text| prefix(&text, MAX_FIRST_PROMPT_BYTES).into());
        facts.tokens = links.sessions.iter().map(|link| link.tokens).sum();
        // A time to come would hide every turn and every crash before it.
        facts.updated_at = facts.updated_at.min(now);
        for time in [&mut facts.turn_started_at, &mut facts.prompted_at, &mut facts.last_run_at] {
            *time = time.map(|at| at.min(now));
        }
        status.since = if status.since == Time::default() { *created_at } else { status.since.min(now) };
    }
}
