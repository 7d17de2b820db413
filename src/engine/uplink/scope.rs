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
use crate::board::{Card, CardId, Refusal, Settings};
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

    pub async fn share(&self, card: &Card, settings: &Settings) -> Option<SharedCard> {
        if card.machine != self.source || settings.look_of(card).is_some_and(|look| look.hidden) {
            return None;
        }
        let (links, mut folders) = (&card.links, Vec::new());
        folders.extend(
            links.project.iter().chain(&links.start_dir).map(String::as_str).chain(card.dir()).map(PathBuf::from),
        );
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
        let (card, plain) = (wire::Card::new(card, settings), PlainNames::of(card));
        Some(SharedCard { card, plain, repository: place.map(|place| place.repository) }.narrowed(&self.sharing))
    }

    /// By its whole id. One that is left out does not exist.
    pub async fn find(&self, id: &CardId) -> Result<(Arc<Card>, SharedCard)> {
        let wanted = id.clone();
        let look = move |engine: &Engine| Some((engine.state.card(&wanted)?.clone(), engine.state.settings().clone()));
        let missing = || Refusal::NoSuchCard(id.to_string());
        let (card, settings) = self.handle.read(look).await?.ok_or_else(missing)?;
        let shared = self.share(&card, &settings).await.ok_or_else(missing)?;
        Ok((card, shared))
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
        // A fork's clone belongs with the repository that it was forked from.
        let remote = remotes.names().min_by_key(|name| (*name != "upstream", *name != "origin"));
        let repository = remote.and_then(|name| remotes.addresses(name, false).last()).map(repository_of);
        let root = found.map_or_else(|| project.into(), |repository| repository.root);
        let place = Place { repository: repository.unwrap_or_else(|| root.display().to_string()), root };
        self.places.lock().await.insert(project.to_owned(), place.clone());
        place
    }
}
