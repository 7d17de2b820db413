//! Which pull request a person means, and their linking or dismissing of one.

use super::{Origin, PullRequest, PullRequestState, Repo};
use crate::board::text::one_line;
use crate::board::{Card, Refusal};

const SPELLINGS: &str = "Give its address, `owner/name#42`, or `42`.";
pub const MAX_PULL_REQUESTS: usize = 200;

/// As a person writes it. What they left out is `None`.
#[derive(Debug, Clone, PartialEq)]
pub struct Name {
    pub host: Option<String>,
    pub repo: Option<String>,
    pub number: u64,
}

impl Name {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let text = text.trim().trim_matches(['<', '>']).to_lowercase();
        let parsed = || {
            let (place, rest) = text.split_once("/pull/").or_else(|| text.rsplit_once('#')).unwrap_or(("", &text));
            let number = rest.split(['/', '?', '#']).next()?.parse().ok().filter(|number| *number > 0)?;
            let place = place.split_once("://").map_or(place, |(_, rest)| rest).trim_start_matches("www.");
            let (host, repo) = match place.matches('/').count() {
                _ if place.is_empty() => {
                    return rest.chars().all(|c| c.is_ascii_digit()).then_some((None, None, number));
                }
                2 => place.split_once('/').map(|(host, repo)| (Some(host), repo))?,
                _ => (None, place),
            };
            Repo::new(host.unwrap_or("github.com"), repo)?;
            Some((host.map(str::to_owned), Some(repo.to_owned()), number))
        };
        let (host, repo, number) = parsed()
            .ok_or_else(|| Refusal::invalid(format!("“{}” is not a pull request", one_line(&text, 100)), SPELLINGS))?;
        Ok(Self { host, repo, number })
    }

    fn fits(&self, pull_request: &PullRequest) -> bool {
        pull_request.number == self.number
            && self.repo.as_deref().is_none_or(|repo| pull_request.is_in(repo))
            && self.host.as_deref().is_none_or(|host| pull_request.host().eq_ignore_ascii_case(host))
    }
}

/// Without a name, the only open one, or else the only one.
pub fn choose<'a>(all: &'a [PullRequest], which: Option<&str>) -> Result<&'a PullRequest, Refusal> {
    let which = which.filter(|which| !which.trim().is_empty());
    let fitting: Vec<_> = match which.map(Name::parse).transpose()? {
        Some(name) => all.iter().filter(|pr| name.fits(pr)).collect(),
        None if all.iter().any(PullRequest::may_be_open) => all.iter().filter(|pr| pr.may_be_open()).collect(),
        None => all.iter().collect(),
    };
    let list = |some: &mut dyn Iterator<Item = &PullRequest>| {
        some.take(10).map(|pr| pr.label()).collect::<Vec<_>>().join(", ")
    };
    match fitting[..] {
        [only] => Ok(only),
        [] if all.is_empty() => Err(Refusal::not_now(
            "The card has no pull request",
            "`andon pr open CARD` opens one, and `andon pr link CARD URL` links one.",
        )),
        [] => Err(Refusal::invalid("The card has no such pull request", format!("It has {}.", list(&mut all.iter())))),
        _ => {
            let hint = format!("Name one of {}.", list(&mut fitting.into_iter()));
            Err(Refusal::invalid("The card has several pull requests", hint))
        }
    }
}

pub(in crate::board) fn link(card: &mut Card, new: PullRequest) -> Result<(), Refusal> {
    card.choices.dismissed.retain(|dismissed| !dismissed.is_same(&new));
    let all = &mut card.links.pull_requests;
    match all.iter().position(|known| known.is_same(&new)) {
        Some(at) if new.state == PullRequestState::Unknown => all[at].origin = Origin::Person,
        Some(at) => all[at] = PullRequest { origin: Origin::Person, ..all[at].updated(new) },
        None if all.len() < MAX_PULL_REQUESTS => all.push(PullRequest { origin: Origin::Person, ..new }),
        None => {
            return Err(Refusal::not_now(format!("The card has {MAX_PULL_REQUESTS} pull requests"), "Dismiss one."));
        }
    }
    Ok(())
}

/// Returns what it is called.
pub(in crate::board) fn dismiss(card: &mut Card, which: &str) -> Result<String, Refusal> {
    let chosen = choose(&card.links.pull_requests, Some(which))?.clone();
    card.links.pull_requests.retain(|known| !known.is_same(&chosen));
    let label = chosen.label();
    card.choices.dismissed.push(PullRequest { standing: None, stale: None, ..chosen });
    Ok(label)
}
