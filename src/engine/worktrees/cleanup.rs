//! Removes a card's worktree and closes its terminals, unless work could be lost. Its branch always stays.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, stream};

use super::obstacles::{self, Findings};
use super::users::{self, Pane, panes_of};
use super::{announce, file_error};
use crate::api::wire::worktrees::{Cleanup, CleanupChoice, CleanupReport, Names, Obstacle, ObstacleKind as Kind};
use crate::board::{self, Card, CardAction, Column, Operation, Request, Step};
use crate::engine::drive::tmux_error;
use crate::engine::github::landed_commits;
use crate::engine::{Engine, Handle};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{Checkout, Registered, Repository};
use crate::host::tmux;

const PREVIEWS_AT_ONCE: usize = 4;

struct Assessment {
    cleanup: Cleanup,
    worktree: Option<(Repository, Registered)>,
    copies: Vec<PathBuf>,
}

pub async fn preview(handle: &Handle, card: String) -> Result<Cleanup> {
    let card = handle.permit(card, CardAction::Cleanup).await?;
    Ok(assess(handle, &card, &[]).await?.cleanup)
}

pub async fn one(handle: &Handle, card: String, request: Request) -> Result<Cleanup> {
    let found = handle.find(card.clone()).await?;
    if handle.has_done(&found.id, &request).await? {
        return Ok(Cleanup { removed: true, ..blank(&found) });
    }
    let cleanup = carry_out(handle, card, request).await?;
    if cleanup.removed {
        return Ok(cleanup);
    }
    let causes: Vec<String> = cleanup.obstacles.iter().map(|obstacle| format!("\n  {obstacle}")).collect();
    let hints: Vec<&str> = cleanup.obstacles.iter().map(|obstacle| obstacle.hint.as_str()).collect();
    let message = format!("“{}” was not cleaned up, since work could be lost:{}", cleanup.title, causes.concat());
    Err(Error::new(ErrorKind::Conflict, message, hints.join(" ")))
}

pub async fn preview_finished(handle: &Handle) -> Result<CleanupReport> {
    let look = |card: Arc<Card>| {
        let handle = handle.clone();
        async move { preview(&handle, card.id.to_string()).await.unwrap_or_else(|error| failed(&card, error)) }
    };
    let cards = stream::iter(handle.read(finished).await?).map(look).buffered(PREVIEWS_AT_ONCE).boxed().collect().await;
    Ok(report(cards))
}

pub async fn all_finished(handle: &Handle, choice: CleanupChoice, request: Request) -> Result<CleanupReport> {
    let mut cards = Vec::new();
    for card in handle.read(finished).await? {
        let is_chosen = choice.cards.as_ref().is_none_or(|chosen| chosen.contains(&card.id));
        // The cards before it took time, in which it may have been taken up again or have lost a shared worktree.
        let is_due =
            |now: Arc<Card>| is_finished(&now) && (now.links.worktree.is_some() || now.links.has_had_terminals);
        if is_chosen && handle.find(card.id.to_string()).await.is_ok_and(is_due) {
            let request = Request { id: format!("{} {}", request.id, card.id), ..request.clone() };
            cards.push(carry_out(handle, card.id.to_string(), request).await.unwrap_or_else(|it| failed(&card, it)));
        }
    }
    Ok(report(cards))
}

pub fn is_finished(card: &Card) -> bool {
    matches!(card.status.column, Column::Done | Column::Archive)
}

fn finished(engine: &Engine) -> Vec<Arc<Card>> {
    let applies = |card: &Card| {
        let (allowed, unavailable) = board::controls(card, engine.state.settings());
        allowed.into_iter().chain(unavailable.iter().map(|it| it.action)).any(|action| action == CardAction::Cleanup)
    };
    let cards = engine.state.cards().filter(|card| is_finished(card) && !card.facts.mounted && applies(card));
    let mut cards: Vec<_> = cards.cloned().collect();
    cards.sort_by_key(|card| card.facts.updated_at);
    cards
}

fn report(mut cards: Vec<Cleanup>) -> CleanupReport {
    cards.retain(|card| card.worktree.is_some() || !card.terminals.is_empty() || !card.obstacles.is_empty());
    let mut counted = HashSet::new();
    let freeing = cards.iter().filter(|card| card.obstacles.is_empty() && counted.insert(card.worktree.clone()));
    CleanupReport { bytes: freeing.map(|card| card.bytes).sum(), cards }
}

