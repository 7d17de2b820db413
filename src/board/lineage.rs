//! Changes by hand to the sessions that a card holds: split, combine, fork and checkpoint.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::{Activity, Phase, Thread};
use super::draft::Draft;
use super::links::{Bond, Links, SessionLink};
use super::text::one_line;
use super::{Card, CardAction, CardId, PullRequest, Refusal, State, Task, Time, controls, place, reconcile};

/// Enough to undo it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub session: String,
    pub shelved: Vec<String>,
}

/// A transcript that andon wrote: the start of another.
#[derive(Debug, Clone)]
pub struct Excerpt {
    pub session: String,
    pub source: String,
    pub turns: u32,
}

impl Excerpt {
    fn link(&self, now: Time) -> SessionLink {
        SessionLink { made_at: Some(now), ..SessionLink::new(&self.session, Bond::ByHand) }
    }
}

/// Enough to tell one of a card's sessions from the others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SessionSummary {
    pub id: String,
    #[schema(required)]
    pub first_prompt: Option<String>,
    /// For a fork or a checkpoint, when that was made. Null if its files are gone.
    #[schema(required)]
    pub started_at: Option<Time>,
    /// A fork or a checkpoint copied it from the start of another session.
    pub copied: bool,
    /// A checkpoint, or the undoing of one, took it out of the conversation.
    pub set_aside: bool,
}

impl State {
    /// Oldest first.
    pub fn sessions_of(&self, card: &Card) -> Vec<SessionSummary> {
        let summary = |link: &SessionLink| {
            let world = self.worlds.get(&card.machine);
            let thread = world.map(|world| Thread::of_session(world, &link.id)).filter(Thread::exists);
            let session = thread.and_then(|thread| thread.session);
            let prompt = session.and_then(|it| it.first_prompt.as_deref().or(it.first_command.as_deref()));
            SessionSummary {
                id: link.id.clone(),
                first_prompt: prompt.map(|text| one_line(text, 200)),
                started_at: thread.map(|thread| link.made_at.unwrap_or_else(|| thread.started_at())),
                copied: link.made_at.is_some(),
                set_aside: link.shelved_at.is_some(),
            }
        };
        let mut sessions: Vec<_> = card.links.sessions.iter().map(summary).collect();
        sessions.sort_by_key(|session| session.started_at);
        sessions
    }
}

/// Gives one session a card of its own, even one that a checkpoint set aside. Returns that card.
pub(super) fn split(draft: &mut Draft, card: &mut Card, session: &str) -> Result<CardId, Refusal> {
    let at = card.links.session_ids().position(|id| id == session);
    let at = at.ok_or_else(|| Refusal::invalid("The card has no such session", "`andon show CARD` lists them."))?;
    let world = draft.state.worlds.get(&card.machine);
    let Some(thread) = world.map(|world| Thread::of_session(world, session)).filter(Thread::exists) else {
        return Err(Refusal::not_now("That session's files are gone", "There is nothing to put on a card of its own."));
    };
    seal(card);
    let links = &mut card.links;
    let mut new = draft.blank(&card.machine, session, draft.now);
    new.links.sessions.push(SessionLink { shelved_at: None, ..links.sessions.remove(at) });
    (new.links.project, new.choices.ending) = (links.project.clone(), card.choices.ending);
    new.choices.dismissed.clone_from(&card.choices.dismissed);
    new.facts.last_run_at = card.facts.last_run_at;
    let is_its_own = |known: &mut PullRequest| {
        thread.session.is_some_and(|session| session.pull_requests.iter().any(|own| own.is_same(known)))
    };
    new.links.pull_requests = links.pull_requests.extract_if(.., is_its_own).collect();
    // Or the card would be resumed in the worktree of the work that left it.
    let worktree_of = |id: &str| world.and_then(|world| place::home(world, &Thread::of_session(world, id)).worktree);
    let given = links.given_worktree.clone();
    if given.is_some() && worktree_of(session) == given && links.session_ids().all(|id| worktree_of(id) != given) {
        (new.links.given_worktree, new.links.base) = (links.given_worktree.take(), links.base.take());
    }
    forget_in_checkpoints(links, session);
    let id = new.id.clone();
    draft.put(new);
    Ok(id)
}

/// A checkpoint whose session leaves gives back what it had set aside.
fn forget_in_checkpoints(links: &mut Links, session: &str) {
    let ended: Vec<_> = links.checkpoints.extract_if(.., |checkpoint| checkpoint.session == session).collect();
    for Checkpoint { shelved, .. } in ended {
        // A later checkpoint may have set that session aside in its turn, and then stands for both.
        match links.checkpoints.iter_mut().find(|later| later.shelved.iter().any(|id| id == session)) {
            Some(later) => later.shelved.extend(shelved),
            None => unshelve(links, &shelved),
        }
    }
    links.checkpoints.iter_mut().for_each(|checkpoint| checkpoint.shelved.retain(|id| id != session));
    links.checkpoints.retain(|checkpoint| !checkpoint.shelved.is_empty());
    if links.active_sessions().next().is_none()
        && let Some(newest) = links.sessions.last_mut()
    {
        newest.shelved_at = None;
    }
}

