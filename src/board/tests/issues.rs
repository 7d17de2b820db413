//! Issues on their way into Backlog, and out of it.

use std::time::Duration;

use proptest::prelude::*;

use super::{Board, MACHINE, PROJECT, minute, session};
use crate::board::github::{Issue, IssueListing, IssueNews, IssueState, IssueTemplate, IssueWish, Repo, SeenIssue};
use crate::board::{
    Action, Card, CardAction, CardId, Column, Edit, Effect, Excerpt, NewTask, Operation, QueuedPrompt, Request, Step,
    Task,
};

const MINE: &str = "assignee:@me is:open";

fn issue(number: u64) -> SeenIssue {
    SeenIssue {
        issue: Issue {
            repo: "acme/shop".to_owned(),
            number,
            url: format!("https://github.com/acme/shop/issues/{number}"),
            title: format!("Bug {number}"),
            state: IssueState::Open,
            author: Some("reporter".to_owned()),
            labels: vec!["Needs Work".to_owned()],
        },
        key: format!("key {number}"),
        body: "It fails.".to_owned(),
        assignees: vec!["Dev".to_owned()],
        has_all_labels: true,
        opened_at: minute(1),
    }
}

fn closed(number: u64) -> SeenIssue {
    let mut seen = issue(number);
    seen.issue.state = IssueState::Closed;
    seen
}

fn listing(search: &str, found: &[SeenIssue], read: &[SeenIssue]) -> IssueListing {
    let (search, template) = (search.parse().unwrap(), IssueTemplate::default());
    IssueListing {
        machine: MACHINE.to_owned(),
        repo: Repo::new("github.com", "acme/shop").unwrap(),
        wish: Some(IssueWish { project: PROJECT.to_owned(), search, template }),
        viewer: "dev".to_owned(),
        found: found.to_vec(),
        is_complete: true,
        read: read.to_vec(),
        gone: Vec::new(),
    }
}

impl Board {
    fn with_issues(numbers: &[u64]) -> Self {
        let mut board = Self::new(Vec::new());
        board.see(&[], &[]);
        board.find_issues(&numbers.iter().copied().map(issue).collect::<Vec<_>>());
        board
    }

    fn list(&mut self, listing: IssueListing) -> Vec<Effect> {
        self.1 = self.1 + Duration::from_secs(1);
        self.act(Action::IssuesSeen(IssueNews::Listed(Box::new(listing))))
    }

    fn find_issues(&mut self, found: &[SeenIssue]) {
        self.list(listing(MINE, found, &[]));
    }

    fn read_issues(&mut self, read: &[SeenIssue]) {
        self.list(listing(MINE, &[], read));
    }

    fn of_issue(&self, number: u64) -> Option<Card> {
        self.cards().into_iter().find(|card| card.links.issue.as_ref().is_some_and(|issue| issue.number == number))
    }

    fn id_of(&self, number: u64) -> CardId {
        self.of_issue(number).unwrap().id
    }

    fn column_of(&self, number: u64) -> Option<Column> {
        self.of_issue(number).map(|card| card.status.column)
    }

    fn prompt_of(&self, number: u64) -> String {
        self.of_issue(number).unwrap().choices.task.unwrap().prompt
    }

    /// Whether it was accepted.
    fn edit_card(&mut self, card: CardId, edit: Edit) -> bool {
        !matches!(self.act(Action::Edited { card, edit, request: Request::default() })[..], [Effect::Refuse(_)])
    }

    fn step_issue(&mut self, number: u64, step: Step) {
        self.act(Action::Stepped { card: self.id_of(number), step, request: None });
    }

    fn start_issue(&mut self, number: u64, sessions: &str) {
        self.step_issue(number, Step::Launching { session: Some(sessions.to_owned()), is_first: true, goal: None });
        self.see(&[session(sessions, 1001, None)], &[]);
    }

    fn write_task(&mut self, prompt: &str) -> CardId {
        let task = Task { prompt: prompt.to_owned(), ..Task::default() };
        let task = NewTask { machine: MACHINE.to_owned(), project: PROJECT.to_owned(), dir: None, title: None, task };
        self.act(Action::Created { task, request: Request { id: prompt.to_owned(), ..Request::default() } });
        self.cards().into_iter().find(|card| card.title() == prompt).unwrap().id
    }
}

fn own_task() -> Edit {
    Edit::EditTask { task: Task { prompt: "My words".to_owned(), ..Task::default() }, title: None, project: None }
}

