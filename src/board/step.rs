//! What the engine reports while it drives a card: launches, prompts, forks and clean-ups, one step at a time.

use super::card::DiffSize;
use super::draft::Draft;
use super::launch::{GOAL_PROMPT, Launch, LaunchStage};
use super::lineage::{self, Excerpt};
use super::links::{Bond, SessionLink, Stopped};
use super::queue::{self, QueuedPrompt};
use super::remote::SyncStatus;
use super::timeline::{TimelineEntry, TimelineKind};
use super::{
    Card, CardAction, CardId, Operation, PullRequest, Refusal, Request, Setback, Titled, controls, github, reconcile,
};

#[derive(Debug, Clone)]
pub enum Step {
    /// Refused unless the action is allowed, so that two operations never meet on one card.
    Began(CardAction, Operation),
    Ended,
    /// Takes over from the operation. `goal` is a command to type once the first prompt has arrived.
    Launching {
        session: Option<String>,
        is_first: bool,
        goal: Option<String>,
    },
    Staged(LaunchStage),
    /// Told before the worktree is made, so that it never looks like an orphan.
    GaveWorktree {
        path: String,
        branch: String,
        base: Option<String>,
        is_named_after_prompt: bool,
    },
    /// A new task was to be started at once, and could not be.
    NotLaunched(Setback),
    /// The folder within its project that a task starts in.
    StartsIn(Option<String>),
    JobStarted(String),
    Arrived,
    /// The process with this key is about to be told to end.
    Stopping(String),
    Exited(String),
    OpenedTerminal,
    CleanedUp,
    Queued(QueuedPrompt),
    /// Refused unless this prompt is due.
    Sending(String),
    Hindered(Option<String>),
    Sent(String),
    /// The queue pauses, with this cause.
    NotSent(String, String),
    /// Makes a new card, whose operation must be ended too.
    Forked(Excerpt),
    /// Takes back a fork whose transcript was never written.
    Unforked,
    Rewound(Excerpt),
    UndidRewind,
    Measured(Option<DiffSize>),
    /// Its commands go through this pair of folders.
    Paired(u64),
    Synced(SyncStatus),
    /// A person linked it, or opened it from the card.
    LinkedPullRequest(PullRequest),
    /// The person was told that the prompt has changed with its issue.
    WarnedOfRewording,
    /// As the person named it.
    DismissedPullRequest(String),
    TitledByModel(Titled),
    /// A line for the timeline.
    Noted(String),
}

