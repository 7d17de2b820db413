//! Which title a card has once its subject has changed, and which it remembers.

use super::{Board, minute, session};
use crate::board::github::{Finding, Repo, Report, Standing};
use crate::board::observed::Session;
use crate::board::subject::Subject;
use crate::board::{Action, Edit, PullRequest, PullRequestState, Request, Settings};

fn board_with(session: Session) -> Board {
    let mut board = Board::new(Vec::new());
    board.act(Action::Configured(Settings { retitles: true, ..board.0.settings().clone() }));
    board.see(&[session], &[]);
    board
}

fn changed_subject() -> Session {
    let subject = Subject { at: minute(20), title: "Page the invoices".to_owned(), brief: String::new() };
    Session { first_prompt: Some("Fix login".into()), subjects: [subject].into(), ..session("s", 10, None) }
}

#[test]
fn only_a_pull_request_for_the_new_subject_lends_it_its_title() {
    let repo = Repo::new("github.com", "acme/shop").unwrap();
    let cases = [
        (30, "Paginate invoices", vec!["Paginate invoices", "Page the invoices", "Fix login"]),
        (15, "Paginate invoices", vec!["Page the invoices", "Fix login"]),
        (30, "End the login loop", vec!["Page the invoices", "Fix login"]),
    ];
    for (opened, title, expected) in cases {
        let linked = PullRequest::of(&repo, 1);
        let mut board = board_with(Session { pull_requests: vec![linked.clone()], ..changed_subject() });
        let standing = Standing { title: title.to_owned(), opened_at: minute(opened), ..Standing::default() };
        let now = PullRequest { state: PullRequestState::Open, standing: Some(Box::new(standing)), ..linked };
        board.act(Action::Reported(Report { findings: vec![Finding::Read { repo: repo.clone(), number: 1, now }] }));
        assert_eq!(board.cards()[0].all_titles(), expected);
    }
}

#[test]
fn of_many_titles_the_first_and_the_latest_are_kept() {
    let mut board = board_with(changed_subject());
    for number in 0..40 {
        let (card, edit) = (board.cards()[0].id.clone(), Edit::Rename { title: number.to_string() });
        board.act(Action::Edited { card, edit, request: Request::default() });
    }
    let cards = board.cards();
    let titles = cards[0].all_titles();
    assert_eq!((titles.len(), titles[0], titles[1], titles[20]), (21, "39", "38", "Fix login"));
}

#[test]
fn a_title_with_nothing_to_show_does_not_pass_the_prompt_off_as_a_title() {
    let (custom_title, first_prompt) = (Some("\u{1b}[0m".to_owned()), Some("Rotate key 1234".into()));
    let card = board_with(Session { custom_title, first_prompt, ..session("s", 10, None) }).cards().remove(0);
    assert_eq!((card.title(), card.has_worded_title()), ("Rotate key 1234", false));
}