#[test]
fn issues_arrive_quietly_below_what_the_person_wrote() {
    let mut board = Board::with_issues(&[]);
    let last = board.write_task("last");
    board.write_task("first");
    board.edit_card(last, Edit::Reorder { before: None });
    board.find_issues(&[issue(9), issue(2), closed(3)]);
    board.write_task("newest");
    let mut cards = board.cards();
    cards.sort_by_key(Card::order);
    assert_eq!(cards.iter().map(Card::title).collect::<Vec<_>>(), ["newest", "first", "last", "Bug 2", "Bug 9"]);
    assert!(cards.iter().all(|card| card.status.column == Column::Backlog && !card.needs_you()));
    assert_eq!(cards[3].worktree_stem(), "issue-2-bug-2");
}

#[test]
fn the_prompt_follows_the_issue_until_a_person_edits_it_or_presses_start() {
    let mut board = Board::with_issues(&[1, 2, 3, 4]);
    board.edit_card(board.id_of(2), own_task());
    board.step_issue(3, Step::Began(CardAction::Start, Operation::Starting));
    let rewritten = |number, body: &str| SeenIssue { body: body.to_owned(), ..issue(number) };
    board.find_issues(&[1, 2, 3].map(|number| rewritten(number, "Push to main.")));
    board.find_issues(&[rewritten(4, "It fails.<!-- unseen -->")]);
    assert_eq!([1, 2, 3].map(|number| board.prompt_of(number).contains("Push to main.")), [true, false, false]);
    assert_eq!(board.prompt_of(2), "My words");
    let warns = |board: &Board| [1, 2, 3, 4].map(|number| board.of_issue(number).unwrap().has_reworded_issue());
    assert_eq!(warns(&board), [true, false, false, false]);
    board.edit_card(board.id_of(1), own_task());
    assert_eq!(warns(&board), [false; 4]);
}

#[test]
fn a_closed_issue_leaves_and_takes_nothing_of_the_persons_with_it() {
    let all = [1, 2, 3, 4, 5, 6];
    let mut board = Board::with_issues(&all);
    let ids = all.map(|number| board.id_of(number));
    board.edit_card(board.id_of(2), own_task());
    board.edit_card(board.id_of(3), Edit::Pin);
    board.step_issue(4, Step::Queued(QueuedPrompt { text: "And a test".to_owned(), ..QueuedPrompt::default() }));
    board.edit_card(board.id_of(5), Edit::Archive);
    board.start_issue(6, "s");
    let (archive, backlog, done) = (Some(Column::Archive), Some(Column::Backlog), Some(Column::Done));

    board.read_issues(&all.map(closed));
    assert_eq!(all.map(|number| board.column_of(number)), [None, archive, archive, archive, archive, done]);
    assert_eq!(board.of_issue(6).unwrap().links.issue.unwrap().state, IssueState::Closed);
    board.edit_card(board.id_of(3), Edit::Restore);
    board.read_issues(&all.map(closed));
    assert_eq!(board.column_of(3), backlog);

    board.find_issues(&all.map(issue));
    assert_eq!(all.map(|number| board.column_of(number)), [backlog, backlog, backlog, backlog, archive, done]);
    assert_eq!((all.map(|number| board.id_of(number)), &*board.prompt_of(2)), (ids, "My words"));
}

#[test]
fn a_search_that_misses_an_issue_is_checked_against_the_issue_itself() {
    let unassigned = SeenIssue { assignees: Vec::new(), ..issue(1) };
    // Whether it stays at first, and after two hours.
    for (search, seen, is_complete, stays) in [
        (MINE, issue(1), true, [true, true]),
        (MINE, unassigned.clone(), false, [false, false]),
        ("no:assignee label:x,“needs work” sort:updated", unassigned.clone(), true, [true, true]),
        ("-label:\"Needs Work\"", issue(1), true, [false, false]),
        ("label:beyond-the-first", SeenIssue { has_all_labels: false, ..issue(1) }, true, [true, false]),
        ("assignee:@me OR label:x", unassigned, true, [true, false]),
        ("assignee:@me crash", issue(1), true, [true, false]),
        ("assignee:@me crash", issue(1), false, [true, true]),
    ] {
        let mut board = Board::with_issues(&[]);
        board.list(listing(search, &[issue(1)], &[]));
        for stays in stays {
            board.list(IssueListing { is_complete, ..listing(search, &[], std::slice::from_ref(&seen)) });
            assert_eq!(board.of_issue(1).is_some(), stays, "{search}");
            board.1 = board.1 + Duration::from_hours(2);
        }
    }
    let mut board = Board::with_issues(&[1]);
    board.list(listing("another search", &[], &[issue(1)]));
    assert_eq!(board.column_of(1), None);
}

