//! What GitHub's answers do to cards, in whatever order they come.

use proptest::prelude::*;

use super::{Board, minute, session};
use crate::board::github::{
    Candidate, CheckCounts, Finding, Name, PullRequest, PullRequestState, Repo, Report, Standing,
};
use crate::board::{Action, Column, Setback};

fn repo() -> Repo {
    Repo::new("github.com", "example/shop").unwrap()
}

fn board_with_one() -> Board {
    let (mut board, mut work) = (Board::new(Vec::new()), session("a", 900, Some("greet")));
    work.pull_requests.push(PullRequest::of(&repo(), 1));
    board.see(&[work], &[]);
    board
}

/// As a request that began at this minute saw it.
fn read(at: i64, state: PullRequestState, failed: u32) -> Finding {
    let standing = Standing { checks: CheckCounts { failed, ..CheckCounts::default() }, ..Standing::default() };
    let finished_at = (state != PullRequestState::Open).then(|| minute(at));
    let (standing, checked_at) = (Some(Box::new(standing)), Some(minute(at)));
    let now = PullRequest { state, finished_at, standing, checked_at, ..PullRequest::of(&repo(), 1) };
    Finding::Read { repo: repo(), number: 1, now }
}

fn report(finding: Finding) -> Action {
    Action::Reported(Report { findings: vec![finding] })
}

#[test]
fn an_answer_with_nothing_new_changes_no_card() {
    let mut board = board_with_one();
    assert!(!board.act(report(read(999, PullRequestState::Open, 1))).is_empty());
    assert!(board.act(report(read(1000, PullRequestState::Open, 1))).is_empty());
    let unread = || report(Finding::Unread { repo: repo(), numbers: vec![1], cause: Setback::new("Down", "Wait.") });
    assert!(!board.act(unread()).is_empty());
    board.1 = minute(1005);
    assert!(board.act(unread()).is_empty());
}

#[test]
fn a_fork_leaves_the_branchs_pull_request_to_its_original() {
    let (mut board, mut fork) = (Board::new(Vec::new()), session("b", 950, Some("greet")));
    fork.forked_from = Some("a".to_owned());
    board.see(&[session("a", 900, Some("greet")), fork], &[]);
    for card in board.cards() {
        let candidate =
            Candidate { pull_request: PullRequest::of(&repo(), 1), opened_at: minute(960), only_if_newer: false };
        board.act(report(Finding::OnBranch { card: card.id, branch: "greet".to_owned(), candidates: vec![candidate] }));
    }
    let holders = board.cards().into_iter().filter(|card| !card.links.pull_requests.is_empty());
    assert_eq!(holders.map(|card| card.links.sessions[0].id.clone()).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn a_pull_request_is_named_as_people_write_it() {
    let parts = |text| Name::parse(text).ok().map(|name| (name.host, name.repo, name.number));
    let some = |text: &str| Some(text.to_owned());
    for text in ["42", " #42\r\n"] {
        assert_eq!(parts(text), Some((None, None, 42)), "{text}");
    }
    assert_eq!(parts("Example/Shop#42"), Some((None, some("example/shop"), 42)));
    for text in ["https://www.GitHub.com/example/shop/pull/42/files#r1", "<github.com/example/shop/pull/42?w=1>"] {
        assert_eq!(parts(text), Some((some("github.com"), some("example/shop"), 42)), "{text}");
    }
    for text in ["", "0", "-1", "4/2", "shop#42", "https://github.com/example/shop/issues/42", "a/b/c/d#1", "a b/c#1"] {
        assert_eq!(parts(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(crate::board::seeded(64))]

    #[test]
    fn the_request_that_began_last_wins(order in Just((1..=6).collect::<Vec<u32>>()).prop_shuffle(), merges: bool) {
        let mut board = board_with_one();
        for at in order {
            let state = if merges && at == 6 { PullRequestState::Merged } else { PullRequestState::Open };
            board.act(report(read(990 + i64::from(at), state, at)));
        }
        let card = &board.cards()[0];
        prop_assert_eq!(card.status.column, if merges { Column::Done } else { Column::InReview });
        prop_assert_eq!(card.links.pull_requests[0].standing.as_ref().unwrap().checks.failed, 6);
    }
}
