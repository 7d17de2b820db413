//! What holds however people and Claude Code act on the cards: tasks, launches, split, combine, forks and checkpoints.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::{Board, MACHINE, PROJECT, minute, process, session};
use crate::board::observed::{Observation, Process, Session};
use crate::board::{
    Action, Card, CardAction, CardId, Edit, Effect, Excerpt, LaunchStage, NewTask, Operation, PullRequest,
    PullRequestState, QueuedPrompt, Request, Setback, Step, Task, find,
};

#[derive(Debug, Clone, Copy)]
enum Deed {
    WriteTask,
    Launch,
    Arrive,
    FailToArrive,
    StartElsewhere,
    Clear,
    Exit,
    Queue,
    Pin,
    Split,
    Combine,
    Fork,
    Rewind,
    UndoRewind,
}

/// The two numbers pick a card, and a second card or a session.
fn deeds() -> impl Strategy<Value = Vec<(Deed, usize, usize)>> {
    use Deed::*;
    let all = vec![
        WriteTask,
        Launch,
        Launch,
        Arrive,
        Arrive,
        FailToArrive,
        StartElsewhere,
        Clear,
        Exit,
        Queue,
        Pin,
        Split,
        Combine,
        Fork,
        Rewind,
        Rewind,
        UndoRewind,
    ];
    prop::collection::vec((prop::sample::select(all), 0..60_usize, 0..60_usize), 1..30)
}

/// A board, with the truth that it must match.
struct Play {
    board: Board,
    clock: i64,
    sessions: BTreeMap<String, Session>,
    processes: BTreeMap<String, Process>,
    /// Tasks that have not reached Claude, by the card that they were written on.
    unsent: BTreeMap<CardId, String>,
    queued: Vec<String>,
    pinned: Vec<CardId>,
}

fn comparable(board: &Board) -> Vec<Card> {
    board.cards().into_iter().map(|card| Card { seq: 0, ..card }).collect()
}

impl Play {
    fn new() -> Self {
        let mut board = Board::new(Vec::new());
        board.see(&[], &[]);
        let (sessions, processes, unsent) = Default::default();
        Self { board, clock: 1000, sessions, processes, unsent, queued: Vec::new(), pinned: Vec::new() }
    }

