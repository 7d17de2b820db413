//! Which cards the hub may know of, and in what form. Reports and calls both go through here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::Mutex;

use crate::api::backend::Setup;
use crate::api::wire;
use crate::api::wire::link::Checkout;
use crate::api::wire::team::SharedCard;
use crate::board::team::{PlainNames, Sharing, repository_of};
use crate::board::{Card, CardId, Refusal, Settings, State};
use crate::config::Membership;
use crate::engine::{Engine, Handle, aside};
use crate::error::Result;
use crate::host::git;

const MAX_CHECKOUTS: usize = 1000;

pub struct Scope {
    pub handle: Handle,
    pub sharing: Sharing,
    source: String,
    exclude: Vec<PathBuf>,
    /// By project, for as long as the link lasts.
    places: Mutex<HashMap<String, Place>>,
}

/// A card that may be shared, as the board has it now.
pub struct Candidate {
    pub card: Arc<Card>,
    plain: PlainNames,
}

impl Candidate {
    pub fn of(id: &CardId, state: &State) -> Option<Self> {
        state.card(id).map(|card| Self { card: card.clone(), plain: PlainNames::of(card, state) })
    }
}

#[derive(Clone)]
struct Place {
    root: PathBuf,
    repository: String,
}

impl Scope {
    pub fn new(handle: &Handle, source: &str, membership: &Membership) -> Self {
        let (sharing, exclude) = (membership.sharing.clone(), membership.exclude.clone());
        Self { handle: handle.clone(), sharing, source: source.to_owned(), exclude, places: Mutex::default() }
    }

    pub async fn share(&self, Candidate { card, plain }: &Candidate, settings: &Settings) -> Option<SharedCard> {
        let links = &card.links;
        let is_hidden = |project: &String| settings.projects.get(project).is_some_and(|look| look.hidden);
        if card.machine != self.source || links.project.iter().chain(&links.combined_folders).any(is_hidden) {
            return None;
        }
        let mut folders: Vec<_> = card.folders().map(PathBuf::from).collect();
        let place = match &links.project {
            // Its paths are those of another machine.
            Some(project) if card.facts.mounted => {
                let of_pull_request = links.pull_requests.first().and_then(|pr| pr.place());
                let repository = of_pull_request.map(|repo| format!("{}/{}", repo.host(), repo.name()));
                Some(Place { root: project.into(), repository: repository.unwrap_or_else(|| project.clone()) })
            }
            Some(project) => Some(self.place(project).await),
            None => None,
        };
        // A worktree can lie outside its repository, and its card may not have been placed yet.
        folders.extend(place.as_ref().map(|place| place.root.clone()));
        if folders.iter().any(|folder| self.excludes(folder)) || (folders.is_empty() && !self.exclude.is_empty()) {
            return None;
        }
        let (card, plain) = (wire::Card::new(card, settings), plain.clone());
        Some(SharedCard { card, plain, repository: place.map(|place| place.repository) }.narrowed(&self.sharing))
    }

    /// By its whole id. One that is left out does not exist.
    pub async fn find(&self, id: &CardId) -> Result<(Arc<Card>, SharedCard)> {
        let wanted = id.clone();
        let look =
            move |engine: &Engine| Some((Candidate::of(&wanted, &engine.state)?, engine.state.settings().clone()));
        let missing = || Refusal::NoSuchCard(id.to_string());
        let (candidate, settings) = self.handle.read(look).await?.ok_or_else(missing)?;
        let shared = self.share(&candidate, &settings).await.ok_or_else(missing)?;
        Ok((candidate.card, shared))
    }

    /// Most recently used first.
    pub async fn checkouts(&self) -> Result<Vec<Checkout>> {
        let projects = if self.sharing.control { self.handle.projects().await? } else { Vec::new() };
        let mut checkouts = Vec::new();
        for project in projects.into_iter().filter(|it| it.exists && !it.settings.hidden).take(MAX_CHECKOUTS) {
            let Place { root, repository } = self.place(&project.path).await;
            if !self.excludes(&root) && !self.excludes(Path::new(&project.path)) {
                checkouts.push(Checkout { repository, path: project.path });
            }
        }
        Ok(checkouts)
    }

    pub async fn repository_of(&self, project: &str) -> String {
        self.place(project).await.repository
    }

    fn excludes(&self, folder: &Path) -> bool {
        self.exclude.iter().any(|excluded| folder.starts_with(excluded))
    }

    async fn place(&self, project: &str) -> Place {
        if let Some(known) = self.places.lock().await.get(project) {
            return known.clone();
        }
        let folder = PathBuf::from(project);
        let found = aside(move || Ok(git::Repository::named(&folder))).await.ok().flatten();
        let remotes = match &found {
            Some(repository) => repository.remotes().await.unwrap_or_default(),
            None => git::Remotes::default(),
        };
        let remote = remotes.names_by_preference().into_iter().next();
        let repository = remote.and_then(|name| remotes.addresses(name, false).last()).map(repository_of);
        let root = found.map_or_else(|| project.into(), |repository| repository.root);
        let place = Place { repository: repository.unwrap_or_else(|| root.display().to_string()), root };
        self.places.lock().await.insert(project.to_owned(), place.clone());
        place
    }
}
