//! The parts of a query that the board decides. They are asked about thousands of sessions for each key pressed.

use std::mem::discriminant;

use jiff::tz::TimeZone;

use crate::board::activity::Phase;
use crate::board::moment::{self, Edge};
use crate::board::observed::Session;
use crate::board::{Card, Column, PullRequestState, Reason, Settings, Time};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters {
    /// One filter of each group must hold.
    wanted: Vec<Vec<Filter>>,
    unwanted: Vec<Filter>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Filter {
    /// Both texts are in lower case.
    Project(String),
    Branch(String),
    Column(Column),
    Reason(Reason),
    Mark(Mark),
    Before(Time),
    After(Time),
}

/// What a card may be, whatever its column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    Live,
    Pinned,
    Unread,
    Blocked,
    NeedsYou,
    Failed,
    Job,
    PullRequest,
    Merged,
    Issue,
    Worktree,
    Fork,
    Scripted,
    Mounted,
}

impl Filters {
    pub fn add(&mut self, filter: Filter, excluded: bool) {
        if excluded {
            return self.unwanted.push(filter);
        }
        match self.wanted.iter_mut().find(|group| group[0].is_alternative_to(&filter)) {
            Some(group) => group.push(filter),
            None => self.wanted.push(vec![filter]),
        }
    }

    pub fn admit(&self, card: &Card, session: Option<&Session>, settings: &Settings) -> bool {
        let holds = |filter: &Filter| filter.holds(card, session, settings);
        self.wanted.iter().all(|group| group.iter().any(holds)) && !self.unwanted.iter().any(holds)
    }
}

impl Filter {
    /// `~/shop/` is taken as `/shop`, which is part of the path on whichever machine.
    pub fn project(value: &str) -> Self {
        Self::Project(value.trim_start_matches('~').trim_end_matches('/').to_lowercase())
    }

    pub fn branch(value: &str) -> Self {
        Self::Branch(value.to_lowercase())
    }

    /// The value of `is:`.
    pub fn state(value: &str) -> Option<Self> {
        Some(match value.to_lowercase().replace([' ', '_', '-'], "").as_str() {
            "backlog" => Self::Column(Column::Backlog),
            "inprogress" | "working" => Self::Column(Column::InProgress),
            "waiting" => Self::Column(Column::Waiting),
            "inreview" | "review" => Self::Column(Column::InReview),
            "done" => Self::Column(Column::Done),
            "archive" | "archived" => Self::Column(Column::Archive),
            "permission" => Self::Reason(Reason::Permission),
            "question" => Self::Reason(Reason::Question),
            "plan" => Self::Reason(Reason::Plan),
            "gate" => Self::Reason(Reason::Gate),
            "trust" => Self::Reason(Reason::Trust),
            "ratelimit" => Self::Reason(Reason::RateLimit),
            "error" => Self::Reason(Reason::Error),
            "crashed" => Self::Reason(Reason::Crashed),
            "yourturn" => Self::Reason(Reason::YourTurn),
            "interrupted" => Self::Reason(Reason::Interrupted),
            "live" | "running" => Self::Mark(Mark::Live),
            "pinned" => Self::Mark(Mark::Pinned),
            "unread" => Self::Mark(Mark::Unread),
            "blocked" => Self::Mark(Mark::Blocked),
            "needsyou" => Self::Mark(Mark::NeedsYou),
            "failed" => Self::Mark(Mark::Failed),
            "job" => Self::Mark(Mark::Job),
            "pr" | "pullrequest" => Self::Mark(Mark::PullRequest),
            "merged" => Self::Mark(Mark::Merged),
            "issue" => Self::Mark(Mark::Issue),
            "worktree" => Self::Mark(Mark::Worktree),
            "fork" => Self::Mark(Mark::Fork),
            "scripted" => Self::Mark(Mark::Scripted),
            "mounted" => Self::Mark(Mark::Mounted),
            _ => return None,
        })
    }

    /// A day stands for its start, so that `after:today` finds today's work.
    pub fn moment(value: &str, now: Time, zone: &TimeZone) -> Option<Time> {
        moment::parse(value, Edge::Start, now.timestamp(), zone)
    }

    /// Nothing is in two projects or columns, so whoever names two means either.
    fn is_alternative_to(&self, other: &Self) -> bool {
        matches!(self, Self::Project(_) | Self::Branch(_) | Self::Column(_) | Self::Reason(_))
            && discriminant(self) == discriminant(other)
    }

    fn holds(&self, card: &Card, session: Option<&Session>, settings: &Settings) -> bool {
        let links = &card.links;
        let last_active = || session.and_then(|session| session.active_at).unwrap_or(card.facts.updated_at);
        match self {
            Self::Project(part) => {
                let name = || settings.look_of(card)?.name.as_ref();
                links.project.as_ref().is_some_and(|path| contains(path, part))
                    || name().is_some_and(|name| contains(name, part))
            }
            Self::Branch(part) => {
                let of_session = session.iter().flat_map(|it| it.branch.iter().chain(&it.earlier_branches));
                links.branch.iter().chain(&links.former_branches).chain(of_session).any(|name| contains(name, part))
            }
            Self::Column(column) => card.status.column == *column,
            Self::Reason(reason) => card.status.reason == Some(*reason),
            Self::Mark(mark) => mark.is_on(card),
            Self::Before(time) => session.and_then(|session| session.started_at).unwrap_or(card.created_at) < *time,
            Self::After(time) => last_active() >= *time,
        }
    }
}

impl Mark {
    fn is_on(self, card: &Card) -> bool {
        let (facts, links) = (&card.facts, &card.links);
        match self {
            Self::Live => facts.live,
            Self::Pinned => card.pinned(),
            Self::Unread => card.is_unread(),
            Self::Blocked => card.is_blocked(),
            Self::NeedsYou => card.needs_you(),
            Self::Failed => matches!(facts.activity.phase, Phase::Wrong(_)),
            Self::Job => links.job.is_some(),
            Self::PullRequest => !links.pull_requests.is_empty(),
            Self::Merged => links.pull_requests.iter().any(|pr| pr.state == PullRequestState::Merged),
            Self::Issue => links.issue.is_some(),
            Self::Worktree => links.worktree.is_some(),
            Self::Fork => facts.forked_from.is_some(),
            Self::Scripted => facts.scripted,
            Self::Mounted => facts.mounted,
        }
    }
}

/// `part` is in lower case, and not empty. Nearly all paths are ASCII, and need no copy.
fn contains(text: &str, part: &str) -> bool {
    if text.is_ascii() {
        text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    } else {
        text.to_lowercase().contains(part)
    }
}