fn blank(card: &Card) -> Cleanup {
    Cleanup {
        card_id: card.id.clone(),
        title: card.title().to_owned(),
        worktree: card.links.worktree.clone(),
        branch: card.links.branch.clone(),
        terminals: Vec::new(),
        bytes: 0,
        ignored: Names::default(),
        obstacles: Vec::new(),
        removed: false,
    }
}

fn failed(card: &Card, Error { message, hint, .. }: Error) -> Cleanup {
    Cleanup { obstacles: vec![Obstacle { kind: Kind::Failed, message, hint, names: Names::default() }], ..blank(card) }
}

async fn carry_out(handle: &Handle, card: String, request: Request) -> Result<Cleanup> {
    let work = move |handle: Handle, card: Arc<Card>| async move {
        let panes = panes_of(&card).await?;
        let mut assessment = assess(&handle, &card, &[]).await?;
        let terminals = assessment.cleanup.terminals.clone();
        if assessment.cleanup.obstacles.is_empty() && !terminals.is_empty() {
            for name in &terminals {
                tmux::Server::default().kill_session(name).await.map_err(tmux_error)?;
            }
            // That took time, and a shell may write as it ends.
            assessment = assess(&handle, &card, &panes).await?;
        }
        let Assessment { cleanup, worktree, copies } = assessment;
        if !cleanup.obstacles.is_empty() {
            return Ok(cleanup);
        }
        if let Some((repository, listed)) = &worktree {
            for copy in copies.iter().map(|copy| listed.path.join(copy)) {
                std::fs::remove_file(&copy).map_err(|cause| file_error("remove", &copy, cause))?;
            }
            repository.remove_worktree(listed).await?;
        }
        // A card that stood only for the worktree may be gone already.
        match handle.step(&card.id, Step::CleanedUp, Some(request)).await {
            Err(error) if error.kind != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        if let Some(repository) = card.links.project.as_ref().and_then(|root| Repository::named(Path::new(root))) {
            announce(&handle, &repository, &repository.root).await?;
        }
        Ok(Cleanup { removed: true, terminals, ..cleanup })
    };
    handle.operate(card, (CardAction::Cleanup, Operation::CleaningUp), work).await
}

async fn assess(handle: &Handle, card: &Card, closed: &[Pane]) -> Result<Assessment> {
    let path = card.links.worktree.as_ref().map(PathBuf::from).filter(|path| path.exists());
    let (mut found, mut worktree) = (Findings::default(), None);
    if let Some(path) = &path {
        let (repository, listed, checkout) = identify(card, path).await?;
        let project = handle.config().await?.project(&repository.root);
        let landed = landed_commits(handle, card, &checkout).await?;
        found = obstacles::find(&checkout, &listed, &project, card.links.base.as_deref(), &landed).await?;
        worktree = Some((repository, listed));
    }
    let panes = panes_of(card).await?;
    users::check(handle, card, path.as_deref(), (&panes, closed), &mut found).await?;
    let mut terminals: Vec<String> = panes.into_iter().map(|pane| pane.session).collect();
    terminals.dedup();
    let Findings { bytes, ignored, copies, obstacles } = found;
    let worktree_name = path.map(|path| path.display().to_string());
    let cleanup = Cleanup { worktree: worktree_name, terminals, bytes, ignored, obstacles, ..blank(card) };
    Ok(Assessment { cleanup, worktree, copies })
}

/// Only what git lists as a linked worktree is ever removed.
async fn identify(card: &Card, path: &Path) -> Result<(Repository, Registered, Checkout)> {
    let unknown = || {
        let message = format!("git does not list {} as a worktree", path.display());
        Error::new(ErrorKind::Conflict, message, "Look at what it holds, and delete it yourself.")
    };
    let repository = card.links.project.as_ref().and_then(|root| Repository::named(Path::new(root)));
    let (repository, checkout) = repository.zip(Checkout::at(path)).ok_or_else(unknown)?;
    let listed = repository.registered().await?.into_iter().skip(1).find(|listed| listed.path == checkout.top);
    Ok((repository, listed.ok_or_else(unknown)?, checkout))
}
