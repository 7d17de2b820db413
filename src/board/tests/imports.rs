//! The import's invariants, over generated machines and files.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::properties::{at_once, machine_and_an_order, observation, one_by_one};
use super::{Board, MACHINE, PROJECT, minute, process, session, worktree};
use crate::board::github::IssueTemplate;
use crate::board::observed::{Process, ProcessStatus};
use crate::board::transfer::{Account, Fate, Import, Maker, SavedCard};
use crate::board::{Action, Card, Column, Edit, Effect, QueuedPrompt, Request, Task, find, queue};

impl Board {
    fn import(&mut self, maker: Maker, cards: &[SavedCard], dry_run: bool) -> (Account, Vec<Effect>) {
        let check = |card: &SavedCard| card.clone().checked(&IssueTemplate::default(), Vec::new(), self.1).unwrap();
        let import = Import { maker, cards: cards.iter().map(check).collect(), dry_run, ..Import::default() };
        let mut effects = self.act(Action::Imported { import: Box::new(import), request: Request::default() });
        let Some(Effect::Report(account)) = effects.pop() else { panic!("{effects:?}") };
        (*account, effects)
    }

    fn export(&self) -> Vec<SavedCard> {
        self.0.cards().map(|card| SavedCard::of(card, Vec::new())).collect()
    }

    fn edit_by_hand(&mut self, card: &Card, edit: Edit) {
        self.act(Action::Edited { card: card.id.clone(), edit, request: Request::default() });
    }

    fn assert_each_session_is_on_one_card(&self, wanted: impl IntoIterator<Item = String>) {
        let cards = self.cards();
        let held: Vec<&str> = cards.iter().flat_map(|card| card.links.session_ids()).collect();
        assert_eq!(held.len(), held.iter().collect::<BTreeSet<_>>().len(), "{:?}", self.groups());
        wanted
            .into_iter()
            .for_each(|id| assert!(held.contains(&id.as_str()), "{id} is on none of {:?}", self.groups()));
    }
}

fn saved(number: usize, sessions: &[usize]) -> SavedCard {
    let id = format!("card_{number:027}");
    let mut card = SavedCard { id, machine: MACHINE.to_owned(), created_at: minute(0), ..SavedCard::default() };
    sessions.iter().for_each(|session| card.add_session(&format!("s{session}")));
    (card.links.project, card.choices.name) = (Some(PROJECT.to_owned()), Some(format!("Card {number}")));
    card.facts.turn_started_at = (!sessions.is_empty()).then(|| minute(5));
    card
}

/// Its cards may share sessions, and name some that do not exist.
fn file() -> impl Strategy<Value = (Maker, Vec<SavedCard>)> {
    type Traits = (Vec<usize>, [bool; 3], Option<Column>);
    let column = prop::option::of(prop::sample::select(Column::ALL.to_vec()));
    let traits = (prop::collection::vec(0..8_usize, 0..3), any::<[bool; 3]>(), column);
    let card = |(number, (sessions, [is_task, in_worktree, queues], column)): (usize, Traits)| {
        let mut card = saved(number, &sessions);
        card.choices.task = bool::then(is_task, || Task { prompt: "Do it".to_owned(), ..Task::default() });
        card.links.worktree = bool::then(in_worktree, || worktree("fix"));
        let prompt = QueuedPrompt { text: format!("Then {number}"), now: true, ..QueuedPrompt::default() };
        card.choices.queue.prompts.extend(bool::then_some(queues, prompt));
        column.into_iter().for_each(|column| card.move_by_hand(column, minute(5)));
        card
    };
    let cards =
        prop::collection::vec(traits, 1..6).prop_map(move |all| all.into_iter().enumerate().map(card).collect());
    (prop::sample::select(vec![Maker::Andon, Maker::KanbanCode]), cards)
}

fn edit(choice: usize, card: &Card, other: &Card) -> Edit {
    match choice {
        0 => Edit::Pin,
        1 => Edit::Archive,
        2 => Edit::Rename { title: "Mine".to_owned() },
        3 => Edit::Move { column: Column::InReview },
        4 => Edit::Combine { other: other.id.clone() },
        _ => Edit::Split { session: card.links.session_ids().next().unwrap_or_default().to_owned() },
    }
}

fn edits() -> impl Strategy<Value = Vec<(usize, [prop::sample::Index; 2])>> {
    prop::collection::vec((0..6_usize, any::<[prop::sample::Index; 2]>()), 0..5)
}

fn apply(board: &mut Board, edits: Vec<(usize, [prop::sample::Index; 2])>) {
    for (choice, [card, other]) in edits {
        let cards = board.cards();
        board.edit_by_hand(card.get(&cards), edit(choice, card.get(&cards), other.get(&cards)));
    }
}

