//! The title and the description that a new pull request is offered with, and GitHub's limits on them.

use crate::board::Card;
use crate::board::github::Repo;
use crate::board::text::{one_line, prefix, printable};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::Message;
use crate::host::github::changes::Template;

const MAX_TITLE_CHARS: usize = 256;
const MAX_BODY_CHARS: usize = 65_536;
/// Leaves room for the line about the issue.
const MAX_OFFERED_BYTES: usize = 60_000;

pub fn title(card: &Card, commits: &[Message]) -> String {
    match commits {
        [only] if !only.subject.trim().is_empty() => one_line(&only.subject, MAX_TITLE_CHARS),
        _ => one_line(card.title(), MAX_TITLE_CHARS),
    }
}

/// Nothing of the conversation goes into it.
pub fn body(card: &Card, repo: &Repo, commits: &[Message], templates: &[Template]) -> String {
    let text = match (template(templates), commits) {
        (Some(template), _) => template.to_owned(),
        (None, [only]) => only.body.clone(),
        (None, _) => commits.iter().map(|commit| format!("- {}\n", one_line(&commit.subject, 200))).collect(),
    };
    let closes = card.links.issue.as_ref().map(|issue| match Repo::of_page(&issue.url) {
        Some(place) if place.host() != repo.host() => format!("For {}", issue.url),
        _ => format!("Closes {}#{}", issue.repo, issue.number),
    });
    let text = printable(prefix(&text, MAX_OFFERED_BYTES));
    format!("{}\n\n{}", text.trim_end(), closes.unwrap_or_default()).trim().to_owned()
}

/// Among several, only the one that GitHub's own form would fill in.
fn template(templates: &[Template]) -> Option<&str> {
    let is_usual = |name: &str| name.to_ascii_lowercase().split('.').next() == Some("pull_request_template");
    let usual = templates.iter().find(|template| template.filename.as_deref().is_some_and(is_usual));
    let chosen = usual.or(templates.first().filter(|_| templates.len() == 1))?;
    chosen.body.as_deref().filter(|body| !body.trim().is_empty())
}

/// Before the push, which cannot be taken back.
pub fn check(title: Option<&str>, body: Option<&str>) -> Result<()> {
    if title.is_some_and(|title| title.trim().is_empty()) {
        return Err(Error::new(
            ErrorKind::Invalid,
            "The title is empty",
            "Give one, or leave it out for the proposed one.",
        ));
    }
    for (noun, text, limit) in [("title", title, MAX_TITLE_CHARS), ("description", body, MAX_BODY_CHARS)] {
        let length = text.map_or(0, |text| text.chars().count());
        if length > limit {
            let message = format!("The {noun} has {length} characters, and the limit is {limit}");
            return Err(Error::new(ErrorKind::Invalid, message, "Shorten it. Nothing was pushed."));
        }
    }
    Ok(())
}
