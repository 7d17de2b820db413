//! Exporting the whole board, and importing one. The rule is `board::transfer`; this gives it what needs the disk.

mod cards;
mod places;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::value::RawValue;
use tokio::sync::Mutex;

use self::places::Places;
use super::{Engine, Handle, aside, drive, forget, now, refusal};
use crate::api::backend::{Drive, Transfer};
use crate::api::wire::transfer::{self, BoardFile, ImportReport, SavedProject, SavedSettings, item};
use crate::board::transfer::{Account, Import, LeftOut, Maker, SavedCard};
use crate::board::{Action, Request};
use crate::config::{Config, LOCAL};
use crate::error::{ErrorKind, Result};
use crate::store::Store;

const NEEDS_PERSON: &str = "and the import came from inside a Claude Code session";

static TURN: Mutex<()> = Mutex::const_new(());

#[async_trait]
impl Transfer for Handle {
    async fn export_board(&self) -> Result<BoardFile> {
        self.wait_for_local_scan().await?;
        let look = |engine: &Engine| {
            let cards: Vec<_> = engine.state.stored_cards().cloned().collect();
            (cards, engine.state.forgotten().all().to_vec(), engine.config.clone())
        };
        let ((cards, forgotten, config), store) = (self.read(look).await?, store(self).await?);
        let (mut timelines, usual) = (store.timelines().await?, Config::default());
        let mut file = BoardFile {
            exported_at: Some(now()),
            board: Some(store.identity().await?),
            ..BoardFile::new(Maker::Andon)
        };
        file.settings = SavedSettings {
            archive_after: Some(config.archive_after_text).filter(|_| config.archive_after != usual.archive_after),
            retitle: Some(config.retitle).filter(|retitle| *retitle != usual.retitle),
        };
        let (mut file, images) = aside(move || {
            let mut images = BTreeSet::new();
            for card in cards {
                let mut saved = SavedCard::of(&card, timelines.remove(&card.id).unwrap_or_default());
                images.extend(saved.image_lists().flat_map(|list| list.clone()));
                file.cards.push(item(&saved));
            }
            for settings in config.projects {
                file.projects.push(item(&SavedProject { path: settings.path.display().to_string(), settings }));
            }
            file.forgotten = forgotten.iter().map(item).collect();
            Ok((file, images))
        })
        .await?;
        for id in images {
            match self.image(id.clone()).await {
                Ok((_, bytes)) => _ = file.images.insert(id, BASE64_STANDARD.encode(bytes)),
                // That of a task which was started long ago may be gone.
                Err(error) if error.kind == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(file)
    }

    async fn import(&self, file: BoardFile, dry_run: bool, request: Request, is_person: bool) -> Result<ImportReport> {
        let (handle, asking) = (self.clone(), Asking { request, is_person, dry_run });
        // It runs to its end even if the caller goes away.
        let whole = tokio::spawn(async move { import(&handle, file, asking).await });
        whole.await?
    }
}

struct Asking {
    request: Request,
    is_person: bool,
    dry_run: bool,
}

async fn store(handle: &Handle) -> Result<Store> {
    handle.read(|engine| engine.writable_store().cloned()).await?.ok_or_else(refusal::read_only)
}

async fn import(handle: &Handle, mut file: BoardFile, asking: Asking) -> Result<ImportReport> {
    let _turn = TURN.lock().await;
    // Until then, the card that it should join may not be there yet.
    handle.wait_for_local_scan().await?;
    let (maker, dry_run) = (file.made_by, asking.dry_run);
    let is_own = file.board == Some(store(handle).await?.identity().await?);
    let mut left_out = Vec::new();
    let forgotten = read_all(&file.forgotten, "forgotten card", &mut left_out);
    let projects: Vec<SavedProject> = read_all(&file.projects, "project", &mut left_out);
    let raw_cards = std::mem::take(&mut file.cards);
    let (saved, mut left_out) = aside(move || Ok((read_cards(&raw_cards, &mut left_out), left_out))).await?;
    let places = Places::find(maker, &saved, &projects).await?;

    // First, since they decide how cards are judged.
    let wishes = settings::wishes(&file, &projects, &places, &mut left_out);
    let settings = settings::take(handle, maker, wishes, &asking, &mut left_out).await?;

    let (config, is_person) = (handle.config().await?, asking.is_person);
    let gated = config.gates.0.iter().filter_map(|gate| Some(gate.card.clone()?.into())).collect();
    let (cards, images, mut left_out) = aside(move || {
        let images = cards::decode(file.images);
        let cards = cards::prepare(saved, (&config, &places, &images), is_person, &mut left_out);
        Ok((cards, images, left_out))
    })
    .await?;
    let mut import = Import { maker, is_own, cards, forgotten, gated, dry_run };
    if !is_person && !std::mem::take(&mut import.forgotten).is_empty() {
        left_out.push(LeftOut::new("Forgotten cards", format!("Only a person may forget a card, {NEEDS_PERSON}.")));
    }
    let acted = handle.act(Action::Imported { import: Box::new(import), request: asking.request }).await?;
    let Account { cards, forgotten, left_out: refused } = *acted.account;
    left_out.extend(refused);
    if !dry_run {
        store_images(handle, images).await?;
        forget::finish(handle).await?;
    }
    Ok(ImportReport { dry_run, cards, forgotten, settings, left_out })
}

fn read_cards(items: &[Box<RawValue>], left_out: &mut Vec<LeftOut>) -> Vec<SavedCard> {
    let mut cards: Vec<SavedCard> = read_all(items, "card", left_out);
    for card in &mut cards {
        // As a source's name is read in the config.
        let name = card.machine.trim();
        card.machine = if name.eq_ignore_ascii_case(LOCAL) { LOCAL } else { name }.to_owned();
    }
    cards
}

fn read_all<T: serde::de::DeserializeOwned>(
    items: &[Box<RawValue>],
    what: &str,
    left_out: &mut Vec<LeftOut>,
) -> Vec<T> {
    let read = |(index, raw): (usize, &str)| {
        let refuse = |cause: String| {
            let id = serde_json::from_str::<serde_json::Value>(raw).ok();
            let id = id.as_ref().and_then(|item| ["id", "path"].iter().find_map(|key| item[key].as_str()));
            let subject = id.map_or_else(|| format!("{what} {}", index + 1), str::to_owned);
            left_out.push(LeftOut::new(&subject, format!("The {what} cannot be read: {cause}.")));
        };
        transfer::read(raw).map_err(refuse).ok()
    };
    items.iter().map(|raw| raw.get()).enumerate().filter_map(read).collect()
}

/// Only those that a card now has, so that none of a forgotten card returns. Importing again completes it.
async fn store_images(handle: &Handle, images: BTreeMap<String, cards::Image>) -> Result<()> {
    let on_cards = handle.read(|engine| drive::images_on_cards(&engine.state)).await?;
    let on_cards: BTreeSet<String> = on_cards.into_iter().collect();
    let wanted: Vec<_> = images.into_values().flatten().filter(|(id, _)| on_cards.contains(id)).collect();
    for (_, bytes) in wanted {
        handle.add_image(bytes.into()).await?;
    }
    Ok(())
}