    fn name(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.clock)
    }

    fn request(&self) -> Request {
        Request { id: self.name("request"), ..Request::default() }
    }

    /// The card that it was about, or `None` if it was refused. Neither a refusal nor a failed commit leaves a trace.
    fn ask(&mut self, action: Action) -> Option<CardId> {
        let before = self.board.cards();
        match self.board.act(action).into_iter().next() {
            Some(Effect::Commit(change, undo)) => {
                let mut failed = self.board.clone();
                failed.act(Action::CommitFailed(undo));
                assert_eq!(failed.cards(), before);
                change.request.clone().map(|(_, card)| card)
            }
            other => {
                assert!(matches!(other, Some(Effect::Refuse(_))), "{other:?}");
                assert_eq!(self.board.cards(), before);
                None
            }
        }
    }

    fn edit(&mut self, card: &Card, edit: Edit) -> Option<CardId> {
        self.ask(Action::Edited { card: card.id.clone(), edit, request: self.request() })
    }

    fn step(&mut self, card: &CardId, step: Step) -> Option<CardId> {
        self.ask(Action::Stepped { card: card.clone(), step, request: Some(self.request()) })
    }

    /// Each session costs one token, and opens a pull request of its own.
    fn run(&mut self, id: &str, place: Option<&str>, process_key: String) {
        let mut work = session(id, self.clock, place);
        work.tokens.output = 1;
        let (number, state) = (self.clock.unsigned_abs(), PullRequestState::Unknown);
        work.pull_requests.push(PullRequest {
            repo: "a/b".into(),
            number,
            state,
            url: String::new(),
            ..Default::default()
        });
        let running = process(&process_key, &work);
        self.board.see(std::slice::from_ref(&work), std::slice::from_ref(&running));
        self.sessions.insert(id.to_owned(), work);
        self.processes.insert(process_key, running);
    }

    fn exit(&mut self, card: &Card) {
        let mut seen = Observation::default();
        seen.processes.gone.clone_from(&card.links.processes);
        self.processes.retain(|key, _| !seen.processes.gone.contains(key));
        self.board.observe(seen);
    }

    /// As the engine does it: the card is stored, and then the transcript appears.
    fn cut(&mut self, card: &Card, pick: usize, action: CardAction) -> Option<()> {
        let active: Vec<_> = card.links.active_sessions().collect();
        let source = self.sessions.get(*active.get(pick % active.len().max(1))?)?.clone();
        let excerpt = Excerpt { session: self.name("copy"), source: source.id.clone(), turns: 1 };
        let (operation, step) = match action {
            CardAction::Fork => (Operation::Forking, Step::Forked(excerpt.clone())),
            _ => (Operation::Rewinding, Step::Rewound(excerpt.clone())),
        };
        self.step(&card.id, Step::Began(action, operation))?;
        if action == CardAction::Checkpoint {
            self.exit(card);
        }
        let holder = self.step(&card.id, step).unwrap();
        assert!(self.board.0.card(&holder).unwrap().status.since >= minute(1000));
        let copy = Session {
            id: excerpt.session.clone(),
            started_at: Some(minute(self.clock)),
            forked_from: Some(source.id.clone()),
            tokens: Default::default(),
            pull_requests: Vec::new(),
            ..source
        };
        self.board.see(std::slice::from_ref(&copy), &[]);
        self.sessions.insert(copy.id.clone(), copy);
        self.step(&holder, Step::Ended);
        self.step(&card.id, Step::Ended);
        let now = find(&self.board.0, &excerpt.session).unwrap();
        assert_eq!((&now.id, now.facts.seat.resumable.as_ref()), (&holder, Some(&excerpt.session)));
        assert!(now.choices.queue.prompts.is_empty() || now.choices.queue.halt.is_some());
        assert_eq!(holder == card.id, action == CardAction::Checkpoint);
        Some(())
    }

    fn act(&mut self, (deed, first, second): (Deed, usize, usize)) -> Option<()> {
        self.clock += 1;
        self.board.1 = minute(self.clock);
        let cards = self.board.cards();
        let among = |pick: usize, fits: &dyn Fn(&Card) -> bool| {
            let fitting: Vec<_> = cards.iter().filter(|card| fits(card)).collect();
            fitting.get(pick % fitting.len().max(1)).copied()
        };
        let (any, launching) = (among(first, &|_| true), among(first, &|card| card.links.launch.is_some()));
        match deed {
            Deed::WriteTask => {
                let task = Task { prompt: self.name("task"), ..Task::default() };
                let task = NewTask { machine: MACHINE.into(), project: PROJECT.into(), dir: None, title: None, task };
                let card = self.ask(Action::Created { task, request: self.request() }).unwrap();
                self.unsent.insert(card, self.name("task"));
            }
            Deed::Launch => {
                let card = &among(first, &Card::is_planned)?.id;
                self.step(card, Step::Began(CardAction::Start, Operation::Starting)).unwrap();
                self.step(card, Step::Launching { session: Some(self.name("own")), is_first: true, goal: None })
                    .unwrap();
                self.step(card, Step::Staged(LaunchStage::Starting)).unwrap();
            }
            Deed::Arrive => {
                let (card, id) = (launching?, launching?.links.launch.clone()?.session?);
                self.run(&id, None, self.name("process"));
                let now = find(&self.board.0, &id).unwrap();
                assert_eq!((&now.id, &now.links.launch, self.board.cards().len()), (&card.id, &None, cards.len()));
                self.unsent.retain(|_, prompt| card.choices.task.as_ref().is_none_or(|task| task.prompt != *prompt));
            }
            Deed::FailToArrive => {
                let id = &launching?.id;
                self.step(id, Step::Staged(LaunchStage::Over(Setback::new("It exited", "")))).unwrap();
                assert!(
                    self.board.0.card(id).is_some_and(|card| card.is_planned() && card.choices.launch_error.is_some())
                );
            }
            Deed::StartElsewhere => self.run(&self.name("other"), [None, Some("fix")][first % 2], self.name("process")),
            Deed::Clear => {
                let old = self.processes.values().nth(first % self.processes.len().max(1))?.clone();
                let place = Some("fix").filter(|_| old.dir.as_deref() != Some(PROJECT));
                let card = find(&self.board.0, &old.session).unwrap().id.clone();
                self.run(&self.name("cleared"), place, old.key);
                assert_eq!(find(&self.board.0, &self.name("cleared")).unwrap().id, card);
            }
            Deed::Exit => self.exit(any?),
            Deed::Queue => {
                let prompt = QueuedPrompt { id: self.name("p"), text: self.name("prompt"), ..QueuedPrompt::default() };
                self.step(&any?.id, Step::Queued(prompt))?;
                self.queued.push(self.name("prompt"));
            }
            Deed::Pin => {
                let card = self.edit(any?, Edit::Pin)?;
                self.pinned.push(card);
            }
            Deed::Split => {
                let card = among(first, &|card| card.links.sessions.len() > 1)?;
                let session = card.links.sessions[second % card.links.sessions.len()].id.clone();
                self.edit(card, Edit::Split { session: session.clone() })?;
                assert_eq!(find(&self.board.0, &session).unwrap().links.sessions.len(), 1);
                assert_eq!(self.board.cards().len(), cards.len() + 1);
            }
            Deed::Combine => {
                let other = &among(second, &|_| true)?.id;
                self.edit(any?, Edit::Combine { other: other.clone() })?;
                assert_eq!(find(&self.board.0, other.as_str()).unwrap().id, any?.id);
            }
            Deed::Fork => self.cut(any?, second, CardAction::Fork)?,
            Deed::Rewind => self.cut(any?, second, CardAction::Checkpoint)?,
            Deed::UndoRewind => {
                let card = among(first, &|card| !card.links.checkpoints.is_empty())?;
                self.step(&card.id, Step::Began(CardAction::UndoCheckpoint, Operation::Rewinding))?;
                self.exit(card);
                self.step(&card.id, Step::UndidRewind).unwrap();
                self.step(&card.id, Step::Ended);
                let (undone, now) = (card.links.checkpoints.last()?, self.board.0.card(&card.id).unwrap());
                let active: Vec<_> = now.links.active_sessions().map(str::to_owned).collect();
                assert!(undone.shelved.iter().all(|id| active.contains(id)) && !active.contains(&undone.session));
            }
        }
        Some(())
    }

    fn assert_sound(&self) {
        let cards = self.board.cards();
        for id in self.sessions.keys() {
            let holders = cards.iter().flat_map(|card| card.links.session_ids()).filter(|held| held == id);
            assert_eq!(holders.count(), 1, "{id} in {:?}", self.board.groups());
        }
        let spent: u64 = self.sessions.values().map(|session| session.tokens.output).sum();
        assert_eq!(cards.iter().map(|card| card.facts.tokens.output).sum::<u64>(), spent);
        assert_eq!(cards.iter().map(|card| card.links.pull_requests.len() as u64).sum::<u64>(), spent);
        for card in &cards {
            assert_eq!(card.links.sessions.is_empty(), card.links.active_sessions().next().is_none(), "{card:#?}");
        }
        let mut queued: Vec<_> =
            cards.iter().flat_map(|card| &card.choices.queue.prompts).map(|prompt| prompt.text.clone()).collect();
        queued.sort();
        assert_eq!(queued, self.queued);
        let card = |id: &CardId| find(&self.board.0, id.as_str()).unwrap();
        assert!(self.pinned.iter().all(|id| card(id).pinned()));
        for (id, prompt) in &self.unsent {
            assert_eq!(card(id).choices.task.as_ref().map(|task| &task.prompt), Some(prompt));
        }
    }

    /// Only what the store keeps is carried over.
    fn restarted(&self) -> Board {
        fn stored<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
            serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
        }
        let keep = |card: Card| {
            let (links, choices, facts, status) = stored(&(card.links, card.choices, card.facts, card.status));
            Card { links, choices, facts, status, ..card }
        };
        let mut board = Board::new(self.board.cards().into_iter().map(keep).collect());
        board.1 = self.board.1;
        let sessions: Vec<_> = self.sessions.values().cloned().collect();
        board.see(&sessions, &self.processes.values().cloned().collect::<Vec<_>>());
        board
    }
}

proptest! {
    #![proptest_config(crate::board::seeded(400))]

    #[test]
    fn nothing_is_lost_or_counted_twice_and_a_restart_changes_nothing(deeds in deeds()) {
        let mut play = Play::new();
        for deed in deeds {
            play.act(deed);
            play.assert_sound();
        }
        prop_assert_eq!(comparable(&play.restarted()), comparable(&play.board));
    }
}
