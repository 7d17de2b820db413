use std::time::Duration;

use super::minute;
use crate::board::activity::Phase;
use crate::board::card::Placement;
use crate::board::{Card, Column, PullRequest, PullRequestState, Reason, column};

/// `traits` is a list of words, each of which changes a card that was active a minute ago.
#[track_caller]
fn check(phase: Phase, traits: &str, expected: Column, reason: Option<Reason>) {
    let mut card = Card::default();
    (card.facts.activity.phase, card.facts.updated_at) = (phase, minute(-1));
    for word in traits.split_whitespace() {
        let mut link = |state, finished_at| {
            let (repo, url) = (String::new(), String::new());
            card.links.pull_requests.push(PullRequest {
                repo,
                number: 1,
                state,
                url,
                finished_at,
                ..Default::default()
            });
        };
        match word {
            "unknown-pr" => link(PullRequestState::Unknown, None),
            "open-pr" => link(PullRequestState::Open, None),
            "merged-pr" => link(PullRequestState::Merged, Some(minute(-5))),
            "closed-pr" => link(PullRequestState::Closed, Some(minute(-5))),
            "prompted-since" => card.facts.prompted_at = Some(minute(-2)),
            "live" => card.facts.live = true,
            "pinned" => card.choices.pin = Some(true),
            "scripted" => card.facts.scripted = true,
            "quiet" => card.facts.updated_at = minute(-72 * 60),
            "worktree" => card.links.worktree = Some(String::new()),
            "moved" => card.choices.placement = Some(Placement { column: Column::Done, at: minute(-1), blind: false }),
            _ => panic!("unknown trait {word}"),
        }
    }
    let status = column::decide(&card, Duration::from_hours(72), minute(0));
    assert_eq!((status.column, status.reason), (expected, reason), "{phase:?} {traits}");
}

#[test]
fn the_first_rule_that_fits_decides() {
    use Column::{Archive, Backlog, Done, InProgress, InReview, Waiting};
    use Phase::{Blocked, Closed, Gone, Idle, Interrupted, NotStarted, Working, Wrong};

    check(Blocked(Reason::Plan), "live moved open-pr", Waiting, Some(Reason::Plan));
    check(Blocked(Reason::Question), "moved", Done, None);
    check(Working, "live moved", Done, None);
    check(Closed, "moved quiet", Done, None);
    check(Working, "live quiet open-pr", InProgress, None);
    check(NotStarted, "quiet", Backlog, None);
    check(NotStarted, "worktree", Backlog, None);
    check(NotStarted, "worktree quiet", Archive, None);
    check(Wrong(Reason::Crashed), "quiet", Archive, None);
    check(Blocked(Reason::Question), "quiet", Archive, None);
    check(Closed, "quiet unknown-pr", Archive, None);
    check(Closed, "quiet open-pr", InReview, None);
    check(Closed, "quiet pinned", Done, None);
    check(Idle, "quiet live", Waiting, Some(Reason::YourTurn));
    check(Wrong(Reason::RateLimit), "merged-pr", Waiting, Some(Reason::RateLimit));
    check(Blocked(Reason::Question), "open-pr", Waiting, Some(Reason::Question));
    check(Idle, "live merged-pr closed-pr", Done, None);
    check(Idle, "live merged-pr prompted-since", Waiting, Some(Reason::YourTurn));
    check(Idle, "live merged-pr unknown-pr", InReview, None);
    check(Interrupted, "live", Waiting, Some(Reason::Interrupted));
    check(Closed, "", Done, None);
    check(Closed, "scripted", Archive, None);
    check(Closed, "scripted unknown-pr", InReview, None);
    check(Gone, "", Archive, None);
    check(Gone, "pinned", Done, None);
}
