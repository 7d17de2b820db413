//! A card's changes, and keeping their size on the card up to date.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use crate::api::wire::worktrees::{Changes, ChangesQuery, Hunks};
use crate::board::{self, Card, CardAction, CardId, Column, DiffSize, Step, Time};
use crate::engine::{Engine, Handle};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{Budget, Checkout, Comparison, WORKTREES_FOLDER};

const MAX_FILES: usize = 5000;
const MAX_CONTEXT: u32 = 1_000_000;
/// Between two rounds of measuring. A burst of edits is then one measurement.
const PAUSE: Duration = Duration::from_secs(1);
/// After a measurement it rests this many times as long, so a large repository cannot keep a core busy.
const REST: u32 = 9;

pub async fn read(handle: &Handle, card: String, query: ChangesQuery) -> Result<Changes> {
    let card = handle.permit(card, CardAction::ShowChanges).await?;
    let (mut changes, comparison) = compare(handle, &card).await?;
    if is_measured(&card) {
        tell_size(handle, &card, Some(changes.size)).await;
    }
    let wanted = |path: &str| query.file.as_deref().is_none_or(|file| file == path);
    changes.files.retain(|file| wanted(&file.path));
    changes.files.truncate(MAX_FILES);
    if query.file.is_some() && changes.files.is_empty() {
        let hint = "Give its path from the top of the checkout. `andon diff CARD --stat` lists them.";
        return Err(Error::new(ErrorKind::NotFound, "That file is not among the card's changes", hint));
    }
    let budget = match query.hunks {
        Some(Hunks::None) => return Ok(changes),
        Some(Hunks::All) => Budget::FULL,
        None if query.file.is_some() => Budget::FULL,
        None | Some(Hunks::Small) => Budget::GLANCE,
    };
    changes.files = comparison.read(wanted, MAX_FILES, budget, query.context.unwrap_or(3).min(MAX_CONTEXT)).await?;
    Ok(changes)
}

/// Gives every file, without its hunks.
async fn compare(handle: &Handle, card: &Arc<Card>) -> Result<(Changes, Comparison)> {
    let (dir, links) = (Path::new(card.dir().unwrap_or_default()), &card.links);
    // A worktree that has lost its `.git` must not pass for the checkout around it.
    let here = if links.worktree.is_some() { Checkout::at(dir) } else { Checkout::around(dir) };
    let here = here.filter(|checkout| !dir.starts_with(checkout.top.join(WORKTREES_FOLDER)));
    let (checkout, branch, tip) = match here {
        Some(checkout) => (checkout.clone(), checkout.branch().await?, None),
        None => kept_branch(card).await?.ok_or_else(|| {
            let fault = if dir.exists() { "is not a git checkout" } else { "no longer exists" };
            let message = format!("{} {fault}, so there are no changes to show", dir.display());
            Error::new(ErrorKind::Conflict, message, "Its conversation shows the edits that Claude made.")
        })?,
    };
    let card = card.clone();
    let began_at = handle.read(move |engine| engine.state.began_at(&card)).await?;
    let base = checkout.base(branch.as_deref(), links.base.as_deref(), began_at).await?;
    let dir = tip.is_none().then(|| checkout.top.display().to_string());
    let comparison = Comparison::open(checkout, base.commit.clone(), tip).await?;
    let files = comparison.files();
    let versions: Vec<_> = files.iter().map(|file| (&file.path, &file.version)).collect();
    let version = format!("{:016x}", xxh3_64(format!("{dir:?} {branch:?} {base:?} {versions:?}").as_bytes()));
    Ok((Changes { dir, branch, base, size: files.iter().collect(), files, version }, comparison))
}

/// For a card whose worktree is gone: its project, its branch and that branch's tip.
async fn kept_branch(card: &Card) -> Result<Option<(Checkout, Option<String>, Option<String>)>> {
    let project = card.links.project.as_ref().and_then(|project| Checkout::at(Path::new(project)));
    let Some((project, branch)) = project.zip(card.links.branch.clone()) else { return Ok(None) };
    let tip = project.commit(&format!("refs/heads/{branch}")).await?;
    Ok(tip.map(|tip| (project, Some(branch), Some(tip))))
}

/// A main checkout is shared, so its changes count as a card's only while that card runs there.
fn is_measured(card: &Card) -> bool {
    let has_begun = card.links.launch.is_none() && card.facts.turn_started_at.is_some();
    card.status.column != Column::Archive && (card.links.worktree.is_some() || (card.facts.live && has_begun))
}

async fn tell_size(handle: &Handle, card: &Card, size: Option<DiffSize>) {
    let size = size.filter(|size| size.files > 0);
    if card.diff != size {
        _ = handle.step(&card.id, Step::Measured(size), None).await;
    }
}

/// A card is measured again when this differs, and git does not run at all on an idle board.
type Cue = (bool, Time, Option<String>, Option<String>);

fn cue(card: &Card) -> Cue {
    (is_measured(card), card.facts.updated_at, card.links.worktree.clone(), card.links.branch.clone())
}

fn candidates(engine: &Engine) -> Vec<Arc<Card>> {
    let may_show = |card: &Card| board::permit(card, engine.state.settings(), CardAction::ShowChanges).is_ok();
    let cards = engine.state.cards().filter(|card| card.diff.is_some() || (is_measured(card) && may_show(card)));
    cards.filter(|card| engine.state.has_read(&card.machine)).cloned().collect()
}

/// Keeps the size of each card's changes up to date for as long as the server runs.
pub async fn attend(handle: Handle) {
    let (mut changes, mut measured) = (handle.changes.subscribe(), HashMap::<CardId, Cue>::new());
    loop {
        tokio::time::sleep(PAUSE).await;
        changes = changes.resubscribe();
        let look = |engine: &Engine| (candidates(engine), engine.state.has_read(crate::config::LOCAL));
        let Ok((mut cards, has_read)) = handle.read(look).await else { return };
        measured.retain(|id, _| cards.iter().any(|card| card.id == *id));
        cards.retain(|card| measured.insert(card.id.clone(), cue(card)) != Some(cue(card)));
        cards.sort_by_key(|card| std::cmp::Reverse(card.facts.updated_at));
        for card in cards {
            let started = Instant::now();
            let Ok(card) = handle.find(card.id.to_string()).await else { continue };
            let size = if is_measured(&card) { compare(&handle, &card).await.ok() } else { None };
            tell_size(&handle, &card, size.map(|(changes, _)| changes.size)).await;
            tokio::time::sleep((started.elapsed() * REST).min(Duration::from_secs(30))).await;
        }
        if has_read {
            _ = changes.recv().await;
        }
    }
}
