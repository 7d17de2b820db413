//! What a person can do to a card now and, for what they might expect and cannot, why.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::Phase;
use super::github::Lack;
use super::seat::Holder;
use super::{Card, Column, PullRequest, Reason, Refusal, Setback, Settings, is_trunk};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardAction {
    Pin,
    Unpin,
    Rename,
    Move,
    Archive,
    Restore,
    MarkRead,
    MarkUnread,
    EditTask,
    Reorder,
    Split,
    Combine,
    Start,
    Resume,
    TakeOver,
    Interrupt,
    Stop,
    Send,
    /// Show Claude Code's own terminal.
    Attach,
    OpenShell,
    OpenEditor,
    ShowChanges,
    Fork,
    ForkInWorktree,
    Checkpoint,
    UndoCheckpoint,
    Cleanup,
    Mute,
    Unmute,
    /// Answer one of its `asks`.
    Answer,
    /// Push its branch and, if that has no open pull request, open one.
    OpenPullRequest,
    LinkPullRequest,
    DismissPullRequest,
    /// Write a prompt from the failing checks of one of its pull requests.
    SendChecks,
    /// Write a prompt from unresolved threads and requested changes.
    SendThreads,
    Merge,
    /// Remove all that andon holds about it, for good.
    Forget,
    /// Only on a hub: give it to a person.
    Assign,
}

use CardAction as A;

const ALL: [CardAction; 37] = [
    A::Pin,
    A::Unpin,
    A::Rename,
    A::Move,
    A::Restore,
    A::Archive,
    A::MarkRead,
    A::MarkUnread,
    A::EditTask,
    A::Reorder,
    A::Split,
    A::Combine,
    A::Start,
    A::Resume,
    A::TakeOver,
    A::Interrupt,
    A::Stop,
    A::Send,
    A::Attach,
    A::OpenShell,
    A::OpenEditor,
    A::ShowChanges,
    A::Fork,
    A::ForkInWorktree,
    A::Checkpoint,
    A::UndoCheckpoint,
    A::Cleanup,
    A::Mute,
    A::Unmute,
    A::Answer,
    A::OpenPullRequest,
    A::LinkPullRequest,
    A::DismissPullRequest,
    A::SendChecks,
    A::SendThreads,
    A::Merge,
    A::Forget,
];

/// Something that andon is doing to a card. Only one runs at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Starting,
    Resuming,
    Interrupting,
    Stopping,
    Forking,
    Rewinding,
    CleaningUp,
    Pushing,
    Merging,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dependency {
    Claude,
    Git,
    Tmux,
}

/// A cause and a hint.
type Why = (&'static str, &'static str);