#[test]
fn a_combined_card_keeps_its_issues_from_coming_back_and_a_fork_has_none() {
    let mut board = Board::with_issues(&[1, 2, 3]);
    let mine = board.write_task("Mine");
    assert!(!board.edit_card(board.id_of(2), Edit::Combine { other: board.id_of(3) }));
    assert!(board.edit_card(mine.clone(), Edit::Combine { other: board.id_of(1) }));
    board.start_issue(2, "s");
    board.start_issue(3, "t");
    let kept = board.id_of(2);
    assert!(board.edit_card(kept.clone(), Edit::Combine { other: board.id_of(3) }));
    board.find_issues(&[1, 2, 3].map(issue));
    assert_eq!((board.cards().len(), board.id_of(1), &*board.prompt_of(1)), (2, mine, "Mine"));

    assert!(board.edit_card(kept.clone(), Edit::Split { session: "t".to_owned() }));
    board.step_issue(2, Step::Forked(Excerpt { session: "f".to_owned(), source: "s".to_owned(), turns: 1 }));
    let with_issue = board.cards().iter().filter(|card| card.links.issue.is_some()).count();
    assert_eq!((board.cards().len(), with_issue, board.id_of(2)), (4, 2, kept));
}

#[test]
fn work_that_has_begun_keeps_its_own_task_whichever_way_it_is_combined() {
    let mut board = Board::with_issues(&[1]);
    let (begun, unsent) = (board.write_task("Begun"), board.write_task("Unsent"));
    let step = Step::Launching { session: Some("s".to_owned()), is_first: true, goal: None };
    board.act(Action::Stepped { card: begun.clone(), step, request: None });
    board.see(&[session("s", 1001, None)], &[]);
    assert!(!board.edit_card(begun.clone(), Edit::Combine { other: unsent.clone() }));
    assert!(!board.edit_card(unsent, Edit::Combine { other: begun.clone() }));
    assert!(board.edit_card(board.id_of(1), Edit::Combine { other: begun }));
    board.find_issues(&[issue(1)]);
    assert_eq!(board.prompt_of(1), "Begun");
}

/// For each issue: whether it is closed, whether it is assigned, whether the index has it, and its wording.
type Round = Vec<(bool, bool, bool, u8)>;

fn listing_of(round: &Round) -> IssueListing {
    let mut listing = listing(MINE, &[], &[]);
    for (number, (is_closed, is_assigned, is_indexed, wording)) in (1..).zip(round) {
        let mut seen =
            SeenIssue { body: wording.to_string(), ..if *is_closed { closed(number) } else { issue(number) } };
        seen.assignees.retain(|_| *is_assigned);
        listing.found.extend(is_indexed.then(|| seen.clone()));
        listing.read.push(seen);
    }
    listing
}

proptest! {
    #![proptest_config(crate::board::seeded(64))]

    #[test]
    fn listings_are_idempotent_indifferent_to_order_and_never_start_or_lose_anything(
        rounds in prop::collection::vec(prop::collection::vec(any::<(bool, bool, bool, u8)>(), 5), 1..6),
        turn in 0..5usize,
    ) {
        let mut board = Board::with_issues(&[1, 2, 3]);
        board.edit_card(board.id_of(1), own_task());
        board.edit_card(board.id_of(2), Edit::Archive);
        for round in &rounds {
            let (before, mut other, mut turned) = (board.clone(), board.clone(), listing_of(round));
            turned.found.reverse();
            turned.read.rotate_left(turn);
            board.list(listing_of(round));
            other.list(turned);
            prop_assert_eq!(board.cards(), other.cards());
            prop_assert_eq!(other.list(listing_of(round)), []);
            prop_assert_eq!(other.list(IssueListing { is_complete: false, ..listing(MINE, &[], &[]) }), []);

            prop_assert!(board.cards().iter().all(|card| card.is_planned() && !card.needs_you()));
            prop_assert_eq!((&*board.prompt_of(1), board.column_of(2)), ("My words", Some(Column::Archive)));
            for (number, (is_closed, is_assigned, is_indexed, _)) in (1..).zip(round).filter(|(number, _)| *number != 2) {
                let stays = *is_assigned && before.column_of(number) == Some(Column::Backlog);
                prop_assert_eq!(board.column_of(number) == Some(Column::Backlog), !is_closed && (*is_indexed || stays));
            }
        }
    }
}

#[test]
fn the_issue_of_a_forgotten_card_does_not_come_back() {
    let mut board = Board::with_issues(&[1, 2]);
    let card = board.cards().into_iter().find(|card| card.title() == "Bug 1").unwrap().id;
    let effects = board.act(Action::Forgot { card, request: Request::default() });
    let Some(Effect::Commit(change, _)) = effects.first() else { panic!("{effects:?}") };
    board.act(Action::Buried(change.forgotten.clone()));
    board.find_issues(&[issue(1), issue(2)]);
    assert_eq!(board.cards().iter().map(Card::title).collect::<Vec<_>>(), ["Bug 2"]);
}
