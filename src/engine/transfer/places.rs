//! What the folders that a file names are on this machine, and where on GitHub their work goes.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::api::wire::transfer::SavedProject;
use crate::board::PullRequest;
use crate::board::github::Repo;
use crate::board::transfer::{Maker, SavedCard};
use crate::config::{LOCAL, project_path};
use crate::engine::backend::read_files;
use crate::engine::worktrees;
use crate::error::{Error, Result};
use crate::host::git::{Remotes, Repository};
use crate::host::github::Address;

pub struct Places {
    maker: Maker,
    /// By the path as it is written.
    folders: HashMap<String, Folder>,
    /// By project, for those with a pull request or an issue that is known only by its number.
    repos: HashMap<String, Repo>,
}

#[derive(Clone)]
pub struct Folder {
    pub path: String,
    /// The repository that it is in, or else the folder itself.
    pub project: String,
    pub exists: bool,
}

impl Places {
    pub async fn find(maker: Maker, cards: &[SavedCard], projects: &[SavedProject]) -> Result<Self> {
        let mut written: BTreeSet<&String> = projects.iter().map(|project| &project.path).collect();
        let mut unplaced: BTreeSet<&String> = BTreeSet::new();
        for card in cards.iter().filter(|card| card.machine == LOCAL) {
            written.extend(card.links.project.iter().chain(&card.links.worktree));
            unplaced.extend(card.links.project.as_ref().filter(|_| lacks_address(card)));
        }
        let mut places = Self { maker, folders: HashMap::new(), repos: HashMap::new() };
        for path in written {
            let own = path.clone();
            let folder = read_files(move || look(&own, maker)).await;
            let folder = folder.map_err(|error| Error { message: format!("{path} does not answer"), ..error })?;
            places.folders.insert(path.clone(), folder);
        }
        for path in unplaced {
            let project = places.folder(path).project;
            let repo = repo_of(Path::new(&project)).await;
            places.repos.extend(repo.map(|repo| (project, repo)));
        }
        Ok(places)
    }

    pub fn folder(&self, written: &str) -> Folder {
        self.folders.get(written).cloned().unwrap_or_else(|| Folder::missing(written))
    }

    pub fn settle(&self, card: &mut SavedCard, losses: &mut Vec<String>) {
        let links = &mut card.links;
        if let Some(Folder { path, project, exists }) = links.project.as_deref().map(|path| self.folder(path)) {
            links.start_dir = links.start_dir.take().or(Some(path).filter(|path| *path != project));
            links.project = Some(project);
            if !exists && links.sessions.is_empty() && card.choices.task.is_some() {
                losses
                    .push("Its project's folder is not here. `andon edit CARD --project DIR` gives it another.".into());
            }
        }
        // andon clears a link only when git no longer lists it, and may never ask git about this repository.
        let worktree = links.worktree.as_deref().map(|path| self.folder(path));
        links.worktree = worktree.filter(|found| found.exists || self.maker == Maker::Andon).map(|found| found.path);
        if lacks_address(card) {
            self.complete_addresses(card, losses);
        }
    }

    fn complete_addresses(&self, card: &mut SavedCard, losses: &mut Vec<String>) {
        let links = &mut card.links;
        let mut addresses = links.pull_requests.iter().map(|pr| &pr.url).chain(links.issue.iter().map(|it| &it.url));
        let named = addresses.find_map(|url| Repo::of_page(url));
        let of_project = links.project.as_ref().and_then(|project| self.repos.get(project)).cloned();
        // A dismissal hides nothing of another repository, so it holds in both.
        let dismissed = card.choices.dismissed.extract_if(.., |pr| pr.url.is_empty()).collect::<Vec<_>>();
        for repo in named.iter().chain(&of_project) {
            card.choices.dismissed.extend(dismissed.iter().map(|pr| PullRequest::of(repo, pr.number)));
        }
        let Some(repo) = of_project.or(named) else {
            let unplaced = links.pull_requests.extract_if(.., |pr| pr.url.is_empty()).chain(dismissed);
            let loss = "A pull request has only a number, and the project has no remote that says of which repository.";
            return losses.extend((unplaced.count() > 0).then(|| loss.to_owned()));
        };
        for pr in links.pull_requests.iter_mut().filter(|pr| pr.url.is_empty()) {
            pr.url = PullRequest::of(&repo, pr.number).url;
        }
        if let Some(issue) = links.issue.as_mut().filter(|issue| issue.url.is_empty()) {
            issue.url = format!("https://{}/{}/issues/{}", repo.host(), repo.name(), issue.number);
            repo.name().clone_into(&mut issue.repo);
        }
    }
}

impl Folder {
    fn missing(written: &str) -> Self {
        Self { path: written.to_owned(), project: written.to_owned(), exists: false }
    }
}

fn lacks_address(card: &SavedCard) -> bool {
    card.links.pull_requests.iter().chain(&card.choices.dismissed).any(|pr| pr.url.is_empty())
        || card.links.issue.as_ref().is_some_and(|issue| issue.url.is_empty())
}

fn look(written: &str, maker: Maker) -> Folder {
    let path = as_seen_from_wsl(written).unwrap_or_else(|| written.to_owned());
    if !path.trim_start().starts_with(['/', '~']) {
        return Folder::missing(written);
    }
    let dir = project_path(&path, Path::new("/"));
    let (path, exists) = (dir.display().to_string(), dir.is_dir());
    // andon's own cards name their repository already.
    let project = if exists && maker == Maker::KanbanCode { worktrees::project_of(&dir).0 } else { path.clone() };
    Folder { path, project, exists }
}

/// `C:\code` is `/mnt/c/code`, and `\\wsl$\Ubuntu\home` is `/home`.
fn as_seen_from_wsl(windows: &str) -> Option<String> {
    let path = windows.trim().trim_start_matches(r"\\?\").replace('\\', "/");
    if let Some(rest) = ["//wsl$/", "//wsl.localhost/"].iter().find_map(|share| path.strip_prefix(share)) {
        return Some(format!("/{}", rest.split_once('/')?.1));
    }
    let (drive, rest) = path.split_once(":/")?;
    (drive.len() == 1).then(|| format!("/mnt/{}/{rest}", drive.to_ascii_lowercase()))
}

/// Without gh, which may not be set up yet.
async fn repo_of(project: &Path) -> Option<Repo> {
    let address = base_address(&Repository::named(project)?.remotes().await.ok()?)?;
    match address.is_ssh && address.repo.host() != "github.com" {
        true => Some(address.unaliased().await.unwrap_or_else(|| address.repo.clone())),
        false => Some(address.repo),
    }
}

fn base_address(remotes: &Remotes) -> Option<Address> {
    remotes.names_by_preference().into_iter().find_map(|name| remotes.addresses(name, false).find_map(Address::parse))
}
