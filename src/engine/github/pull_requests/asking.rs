//! Asks GitHub while a person waits: for one value, for a list page by page, or for a change.

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{conflict, warning};
use crate::api::wire::Warning;
use crate::board::Card;
use crate::board::github::{self, Repo};
use crate::board::text::one_line;
use crate::engine::Handle;
use crate::engine::github::gateway::{self, Asker};
use crate::error::{Error, ErrorKind, Result};
use crate::host::github::Answer;
use crate::host::github::detail::List;

/// One pull request.
pub struct Subject {
    pub repo: Repo,
    pub number: u64,
}

impl Subject {
    pub fn chosen(card: &Card, which: Option<&str>) -> Result<Self> {
        let chosen = github::choose(&card.links.pull_requests, which)?;
        let repo = chosen.place().ok_or_else(|| {
            conflict(format!("{} is not an address on GitHub", one_line(&chosen.url, 200)), "Dismiss it from the card.")
        })?;
        Ok(Self { repo, number: chosen.number })
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}", self.repo, self.number)
    }
}

async fn ask(handle: &Handle, repo: &Repo, query: &str, mut variables: Value) -> Result<Answer> {
    let (owner, name) = repo.owner_and_name();
    (variables["owner"], variables["name"]) = (owner.into(), name.into());
    gateway::graphql(handle, Asker::Person, repo, query, variables).await
}

fn first_fault(answer: &Answer) -> Option<String> {
    answer.faults.first().map(|fault| one_line(&fault.message, 500))
}

/// The `repository` of a query that takes `$owner` and `$name`.
pub async fn repository<T: DeserializeOwned>(handle: &Handle, repo: &Repo, query: &str, variables: Value) -> Result<T> {
    let answer = ask(handle, repo, query, variables).await?;
    let repository = answer.data.get("repository").unwrap_or(&Value::Null);
    T::deserialize(repository).map_err(|cause| {
        let cause = first_fault(&answer).unwrap_or_else(|| cause.to_string());
        let hint = "Check that it exists, and that `gh auth status` shows a login which may read it.";
        Error::new(ErrorKind::Unavailable, format!("{repo} could not be read: {cause}"), hint)
    })
}

/// As much of a list as could be read.
pub struct Part<T> {
    pub items: Vec<T>,
    /// Why there is more to it.
    pub gap: Option<Warning>,
}

impl<T> Part<T> {
    pub fn map<U>(self, change: impl FnOnce(Vec<T>) -> Vec<U>) -> Part<U> {
        Part { items: change(self.items), gap: self.gap }
    }
}

pub async fn list<T: DeserializeOwned>(
    handle: &Handle,
    subject: &Subject,
    list: &List,
    mut variables: Value,
) -> Part<T> {
    const ELSEWHERE: &str = "The pull request's page on GitHub has them.";
    let (mut items, mut trouble, mut has_more) = (Vec::new(), None, false);
    variables["number"] = subject.number.into();
    for _ in 0..list.max_pages {
        let answer = match ask(handle, &subject.repo, list.query, variables.clone()).await {
            Ok(answer) => answer,
            Err(error) => {
                trouble = Some((error.message, error.hint));
                break;
            }
        };
        let mut cause = first_fault(&answer);
        // A commit with no checks has no list at all.
        let page = answer.data.pointer(list.pointer).unwrap_or(&Value::Null);
        for node in page["nodes"].as_array().into_iter().flatten() {
            match T::deserialize(node) {
                Ok(item) => items.push(item),
                Err(error) => cause = cause.or(Some(error.to_string())),
            }
        }
        trouble = trouble.or(cause.map(|cause| (cause, ELSEWHERE.to_owned())));
        has_more = page["pageInfo"]["hasNextPage"] == true;
        if !has_more {
            break;
        }
        variables["after"] = page["pageInfo"]["endCursor"].clone();
    }
    let (noun, some) = (list.noun, if items.is_empty() { "The" } else { "Some" });
    let gap = match trouble {
        Some((cause, hint)) => Some(warning(format!("{some} {noun} could not be read: {cause}"), hint)),
        None => has_more.then(|| warning(format!("Only the first {} {noun} were read", items.len()), ELSEWHERE)),
    };
    Part { items, gap }
}

pub enum Failure {
    /// GitHub said no, in these words.
    Refused(String),
    /// No clear answer came, so the change may have been made.
    Unknown(Error),
}

/// Gives the payload of a mutation that calls it `done`.
pub async fn change(handle: &Handle, repo: &Repo, mutation: &str, input: Value) -> std::result::Result<Value, Failure> {
    let asked = gateway::graphql(handle, Asker::Person, repo, mutation, json!({"input": input})).await;
    let answer = asked.map_err(Failure::Unknown)?;
    let (done, cause) = (answer.data.get("done").filter(|done| !done.is_null()), first_fault(&answer));
    match (done, cause) {
        (Some(done), None) => Ok(done.clone()),
        // A fault with no type is GitHub's own, such as a timeout.
        (_, Some(cause)) if answer.faults[0].kind.is_some() => Err(Failure::Refused(cause)),
        (_, cause) => {
            let cause = cause.unwrap_or_else(|| "GitHub's answer was empty".to_owned());
            Err(Failure::Unknown(Error::new(ErrorKind::Unavailable, cause, "Try again.")))
        }
    }
}

/// Whoever runs a check chooses its link, which could be `javascript:`.
pub fn web_link(url: String) -> Option<String> {
    let is_web = |url: &reqwest::Url| matches!(url.scheme(), "http" | "https");
    reqwest::Url::parse(&url).ok().filter(is_web).map(String::from)
}