proptest! {
    #![proptest_config(crate::board::seeded(300))]

    #[test]
    fn whenever_the_import_comes_no_session_is_on_two_cards_and_nothing_is_lost(
        (sightings, shuffled) in machine_and_an_order(), when in any::<prop::sample::Index>(), (maker, cards) in file(),
    ) {
        let (before, after) = shuffled.split_at(when.index(shuffled.len() + 1));
        let mut board = one_by_one(before);
        board.observe(observation(&[]));
        let known = board.cards();
        let (account, _) = board.import(maker, &cards, false);
        prop_assert_eq!(account.cards.len(), cards.len());
        board.assert_each_session_is_on_one_card([]);
        after.chunks(1).for_each(|one| _ = board.observe(observation(one)));
        board.assert_each_session_is_on_one_card(observation(&sightings).sessions.changed.into_iter().map(|it| it.id));
        for card in &cards {
            let queue = &find(&board.0, &card.id).unwrap().choices.queue;
            prop_assert!(card.choices.queue.prompts.iter().all(|it| queue.prompts.iter().any(|kept| kept.text == it.text)));
        }
        for card in known.iter().filter(|card| maker == Maker::KanbanCode && !card.links.sessions.is_empty()) {
            prop_assert!(find(&board.0, card.id.as_str()).is_ok());
        }
        for card in board.cards() {
            let queue = &card.choices.queue;
            prop_assert!(queue.prompts.iter().all(|prompt| queue.halt.is_some() && !prompt.now) && queue::due(&card).is_none());
            prop_assert!(card.status.column != Column::InProgress || card.facts.seat.is_busy);
        }
    }

    #[test]
    fn a_second_import_changes_nothing_whatever_a_person_did_since(
        (sightings, _) in machine_and_an_order(), (maker, cards) in file(), edits in edits(), forgets in any::<prop::sample::Index>(),
    ) {
        let mut board = at_once(&sightings);
        board.import(maker, &cards, false);
        apply(&mut board, edits);
        let card = forgets.get(&board.cards()).id.clone();
        if let Some(Effect::Commit(change, _)) = board.act(Action::Forgot { card, request: Request::default() }).first() {
            board.act(Action::Buried(change.forgotten.clone()));
        }
        let before = board.cards();
        let (account, effects) = board.import(maker, &cards, false);
        prop_assert!(account.cards.iter().all(|card| card.outcome == Fate::Unchanged));
        prop_assert_eq!((effects, board.cards()), (Vec::new(), before));
    }

    #[test]
    fn a_dry_run_tells_the_truth_and_a_failed_one_is_taken_back((sightings, _) in machine_and_an_order(), (maker, cards) in file()) {
        let mut board = at_once(&sightings);
        let before = board.cards();
        let (foretold, effects) = board.import(maker, &cards, true);
        prop_assert_eq!((effects, board.cards()), (Vec::new(), before.clone()));
        let (account, mut effects) = board.import(maker, &cards, false);
        prop_assert_eq!(account, foretold);
        let Effect::Commit(_, undo) = effects.remove(0) else { panic!("{effects:?}") };
        board.act(Action::CommitFailed(undo));
        prop_assert_eq!(board.cards(), before);
    }

    #[test]
    fn an_export_gives_a_new_board_the_same_cards((sightings, shuffled) in machine_and_an_order(), edits in edits()) {
        let (mut old, mut new) = (one_by_one(&shuffled), at_once(&sightings));
        apply(&mut old, edits);
        // A worktree whose card was combined away gets another at the next look.
        old.observe(observation(&sightings));
        new.import(Maker::Andon, &old.export(), false);
        new.observe(observation(&sightings));
        let gist = |card: Card| {
            let sessions: BTreeSet<String> = card.links.session_ids().map(str::to_owned).collect();
            (card.id.clone(), sessions, card.title().to_owned(), card.pinned(), card.status.column, card.status.by_hand)
        };
        prop_assert_eq!(new.cards().into_iter().map(gist).collect::<Vec<_>>(), old.cards().into_iter().map(gist).collect::<Vec<_>>());
    }
}

#[test]
fn a_move_by_hand_holds_only_if_the_work_has_not_gone_on() {
    let (quiet, resumed, busy) = (session("s0", 1, None), session("s1", 9, None), session("s2", 1, None));
    let running = Process { status: Some(ProcessStatus::Busy), ..process("p", &busy) };
    let mut board = Board::new(Vec::new());
    board.see(&[quiet, resumed, busy], &[running]);
    let mut cards = [0, 1, 2].map(|number| saved(number, &[number]));
    cards.iter_mut().for_each(|card| card.move_by_hand(Column::Archive, minute(5)));
    board.import(Maker::KanbanCode, &cards, false);
    let columns = board.cards().into_iter().map(|card| card.status.column).collect::<Vec<_>>();
    assert_eq!(columns, [Column::Archive, Column::Done, Column::InProgress]);
}

#[test]
fn a_card_with_a_gate_keeps_its_id_and_its_sessions() {
    let mut board = Board::new(Vec::new());
    board.see(&[session("s0", 1, Some("fix")), session("s1", 2, Some("fix"))], &[]);
    let id = board.cards()[0].id.clone();
    let check = |number| saved(number, &[number]).checked(&IssueTemplate::default(), Vec::new(), minute(9)).unwrap();
    let import = Import { cards: vec![check(0), check(1)], gated: [id.clone()].into(), ..Import::default() };
    board.act(Action::Imported { import: Box::new(import), request: Request::default() });
    assert_eq!((board.groups(), &board.cards()[0].id), (vec!["s0+s1".to_owned()], &id));
}