/// With a request, the change is stored durably before anything follows from it.
pub(super) fn apply(draft: &mut Draft, id: &CardId, step: Step, request: Option<Request>) -> Result<(), Refusal> {
    let mut card = draft.copy(id).ok_or_else(|| Refusal::NoSuchCard(id.to_string()))?;
    let (now, held_jobs) = (draft.now, card.awaits_job());
    let mut note = None;
    match step {
        Step::Began(action, operation) => {
            controls::permit(&card, &draft.state.settings, action)?;
            card.operation = Some(operation);
        }
        Step::Ended => card.operation = None,
        Step::Launching { session, is_first, goal } => {
            if card.facts.live {
                return Err(Refusal::not_now("It is running already", "`andon attach CARD` shows its terminal."));
            }
            note = Some(if is_first { "Started." } else { "Resumed." }.to_owned());
            begin_launch(&mut card, Launch { session, is_first, at: now, stage: LaunchStage::Preparing }, goal);
        }
        Step::Staged(stage) => {
            let launch = card.links.launch.as_mut().filter(|launch| !matches!(launch.stage, LaunchStage::Over(_)));
            launch.ok_or_else(|| Refusal::not_now("The launch was stopped", "Start it again."))?.stage = stage;
        }
        Step::GaveWorktree { path, branch, base, is_named_after_prompt } => {
            let links = &mut card.links;
            if is_named_after_prompt && !links.prompt_branches.contains(&branch) {
                links.prompt_branches.push(branch.clone());
            }
            (links.given_worktree, links.worktree) = (Some(path.clone()), Some(path));
            (links.branch, links.base) = (Some(branch), base.or(links.base.take()));
        }
        Step::NotLaunched(cause) => {
            (card.choices.launch_error, card.choices.launch_failed_at) = (Some(cause), Some(now))
        }
        Step::StartsIn(dir) => card.links.start_dir = dir,
        Step::JobStarted(job) => card.links.job = Some(job),
        Step::Arrived => card.links.launch = None,
        Step::Stopping(process) => card.links.note_stop(Stopped { process, has_exited: false }),
        Step::Exited(process) => card.links.note_stop(Stopped { process, has_exited: true }),
        Step::OpenedTerminal => card.links.has_had_terminals = true,
        Step::CleanedUp => {
            (card.links.has_had_terminals, card.links.given_worktree, card.diff) = (false, None, None);
            note = Some("Cleaned up.".to_owned());
        }
        Step::Queued(prompt) => {
            controls::permit(&card, &draft.state.settings, CardAction::Send)?;
            card.choices.queue.add(QueuedPrompt { queued_at: now, ..prompt })?;
            card.choices.unread = false;
        }
        Step::Sending(prompt) => {
            if queue::due(&card).is_none_or(|due| due.id != prompt) {
                return Err(Refusal::not_now("The prompt is no longer due", "It stays in the queue."));
            }
            card.choices.queue.unsent(&prompt)?.sending = true;
            card.choices.queue.hindrance = None;
        }
        Step::Hindered(why) => card.choices.queue.hindrance = why,
        Step::Sent(prompt) => card.choices.queue.remove(&prompt),
        Step::NotSent(id, cause) => {
            let queue = &mut card.choices.queue;
            for prompt in queue.prompts.iter_mut().filter(|prompt| prompt.id == id) {
                (prompt.sending, prompt.now) = (false, false);
            }
            queue.halt = Some(cause);
        }
        Step::Forked(excerpt) => {
            note = Some(format!("Forked from “{}” after turn {}.", card.title(), excerpt.turns));
            card = Card { operation: Some(Operation::Forking), ..lineage::fork(draft, &card, &excerpt) };
        }
        Step::Unforked => {
            draft.remove(id);
            return Ok(());
        }
        Step::Rewound(excerpt) => {
            note = Some(format!("Taken back to turn {}. No file was changed.", excerpt.turns));
            lineage::rewind(&mut card, &excerpt, now);
        }
        Step::UndidRewind => {
            note = Some("The checkpoint was undone.".to_owned());
            lineage::undo_rewind(&mut card, now);
        }
        Step::Measured(size) => card.diff = size,
        Step::Paired(pair) => (card.links.pair, card.sync) = (Some(pair), Some(Box::default())),
        Step::Synced(status) => {
            let news = card.sync.as_ref().and_then(|before| status.news_since(before));
            let entry = news.map(|text| (id.clone(), TimelineEntry::new(TimelineKind::Edited, now, text)));
            draft.change.timeline.extend(entry);
            card.sync = Some(Box::new(status));
        }
        Step::LinkedPullRequest(new) => github::link(&mut card, new)?,
        Step::DismissedPullRequest(which) => {
            note = Some(format!("Pull request {} was dismissed.", github::dismiss(&mut card, &which)?));
        }
        Step::WarnedOfRewording => {
            card.choices.issue_tie.iter_mut().for_each(|tie| tie.is_reworded = false);
            note = Some("Not started, since the issue had been edited.".to_owned());
        }
        Step::TitledByModel(titled) => card.choices.title_by_model = Some(Box::new(titled)),
        Step::Noted(text) => note = Some(text),
    }
    let (id, machine) = (card.id.clone(), card.machine.clone());
    let releases_jobs = held_jobs && !card.awaits_job();
    draft.put(card);
    if let Some(request) = request {
        draft.record(&id, request, note);
    }
    if releases_jobs {
        reconcile::match_background_work(draft, &machine);
    }
    reconcile::review(draft, vec![id]);
    Ok(())
}

fn begin_launch(card: &mut Card, launch: Launch, goal: Option<String>) {
    if launch.is_first {
        card.links.sessions.extend(launch.session.as_deref().map(|id| SessionLink::new(id, Bond::Certain)));
    }
    if let Some(text) = goal {
        let prompt =
            QueuedPrompt { id: GOAL_PROMPT.to_owned(), text, queued_at: launch.at, now: true, ..Default::default() };
        card.choices.queue.prompts.insert(0, prompt);
    }
    card.links.has_had_terminals |= launch.session.is_some();
    (card.links.launch, card.operation) = (Some(launch), None);
    (card.choices.launch_error, card.choices.placement) = (None, None);
}
