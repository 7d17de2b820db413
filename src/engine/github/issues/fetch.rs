//! Asks one repository for its issues. One query does, unless there are many.

use super::plan::Errand;
use crate::api::wire::Warning;
use crate::board::github::{IssueListing, Repo};
use crate::config::LOCAL;
use crate::engine::Handle;
use crate::engine::github::gateway::{self, Asker};
use crate::host::github::issues::{PAGE_SIZE, Question};

const MAX_PAGES: usize = 4;

pub enum Outcome {
    /// As much as could be had, and why that is not all.
    Listed(Box<IssueListing>, Option<Warning>),
    /// A search does not follow a repository to its new name, and must be made again.
    Renamed(Repo),
}

pub async fn fetch(handle: &Handle, asker: Asker, repo: &Repo, errand: &Errand) -> Outcome {
    let mut listing = Box::new(IssueListing {
        machine: LOCAL.to_owned(),
        repo: repo.clone(),
        wish: errand.wish.clone(),
        viewer: String::new(),
        found: Vec::new(),
        is_complete: false,
        read: Vec::new(),
        gone: Vec::new(),
    });
    let search = errand.wish.as_ref().map(|wish| wish.search.within(repo));
    let (mut waiting, mut cursor, mut problem) = (errand.numbers.clone(), None, None);
    let (mut pages, mut searches) = (0, search.is_some());
    while searches || !waiting.is_empty() {
        // Later pages of the search may well bring the rest.
        let count = if searches && pages > 0 { 0 } else { waiting.len().min(PAGE_SIZE) };
        let numbers: Vec<u64> = waiting.drain(..count).collect();
        let search = search.as_deref().filter(|_| searches).map(|search| (search, cursor.as_deref()));
        let question = Question { repo, search, numbers: &numbers };
        let (query, variables) = question.request();
        let page = match gateway::graphql(handle, asker, repo, &query, variables).await {
            Ok(answer) => question.page(&answer),
            Err(error) => return Outcome::Listed(listing, Some(error.into())),
        };
        problem = problem.or(page.fault.as_deref().map(|fault| unreadable(repo, fault)));
        match page.repo {
            None => break,
            Some(now) if now != *repo => return Outcome::Renamed(now),
            Some(_) => {}
        }
        waiting.retain(|number| page.found.iter().all(|seen| seen.issue.number != *number));
        listing.viewer = page.viewer;
        listing.found.extend(page.found);
        listing.read.extend(page.read);
        listing.gone.extend(page.gone);
        if searches {
            (pages, cursor) = (pages + 1, page.next);
            searches = cursor.is_some() && pages < MAX_PAGES;
            listing.is_complete = cursor.is_none() && problem.is_none() && listing.found.len() >= page.total;
            problem = problem.or((cursor.is_some() && !searches).then(|| too_many(repo, page.total)));
        }
    }
    Outcome::Listed(listing, problem)
}

fn unreadable(repo: &Repo, fault: &str) -> Warning {
    Warning {
        message: format!("The issues of {repo} could not all be read: {fault}"),
        hint:
            "Backlog keeps what it has. Check the project's issue_search, and that gh's login can see the repository."
                .to_owned(),
    }
}

fn too_many(repo: &Repo, total: usize) -> Warning {
    Warning {
        message: format!(
            "The search finds {total} issues in {repo}, and only the first {} are taken",
            MAX_PAGES * PAGE_SIZE
        ),
        hint: "Narrow the project's issue_search, such as with a label.".to_owned(),
    }
}
