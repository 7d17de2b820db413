//! A card's pull request, as GitHub last described it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CheckState, Repo, ReviewDecision, Standing};
use crate::board::Time;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PullRequest {
    /// `owner/name`.
    pub repo: String,
    pub number: u64,
    pub state: PullRequestState,
    pub url: String,
    /// When it was merged or closed.
    #[schema(required)]
    pub finished_at: Option<Time>,
    #[serde(default)]
    #[schema(required)]
    pub origin: Origin,
    /// Null until GitHub has answered.
    #[serde(default)]
    #[schema(required, value_type = Option<Standing>)]
    pub standing: Option<Box<Standing>>,
    /// Set while GitHub cannot be asked. The rest is then the last that was known.
    #[serde(default)]
    #[schema(required, value_type = Option<Stale>)]
    pub stale: Option<Box<Stale>>,
    /// GitHub said so at this time. An answer that brings nothing new moves it only every 15 minutes.
    #[serde(default)]
    #[schema(required)]
    pub checked_at: Option<Time>,
    /// What its repository was called when it was linked, if that has changed.
    #[serde(default)]
    #[schema(required)]
    pub former_repo: Option<String>,
}

impl PullRequest {
    /// Reads `https://HOST/OWNER/NAME/pull/NUMBER`. The link is rebuilt from checked parts, as a page will follow it.
    pub fn at(url: &str) -> Option<Self> {
        let (scheme, rest) = url.trim().split_once("://").filter(|(scheme, _)| matches!(*scheme, "https" | "http"))?;
        let (path, tail) = rest.split_once("/pull/")?;
        let (host, repo) = path.split_once('/')?;
        let number = tail.split(['/', '#', '?']).next()?.parse().ok()?;
        let plain = |text: &str, extra: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c));
        (plain(host, ".-:") && plain(repo, "._-/") && repo.contains('/') && path.len() <= 300).then(|| Self {
            repo: repo.to_owned(),
            number,
            url: format!("{scheme}://{path}/pull/{number}"),
            ..Self::default()
        })
    }

    pub fn of(repo: &Repo, number: u64) -> Self {
        let url = format!("https://{}/{}/pull/{number}", repo.host(), repo.name());
        Self { repo: repo.name().to_owned(), number, url, ..Self::default() }
    }

    /// `owner/name#42`.
    pub fn label(&self) -> String {
        format!("{}#{}", self.repo, self.number)
    }

    pub(super) fn host(&self) -> &str {
        self.url.split('/').nth(2).unwrap_or_default()
    }

    fn repo_names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.repo).chain(&self.former_repo)
    }

    pub(super) fn is_in(&self, repo: &str) -> bool {
        self.repo_names().any(|own| own.eq_ignore_ascii_case(repo))
    }

    pub fn place(&self) -> Option<Repo> {
        Repo::of_page(&self.url)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.number == other.number
            && self.host().eq_ignore_ascii_case(other.host())
            && other.repo_names().any(|name| self.is_in(name))
    }

    pub fn may_be_open(&self) -> bool {
        matches!(self.state, PullRequestState::Open | PullRequestState::Unknown)
    }

    pub fn open_standing(&self) -> Option<&Standing> {
        self.standing.as_deref().filter(|_| self.state == PullRequestState::Open)
    }

    pub fn has_failed_checks(&self) -> bool {
        self.open_standing().is_some_and(|standing| standing.checks.failed > 0)
    }

    pub fn has_review_to_answer(&self) -> bool {
        let asks = |standing: &Standing| {
            standing.unresolved_threads > 0 || standing.review == Some(ReviewDecision::ChangesRequested)
        };
        self.open_standing().is_some_and(asks)
    }

    /// What GitHub says now. Where it could not say, what was known stays.
    pub fn updated(&self, mut new: Self) -> Self {
        if let (Some(old), Some(standing)) = (&self.standing, &mut new.standing) {
            // GitHub works conflicts out afresh whenever the base branch moves.
            if old.head_commit == standing.head_commit {
                standing.has_conflicts = standing.has_conflicts.or(old.has_conflicts);
            }
            if new.stale.is_some() && old.head_commit == standing.head_commit {
                (standing.checks, standing.unresolved_threads) = (old.checks, old.unresolved_threads);
            }
        }
        if let (Some(old), Some(stale)) = (&self.stale, &mut new.stale) {
            stale.since = old.since;
        }
        new.stale.take_if(|_| new.state == PullRequestState::Merged);
        let renamed_from = Some(self.repo.clone()).filter(|old| !old.eq_ignore_ascii_case(&new.repo));
        let former_repo = self.former_repo.clone().or(renamed_from).or(new.former_repo.take());
        Self { origin: self.origin, former_repo, ..new }
    }

    /// Nobody has kept a stored one current.
    pub(in crate::board) fn doubt(&mut self) {
        if let Some(since) = self.checked_at.filter(|_| self.state != PullRequestState::Merged && self.stale.is_none())
        {
            let message = "GitHub has not been asked since andon last ran".to_owned();
            let hint = "A running `andon serve` keeps it current.".to_owned();
            self.stale = Some(Box::new(Stale { since, message, hint }));
        }
    }

    /// Such as "draft, 2 checks failing, conflicts".
    pub fn summary(&self) -> String {
        let counted = |count: u32, noun| crate::board::text::counted(count.into(), noun);
        let mut words: Vec<String> = Vec::new();
        if let Some(standing) = self.open_standing() {
            let Standing { checks, unresolved_threads: threads, .. } = standing;
            words.extend(standing.is_draft.then(|| "draft".to_owned()));
            words.extend(checks.verdict().map(|verdict| match verdict {
                CheckState::Failed => format!("{} failing", counted(checks.failed, "check")),
                CheckState::Running => format!("{} running", counted(checks.running, "check")),
                CheckState::Passed | CheckState::Skipped => "checks passed".to_owned(),
            }));
            words.extend(standing.review.map(|review| review.label().to_owned()));
            words.extend((*threads > 0).then(|| counted(*threads, "unresolved thread")));
            words.extend((standing.has_conflicts == Some(true)).then(|| "conflicts".to_owned()));
        }
        if words.is_empty() {
            words.push(self.state.label().to_owned());
        }
        words.extend((self.stale.is_some() && self.state != PullRequestState::Unknown).then(|| "stale".to_owned()));
        words.join(", ")
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    #[default]
    Unknown,
    Open,
    Merged,
    Closed,
}

impl PullRequestState {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unknown => "state unknown",
            Self::Open => "open",
            Self::Merged => "merged",
            Self::Closed => "closed",
        }
    }
}

/// How a pull request came to its card.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PullRequestOrigin)]
pub enum Origin {
    /// Its transcript or its job names it.
    #[default]
    Session,
    Branch,
    /// A person linked it, or opened it from the card.
    Person,
}

impl Origin {
    pub fn stronger(self, other: Self) -> Self {
        if self == Self::Branch || other == Self::Person { other } else { self }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stale {
    /// When asking first failed, or stopped.
    pub since: Time,
    pub message: String,
    pub hint: String,
}
