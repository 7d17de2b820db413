//! The only way that the state changes: (state, action) to (state, effects).

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::observed::Observation;
use super::transfer::{self, Account, Import};
use super::world::World;
use super::{
    Card, CardId, Change, Edit, NewTask, Refusal, Settings, State, Step, Time, Tombstone, Undo, edit, forgotten,
    github, reconcile, step, task,
};

/// WSL2 sets its clock back by a second or two all day long.
const CLOCK_DRIFT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone)]
pub enum Action {
    Configured(Settings),
    Observed {
        machine: String,
        observation: Box<Observation>,
    },
    TimePassed,
    Reported(github::Report),
    IssuesSeen(github::IssueNews),
    Edited {
        card: CardId,
        edit: Edit,
        request: Request,
    },
    Created {
        task: NewTask,
        request: Request,
    },
    Stepped {
        card: CardId,
        step: Step,
        request: Option<Request>,
    },
    Forgot {
        card: CardId,
        request: Request,
    },
    Imported {
        import: Box<Import>,
        request: Request,
    },
    /// Their tombstones were stored, so their sessions leave the world.
    Buried(Vec<Tombstone>),
    /// A change could not be stored, so its cards go back to what they were.
    CommitFailed(Undo),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// A request that comes again with the same id is not carried out again.
    pub id: String,
    pub actor: String,
    /// Where it came from, in words for the audit trail.
    pub origin: String,
}

impl Request {
    /// The actor of a request from inside a session, or through MCP.
    pub const AGENT: &str = "Claude";
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Store a person's change durably. If that fails, later effects must not run.
    Commit(Arc<Change>, Undo),
    /// Store a change that could be observed again. If that fails, the board goes on.
    Save(Arc<Change>),
    Publish(Arc<Change>),
    Refuse(Refusal),
    /// Answer an import.
    Report(Box<Account>),
}

pub fn reduce(mut state: State, action: Action, now: Time) -> (State, Vec<Effect>) {
    let mut draft = Draft::new(&mut state, now);
    let (mut verdict, mut report) = (Ok(()), None);
    match action {
        Action::Configured(settings) => configure(&mut draft, settings),
        Action::Observed { machine, observation } => reconcile::observe(&mut draft, &machine, *observation),
        Action::TimePassed => follow_clock(&mut draft),
        Action::Reported(report) => github::take(&mut draft, report),
        Action::IssuesSeen(news) => github::take_issues(&mut draft, news),
        Action::Edited { card, edit, request } => verdict = edit::apply(&mut draft, &card, edit, request),
        Action::Created { task, request } => verdict = task::create(&mut draft, task, request),
        Action::Stepped { card, step, request } => verdict = step::apply(&mut draft, &card, step, request),
        Action::Forgot { card, request } => verdict = forgotten::forget(&mut draft, &card, request),
        Action::Imported { import, request } => {
            let dry_run = import.dry_run;
            report = Some(Effect::Report(Box::new(transfer::import(&mut draft, *import, request))));
            if dry_run || draft.change.import.is_none() {
                draft.abandon();
                return (state, report.into_iter().collect());
            }
        }
        Action::Buried(tombstones) => forgotten::bury(draft.state, tombstones),
        Action::CommitFailed(undo) => undo.apply(draft.state),
    }
    if let Err(refusal) = verdict {
        draft.abandon();
        return (state, vec![Effect::Refuse(refusal)]);
    }
    let Some((change, undo)) = draft.finish() else { return (state, Vec::new()) };
    let change = Arc::new(change);
    let store =
        if change.request.is_some() { Effect::Commit(change.clone(), undo) } else { Effect::Save(change.clone()) };
    (state, [store, Effect::Publish(change)].into_iter().chain(report).collect())
}

fn configure(draft: &mut Draft, settings: Settings) {
    let state = &mut *draft.state;
    state.worlds.retain(|name, _| settings.machines.contains_key(name));
    for (name, mounted) in &settings.machines {
        state.worlds.entry(name.clone()).or_insert_with(|| World::new(*mounted));
    }
    let before = std::mem::replace(&mut state.settings, settings);
    if (before.archive_after, before.retitles) != (state.settings.archive_after, state.settings.retitles) {
        review_all(draft);
    }
}

/// A clock that ran ahead has archived cards, which come back when it is put right.
fn follow_clock(draft: &mut Draft) {
    let earlier = std::mem::replace(&mut draft.state.clock, draft.now);
    if earlier.since(draft.now) > CLOCK_DRIFT {
        return review_all(draft);
    }
    let due = draft.state.cards.due(draft.now);
    reconcile::review(draft, due);
}

fn review_all(draft: &mut Draft) {
    let state = &*draft.state;
    let read = |card: &&Arc<Card>| state.worlds.get(&card.machine).is_some_and(|world| world.has_read_all_of(card));
    let ids = state.cards.all().filter(read).map(|card| card.id.clone()).collect();
    reconcile::review(draft, ids);
}