/// The other card ceases to exist, and its id finds this one.
pub(super) fn combine(draft: &mut Draft, card: &mut Card, other: &CardId) -> Result<String, Refusal> {
    let other = draft.copy(other).ok_or_else(|| Refusal::NoSuchCard(other.to_string()))?;
    if other.id == card.id {
        return Err(Refusal::invalid("A card cannot be combined with itself", "Name two cards."));
    }
    if other.machine != card.machine {
        return Err(Refusal::invalid("The two cards are on different machines", "A card belongs to one machine."));
    }
    controls::permit(&other, &draft.state.settings, CardAction::Combine)?;
    make_room_for_task(card, &other)?;
    let title = other.title().to_owned();
    card.keep_former_title(&title);
    if other.links.sessions.is_empty() && card.links.worktree.is_none() {
        card.links.given_worktree.clone_from(&other.links.worktree);
    }
    let folders: BTreeSet<_> = card.folders().chain(other.folders()).map(str::to_owned).collect();
    reconcile::absorb(draft, card, other);
    card.links.combined_folders = folders.into_iter().collect();
    seal(card);
    // To undo one would now set aside the other card's sessions too.
    card.links.checkpoints.clear();
    Ok(title)
}

/// A card holds one task. One that has not reached Claude must not be lost, nor replace the flags of work that has.
fn make_room_for_task(card: &mut Card, other: &Card) -> Result<(), Refusal> {
    let (Some(own), Some(given)) = (&card.choices.task, &other.choices.task) else { return Ok(()) };
    let is_unsent =
        |card: &Card, task: &Task| card.is_planned() || (card.facts.turn_started_at.is_none() && !task.is_blank());
    let is_only_an_issue = |card: &Card, with: &Card| card.follows_issue() && with.links.issue.is_none();
    match (is_unsent(card, own), is_unsent(other, given)) {
        (false, false) => {}
        (_, true) if is_only_an_issue(other, card) => {}
        (true, false) if is_only_an_issue(card, other) => card.choices.task = None,
        _ => {
            let hint = "Copy what you need from one prompt to the other, and archive the card that is left.";
            return Err(Refusal::not_now("Both cards have a written task, and one would be lost", hint));
        }
    }
    Ok(())
}

/// From now on no rule moves these sessions.
fn seal(card: &mut Card) {
    card.links.sessions.iter_mut().for_each(|link| link.bond = Bond::ByHand);
}

impl Card {
    pub fn is_at_checkpoint(&self) -> bool {
        let Some(checkpoint) = self.links.checkpoints.last() else { return false };
        self.links.sessions.iter().any(|link| link.id == checkpoint.session && link.made_at > self.facts.prompted_at)
    }

    pub fn fork_title(&self) -> String {
        format!("{} (fork)", one_line(self.title().trim_end_matches(" (fork)"), 150))
    }
}

/// The new card, not yet on the board.
pub(super) fn fork(draft: &Draft, parent: &Card, excerpt: &Excerpt) -> Card {
    let mut card = draft.blank(&parent.machine, &excerpt.session, draft.now);
    card.facts.title = parent.fork_title();
    card.facts.activity = Activity::new(Phase::NotStarted, "It is a fork that has not been started.", draft.now);
    card.choices.task = parent.choices.task.as_ref().map(|task| Task {
        model: task.model.clone(),
        permission_mode: task.permission_mode,
        remote: task.remote.clone(),
        ..Task::default()
    });
    card.links.sessions.push(excerpt.link(draft.now));
    (card.links.project, card.links.base) = (parent.links.project.clone(), parent.links.base.clone());
    card.links.combined_folders.clone_from(&parent.links.combined_folders);
    card
}

/// The source, and every session after it, is set aside.
pub(super) fn rewind(card: &mut Card, excerpt: &Excerpt, now: Time) {
    let shelved = shelve_from(card, &excerpt.source, now);
    card.links.sessions.push(excerpt.link(now));
    card.links.checkpoints.push(Checkpoint { session: excerpt.session.clone(), shelved });
    card.choices.placement = None;
}

/// What was said since the checkpoint is set aside in its turn, and stays on the disk.
pub(super) fn undo_rewind(card: &mut Card, now: Time) {
    let Some(checkpoint) = card.links.checkpoints.pop() else { return };
    shelve_from(card, &checkpoint.session, now);
    unshelve(&mut card.links, &checkpoint.shelved);
}

fn unshelve(links: &mut Links, sessions: &[String]) {
    links.sessions.iter_mut().filter(|link| sessions.contains(&link.id)).for_each(|link| link.shelved_at = None);
}

fn shelve_from(card: &mut Card, first: &str, now: Time) -> Vec<String> {
    seal(card);
    if !card.choices.queue.prompts.is_empty() {
        card.choices.queue.halt = Some("These prompts were written for another point in the conversation.".to_owned());
    }
    let active = card.links.sessions.iter_mut().filter(|link| link.shelved_at.is_none());
    let shelve = |link: &mut SessionLink| {
        link.shelved_at = Some(now);
        link.id.clone()
    };
    active.skip_while(|link| link.id != first).map(shelve).collect()
}
