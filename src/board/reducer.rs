//! The only way that the state changes: (state, action) to (state, effects).

use std::sync::Arc;

use super::draft::Draft;
use super::observed::Observation;
use super::world::World;
use super::{Card, CardId, Change, Edit, Refusal, Settings, State, Time, edit, reconcile};

#[derive(Debug, Clone)]
pub enum Action {
    Configured(Settings),
    Observed {
        machine: String,
        observation: Box<Observation>,
    },
    TimePassed,
    Edited {
        card: CardId,
        edit: Edit,
        request: Request,
    },
    /// An edit could not be stored, so the card goes back to what it was.
    CommitFailed(Arc<Card>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// A request that comes again with the same id is not carried out again.
    pub id: String,
    pub actor: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Store a person's change durably. If that fails, later effects must not run.
    Commit(Arc<Change>),
    /// Store a change that could be observed again. If that fails, the board goes on.
    Save(Arc<Change>),
    Publish(Arc<Change>),
    Refuse(Refusal),
}

pub fn reduce(mut state: State, action: Action, now: Time) -> (State, Vec<Effect>) {
    let mut draft = Draft::new(&mut state, now);
    match action {
        Action::Configured(settings) => configure(&mut draft, settings),
        Action::Observed { machine, observation } => reconcile::observe(&mut draft, &machine, *observation),
        Action::TimePassed => {
            let due = draft.state.cards.due(now);
            reconcile::review(&mut draft, due);
        }
        Action::Edited { card, edit, request } => {
            if let Err(refusal) = edit::apply(&mut draft, &card, edit, request) {
                return (state, vec![Effect::Refuse(refusal)]);
            }
        }
        Action::CommitFailed(card) => {
            draft.state.cards.insert(card);
        }
    }
    let effects = match draft.finish().map(Arc::new) {
        Some(change) if change.request.is_some() => vec![Effect::Commit(change.clone()), Effect::Publish(change)],
        Some(change) => vec![Effect::Save(change.clone()), Effect::Publish(change)],
        None => Vec::new(),
    };
    (state, effects)
}

fn configure(draft: &mut Draft, settings: Settings) {
    let state = &mut *draft.state;
    state.worlds.retain(|name, _| settings.machines.contains_key(name));
    for (name, mounted) in settings.machines {
        state.worlds.entry(name).or_insert_with(|| World::new(mounted));
    }
    if std::mem::replace(&mut state.archive_after, settings.archive_after) != settings.archive_after {
        let read = |card: &&Arc<Card>| state.worlds.get(&card.machine).is_some_and(|world| world.has_read_all_of(card));
        let ids = state.cards.all().filter(read).map(|card| card.id.clone()).collect();
        reconcile::review(draft, ids);
    }
}
