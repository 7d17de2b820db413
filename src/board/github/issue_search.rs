//! A project's `issue_search`. GitHub runs it, on an index that lags; what can be checked on the issue itself is checked
//! here, before its absence from the results is believed.

use std::str::FromStr;

use super::{Repo, SeenIssue};

pub const DEFAULT_ISSUE_SEARCH: &str = "assignee:@me is:open";

#[derive(Debug, Clone, PartialEq)]
pub struct IssueSearch {
    text: String,
    terms: Vec<Term>,
}

#[derive(Debug, Clone, PartialEq)]
struct Term {
    is_negated: bool,
    /// In lower case, as the value is. Empty for a plain word.
    qualifier: String,
    value: String,
}

impl IssueSearch {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Closed issues would use up the pages, and without an order those could overlap or leave gaps.
    pub fn within(&self, repo: &Repo) -> String {
        let order = if self.terms.iter().any(|term| term.qualifier == "sort") { "" } else { " sort:created-desc" };
        let says_open = |term: &Term| matches!(&*term.qualifier, "is" | "state") && term.value == "open";
        let state = if self.terms.iter().any(says_open) { "" } else { " is:open" };
        format!("repo:{} is:issue {}{state}{order}", repo.name(), self.text)
    }

    /// Whether an open issue matches. `None` if only GitHub can tell.
    pub(super) fn matches(&self, seen: &SeenIssue, viewer: &str) -> Option<bool> {
        let is_operator = |term: &Term| term.qualifier.is_empty() && matches!(&*term.value, "or" | "not");
        if self.terms.iter().any(is_operator) || self.text.contains('(') {
            return None;
        }
        let verdicts: Vec<_> = self.terms.iter().map(|term| term.holds(seen, viewer)).collect();
        if verdicts.contains(&Some(false)) { Some(false) } else { verdicts.iter().all(Option::is_some).then_some(true) }
    }
}

impl Term {
    fn new(word: &str) -> Self {
        let bare = word.strip_prefix('-').unwrap_or(word);
        let (qualifier, value) = bare.split_once(':').filter(|_| !bare.starts_with('"')).unwrap_or(("", bare));
        let (qualifier, value) = (qualifier.to_lowercase(), value.replace('"', "").to_lowercase());
        Self { is_negated: bare.len() < word.len(), qualifier, value }
    }

    fn holds(&self, seen: &SeenIssue, viewer: &str) -> Option<bool> {
        let has = |all: &[String], name: &str| all.iter().any(|one| one.to_lowercase() == name);
        let is_login = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let labels = Some(&seen.issue.labels).filter(|_| seen.has_all_labels);
        let holds = match (&*self.qualifier, &*self.value) {
            ("sort", _) | ("is" | "state", "open") | ("is" | "type", "issue") => true,
            ("no", "assignee") => seen.assignees.is_empty(),
            ("no", "label") => labels?.is_empty(),
            ("assignee", "@me") if !viewer.is_empty() => has(&seen.assignees, &viewer.to_lowercase()),
            ("assignee", login) if is_login(login) => has(&seen.assignees, login),
            ("label", names) => has(labels?, names) || names.split(',').any(|name| has(&seen.issue.labels, name)),
            _ => return None,
        };
        Some(holds != self.is_negated)
    }
}

impl Default for IssueSearch {
    fn default() -> Self {
        DEFAULT_ISSUE_SEARCH.parse().expect("the default search is valid")
    }
}

impl FromStr for IssueSearch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // As a phone or a word processor types them.
        let text = text.trim().replace(['“', '”'], "\"").replace(char::is_whitespace, " ");
        if text.matches('"').count() % 2 == 1 {
            return Err("issue_search has a quote that is never closed".to_owned());
        }
        let mut is_quoted = false;
        let words = text.split(|c: char| {
            is_quoted ^= c == '"';
            c == ' ' && !is_quoted
        });
        let terms: Vec<Term> = words.filter(|word| !word.is_empty()).map(Term::new).collect();
        for Term { qualifier, value, .. } in terms.iter().filter(|term| !term.is_negated) {
            let why = match (&**qualifier, &**value) {
                ("repo" | "org" | "user", _) => "it always searches the project's own repository",
                ("is" | "type", "pr" | "pull-request") => "it finds only issues",
                ("is" | "state", "closed") => "only open issues come to Backlog",
                _ => continue,
            };
            return Err(format!("issue_search has {qualifier}:{value}, but {why}"));
        }
        Ok(Self { text, terms })
    }
}