impl Dependency {
    pub fn lack(self) -> Why {
        match self {
            Self::Claude => (
                "Claude Code was not found",
                "Install it with `npm install -g @anthropic-ai/claude-code`, or set its path as `claude` in the settings.",
            ),
            Self::Git => ("git is not installed", "Install it, such as with `apt install git` or `brew install git`."),
            Self::Tmux => {
                ("tmux is not installed", "Install it, such as with `apt install tmux` or `brew install tmux`.")
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Unavailable {
    pub action: CardAction,
    pub message: String,
    pub hint: String,
}

/// The actions that are allowed, and those that would fit the card but for some obstacle.
pub fn controls(card: &Card, settings: &Settings) -> (Vec<CardAction>, Vec<Unavailable>) {
    let (mut allowed, mut unavailable) = (Vec::new(), Vec::new());
    for action in ALL.into_iter().filter(|action| misfit(card, *action).is_none()) {
        match obstacle(card, settings, action) {
            None => allowed.push(action),
            Some((message, hint)) => {
                unavailable.push(Unavailable { action, message: message.into(), hint: hint.into() })
            }
        }
    }
    (allowed, unavailable)
}

pub fn permit(card: &Card, settings: &Settings, action: CardAction) -> Result<(), Refusal> {
    let why = misfit(card, action).or_else(|| obstacle(card, settings, action));
    why.map_or(Ok(()), |(message, hint)| Err(Refusal::NotNow(Setback::new(message, hint))))
}

/// What dragging a card that is not working to In Progress does.
pub fn way_into_progress(card: &Card) -> Option<CardAction> {
    [A::Start, A::Resume].into_iter().find(|action| !card.is_working() && misfit(card, *action).is_none())
}

pub fn move_targets(card: &Card, allowed: &[CardAction]) -> Vec<Column> {
    let can_work = card.is_working() || allowed.contains(&A::Start) || allowed.contains(&A::Resume);
    let accepts = |column: &Column| *column != card.status.column && (*column != Column::InProgress || can_work);
    Column::ALL.into_iter().filter(accepts).collect()
}

/// Why an action makes no sense for a card. Such a control is not shown at all.
fn misfit(card: &Card, action: CardAction) -> Option<Why> {
    const NOT_RUNNING: Why = ("Its session is not running", "`andon resume CARD` runs it again.");
    const NO_CONVERSATION: Why = ("It has no conversation", "Start it, or see `andon show CARD` for its state.");
    const NO_FOLDER: Why = ("It has no folder to work in", "Start it first.");
    const DOES_NOT_APPLY: Why = ("That does not apply to this card", "`andon show CARD` gives its state.");
    const SEE_PULL_REQUEST: &str = "`andon pr show CARD` asks GitHub.";
    let (links, seat, column) = (&card.links, &card.facts.seat, card.status.column);
    let (runs, launches) = (card.facts.live, links.launch.is_some());
    let may_be_read = column != Column::Archive && !card.is_working();
    // An imported task may lack one.
    let needs_project = links.project.is_none() && links.sessions.is_empty() && card.choices.task.is_some();
    let unless = |fits: bool, why: Why| (!fits).then_some(why);
    let only_if = |fits: bool| unless(fits, DOES_NOT_APPLY);
    match action {
        A::Rename | A::Move | A::Combine | A::LinkPullRequest => None,
        A::OpenPullRequest => unless(
            links.branch.as_deref().is_some_and(|branch| !is_trunk(branch)) && links.project.is_some(),
            ("It has no branch of its own", "Work in a worktree, or switch to a new branch."),
        ),
        A::DismissPullRequest => only_if(!links.pull_requests.is_empty()),
        A::SendChecks => unless(
            links.pull_requests.iter().any(PullRequest::has_failed_checks),
            ("It has no open pull request with failing checks", SEE_PULL_REQUEST),
        ),
        A::SendThreads => unless(
            links.pull_requests.iter().any(PullRequest::has_review_to_answer),
            ("It has no open pull request with unresolved threads or requested changes", SEE_PULL_REQUEST),
        ),
        A::Merge => unless(
            links.pull_requests.iter().any(PullRequest::may_be_open),
            ("It has no open pull request", SEE_PULL_REQUEST),
        ),
        A::Assign => only_if(false),
        A::Pin => only_if(!card.pinned()),
        A::Unpin => only_if(card.pinned()),
        A::Mute => only_if(!card.choices.muted),
        A::Unmute => only_if(card.choices.muted),
        A::Answer => {
            let has_settled = card.is_blocked() && card.facts.activity.holds_until.is_none();
            only_if(!card.facts.asks.is_empty() || (has_settled && (seat.at_dialog || launches)))
        }
        A::Archive => only_if(column != Column::Archive),
        A::Restore => only_if(column == Column::Archive || card.choices.placement.is_some()),
        A::MarkRead => only_if(may_be_read && card.is_unread()),
        A::MarkUnread => only_if(may_be_read && !card.is_unread()),
        A::Reorder => unless(column == Column::Backlog, ("Only Backlog has an order", "Move the card there first.")),
        A::EditTask => unless(card.is_planned() || needs_project, ("It has been started", "Send it a prompt instead.")),
        A::Start | A::Resume if needs_project => {
            Some(("It has no project", "`andon edit CARD --project DIR` gives it one."))
        }
        A::Split => unless(links.sessions.len() > 1, ("It has only one session", "There is nothing to split.")),
        A::Resume | A::Interrupt | A::Stop | A::Attach if card.is_planned() || card.ended_unprompted() => {
            Some(("It has not been started", "`andon start CARD` starts it."))
        }
        A::Start if runs || launches => Some(("It is running already", "`andon attach CARD` shows its terminal.")),
        A::Start => unless(
            card.is_planned() || card.is_fresh_fork() || card.ended_unprompted(),
            ("It has been started before", NOT_RUNNING.1),
        ),
        A::Resume if runs || launches => Some((
            "Its session is running, and two copies would write over each other",
            "`andon attach CARD` shows it. One that runs outside tmux can be moved there with `andon take-over CARD`.",
        )),
        A::Resume => unless(seat.resumable.is_some(), NO_CONVERSATION),
        A::TakeOver => unless(
            seat.holder == Holder::Terminal,
            (
                "Only a session that runs outside tmux can be taken over",
                "Use `andon attach CARD` or `andon resume CARD`.",
            ),
        ),
        A::Interrupt if !runs => Some(NOT_RUNNING),
        A::Interrupt => {
            unless(!launches && (seat.is_busy || seat.at_dialog), ("It is not working", "Nothing was sent."))
        }
        A::Stop | A::Attach => unless(runs || launches, NOT_RUNNING),
        A::Send => unless(runs || launches || seat.resumable.is_some() || card.is_planned(), NO_CONVERSATION),
        A::OpenShell | A::OpenEditor => unless(card.dir().is_some(), NO_FOLDER),
        A::ShowChanges => unless(links.worktree.is_some() || (card.dir().is_some() && !card.is_planned()), NO_FOLDER),
        A::Fork | A::ForkInWorktree | A::Checkpoint => unless(seat.resumable.is_some(), NO_CONVERSATION),
        A::UndoCheckpoint => {
            unless(!links.checkpoints.is_empty(), ("It has no checkpoint", "There is nothing to undo."))
        }
        A::Forget => unless(
            !runs && !launches,
            ("Its session is running, and would go on unseen", "Stop it first, such as with `andon stop CARD`."),
        ),
        A::Cleanup => unless(
            links.worktree.is_some() || links.has_had_terminals,
            ("It has no worktree and no terminals", "There is nothing to clean up."),
        ),
    }
}

/// What stands in the way of an action that fits.
fn obstacle(card: &Card, settings: &Settings, action: CardAction) -> Option<Why> {
    // What becomes of a prompt is reported to the card that it was on.
    let would_lose_track = action == A::Combine && card.choices.queue.is_sending();
    let is_busy = card.operation.is_some() || (card.links.launch.is_some() && action != A::Stop) || would_lose_track;
    let busy = is_busy.then_some(match card.links.launch.is_some() && card.is_blocked() {
        true => ("Claude Code waits for an answer before it starts", "Answer in its terminal."),
        false => ("andon is in the middle of something on this card", "Try again in a moment."),
    });
    match action {
        A::Split | A::Combine | A::EditTask | A::Forget => return busy,
        A::Answer => return card.facts.asks.is_empty().then(|| why_no_ask(card)),
        A::Pin
        | A::Unpin
        | A::Mute
        | A::Unmute
        | A::Rename
        | A::Move
        | A::Archive
        | A::Restore
        | A::MarkRead
        | A::MarkUnread
        | A::DismissPullRequest
        | A::Reorder => {
            return None;
        }
        _ if settings.demo => return Some(("The demo's sessions are not real", "Run `andon` for your own.")),
        A::LinkPullRequest => return None,
        A::OpenPullRequest | A::SendChecks | A::SendThreads | A::Merge if settings.github_lack.is_some() => {
            return settings.github_lack.map(Lack::why);
        }
        A::Merge => return busy,
        _ if card.facts.mounted => return Some(("It is on another machine", "Run andon there to control it.")),
        A::SendChecks | A::SendThreads => return misfit(card, A::Send).or_else(|| obstacle(card, settings, A::Send)),
        _ => {}
    }
    let only_looks = matches!(action, A::Send | A::Attach | A::OpenShell | A::OpenEditor | A::ShowChanges);
    let lacking = needs(card, action).iter().find(|dependency| settings.missing.contains(dependency));
    busy.filter(|_| !only_looks).or_else(|| out_of_reach(card, action)).or(lacking.map(|missing| missing.lack()))
}

fn why_no_ask(card: &Card) -> Why {
    let facts = &card.facts;
    if facts.mounted {
        ("It is on another machine", "Answer in its terminal, or with andon on that machine.")
    } else if facts.activity.phase == Phase::Blocked(Reason::Trust) || card.links.launch.is_some() {
        ("andon never answers what Claude Code asks as it starts", "Answer in its terminal.")
    } else if facts.scripted {
        ("A script runs it", "Answer through that script.")
    } else if facts.has_hooks {
        ("No hook waits for this dialog", "Answer in its terminal.")
    } else {
        (
            "Its session has not run andon's hooks",
            "Answer in its terminal. With the hooks installed (`andon hooks install`), the next ask comes here.",
        )
    }
}

fn out_of_reach(card: &Card, action: CardAction) -> Option<Why> {
    let seat = &card.facts.seat;
    let types = matches!(action, A::Send | A::Attach | A::Interrupt);
    let restarts = matches!(action, A::TakeOver | A::Checkpoint | A::UndoCheckpoint);
    let launches_job = card.links.launch.as_ref().is_some_and(|launch| launch.session.is_none());
    Some(match seat.holder {
        _ if restarts && (seat.is_busy || seat.at_dialog) => {
            ("Claude is in the middle of a turn", "Wait for it to end, or interrupt it.")
        }
        _ if action == A::TakeOver && seat.resumable.is_none() => {
            ("It has had no prompt, so there is nothing to resume", "Close it in its own terminal.")
        }
        _ if action == A::Stop && launches_job && card.links.launch.as_ref()?.has_left_andon() => {
            ("Its job is starting", "Try again in a moment.")
        }
        Holder::Terminal if action != A::TakeOver && (types || restarts) => (
            "It runs outside tmux, where andon cannot reach it",
            "Use its own terminal, or take it over once it is idle.",
        ),
        Holder::Program if types || restarts || (action == A::Stop && seat.pid().is_none()) => {
            ("Another program runs it", "Control it from that program.")
        }
        _ => return None,
    })
}

fn needs(card: &Card, action: CardAction) -> &'static [Dependency] {
    use Dependency::{Claude, Git, Tmux};
    let task = card.choices.task.as_ref().filter(|_| card.is_planned());
    let holder = card.facts.seat.holder;
    match action {
        A::Start => match task.map(|task| (task.background, task.worktree)).unwrap_or_default() {
            (true, true) => &[Claude, Git],
            (true, false) => &[Claude],
            (false, true) => &[Claude, Tmux, Git],
            (false, false) => &[Claude, Tmux],
        },
        A::Send if task.is_some() => &[],
        A::Send | A::Attach | A::Interrupt if holder == Holder::Pane => &[Tmux],
        A::Send | A::Attach | A::Interrupt | A::Resume | A::TakeOver => &[Claude, Tmux],
        A::Checkpoint | A::UndoCheckpoint if holder != Holder::Nobody => &[Claude, Tmux],
        A::Stop if holder == Holder::Job => &[Claude],
        A::OpenShell => &[Tmux],
        A::ShowChanges | A::ForkInWorktree | A::OpenPullRequest => &[Git],
        A::Cleanup if card.links.worktree.is_some() => &[Git],
        _ => &[],
    }
}
