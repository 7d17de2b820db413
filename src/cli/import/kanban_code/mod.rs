//! Turns the files of Kanban Code into a board file. Nothing here writes.

mod card;
mod fields;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{read_file, unreadable};
use crate::api::wire::drive::MAX_IMAGE_BYTES;
use crate::api::wire::transfer::{BoardFile, MAX_CARDS, MAX_FILE_BYTES, as_text, item, too_large};
use crate::board::Column;
use crate::board::transfer::{LeftOut, Maker, SavedCard};
use crate::cli::files::expanded;
use crate::error::{Error, ErrorKind, Result};

const LINKS: &str = "links.json";
const SETTINGS: &str = "settings.json";
/// Kanban Code saves by deleting the file and then renaming another to its name.
const SAVING_TIME: Duration = Duration::from_millis(300);

pub fn read(given: Option<&Path>) -> Result<(Vec<u8>, Vec<LeftOut>)> {
    let path = given.map_or_else(usual_folder, |path| Ok(expanded(path)))?;
    let (dir, links) = match path.parent().filter(|_| path.is_file()) {
        Some(dir) if path.ends_with(SETTINGS) => (dir, dir.join(LINKS)),
        Some(dir) => (dir, path.clone()),
        None => (path.as_path(), path.join(LINKS)),
    };
    let (mut file, mut left_out) = (BoardFile::new(Maker::KanbanCode), Vec::new());
    let mut cards = match read_text(&links, true).map_err(|error| Error { hint: hint(dir, &error.hint), ..error })? {
        Some(text) => read_cards(&text, &links, dir, &mut left_out)?,
        None if dir.join(SETTINGS).exists() && recovery_copy(dir).is_none() => {
            left_out.push(LeftOut::new(LINKS, "The file does not exist, so there are no cards."));
            Vec::new()
        }
        None => {
            let message = format!("There is no {}", links.display());
            return Err(Error::new(ErrorKind::NotFound, message, hint(dir, "Give the folder that holds links.json.")));
        }
    };
    match read_settings(&dir.join(SETTINGS)) {
        Ok(Some(settings)) => {
            let folders: BTreeSet<&str> = cards.iter().filter_map(|card| card.links.project.as_deref()).collect();
            settings::convert(&settings, &folders, &mut file, &mut left_out);
        }
        Ok(None) => {}
        Err(error) => left_out.push(LeftOut::new(SETTINGS, format!("No setting was imported. {error}."))),
    }
    if dir.join("channels").read_dir().is_ok_and(|mut all| all.next().is_some()) {
        left_out.push(LeftOut::new("channels/", "andon has no chat between agents."));
    }
    file.images = read_images(&mut cards, dir)?;
    file.cards = cards.iter().map(item).collect();
    file.check_counts("Kanban Code")?;
    Ok((file.to_bytes(), left_out))
}

fn usual_folder() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(chosen) = variable("KANBAN_CODE_HOME") {
        return Ok(expanded(&chosen));
    }
    let in_home = ["~/.kanban-code", "~/.kanban"].map(|path| expanded(Path::new(path)));
    let mut all = in_home.into_iter().chain(variable("APPDATA").map(|dir| dir.join("kanban-code")));
    all.find(|dir| dir.is_dir()).ok_or_else(|| {
        let hint = "Give its folder. That of the Windows app is /mnt/c/Users/NAME/AppData/Roaming/kanban-code.";
        Error::new(ErrorKind::NotFound, "Kanban Code has no folder at ~/.kanban-code or ~/.kanban", hint)
    })
}

/// `None` if it does not exist.
fn read_text(path: &Path, waits: bool) -> Result<Option<String>> {
    let name = path.display().to_string();
    match read_file(path, MAX_FILE_BYTES) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(unreadable(&name, &cause)),
        Err(_) if waits => {
            std::thread::sleep(SAVING_TIME);
            read_text(path, false)
        }
        Err(_) => Ok(None),
        Ok(bytes) => Ok(Some(as_text(&bytes, &name)?.to_owned())),
    }
}

/// The newest daily one. That which is made after a failure is a copy of the damaged file.
fn recovery_copy(dir: &Path) -> Option<PathBuf> {
    let names = dir.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    names.filter(|name| name.starts_with("links.json.daily-") && name.ends_with(".bak")).max().map(|it| dir.join(it))
}

fn hint(dir: &Path, otherwise: &str) -> String {
    let of_copy =
        |copy: PathBuf| format!("To use Kanban Code's last copy, run `andon import kanban-code {}`.", copy.display());
    recovery_copy(dir).map_or_else(|| otherwise.to_owned(), of_copy)
}

fn read_cards(text: &str, path: &Path, dir: &Path, left_out: &mut Vec<LeftOut>) -> Result<Vec<SavedCard>> {
    #[derive(serde::Deserialize)]
    struct Links<'a> {
        #[serde(borrow)]
        links: Vec<&'a RawValue>,
    }
    let Links { links } = serde_json::from_str(text).map_err(|cause| {
        let (why, advice) = if cause.is_data() {
            (
                "has no list named `links`".to_owned(),
                "Give Kanban Code's own links.json. For andon's file, run `andon import board`.",
            )
        } else {
            (format!("is not whole JSON: {cause}"), "Correct it there, or give a backup of it.")
        };
        let hint = hint(dir, advice);
        Error::new(ErrorKind::Invalid, format!("{} {why}", path.display()), hint)
    })?;
    if links.len() > MAX_CARDS {
        let message = format!("{} has {} cards, and one import takes {MAX_CARDS}", path.display(), links.len());
        return Err(Error::new(ErrorKind::TooLarge, message, "Divide them among several files."));
    }
    let now = jiff::Timestamp::now().into();
    let mut cards: Vec<(f64, SavedCard)> = Vec::new();
    for (index, raw) in links.into_iter().enumerate() {
        let place = format!("card {} of {LINKS}", index + 1);
        match serde_json::from_str::<Value>(raw.get()) {
            Ok(value) => cards.extend(card::convert(&value, &place, now, left_out)),
            Err(cause) => left_out.push(LeftOut::new(&place, format!("The card cannot be read: {cause}."))),
        }
    }
    cards.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let ordered = cards.into_iter().zip(0..).map(|((_, mut card), place)| {
        let is_parked = card.choices.placement.as_ref().is_some_and(|moved| moved.column == Column::Backlog);
        card.choices.order = (card.links.sessions.is_empty() || is_parked).then_some(place);
        card
    });
    Ok(ordered.collect())
}

fn read_settings(path: &Path) -> Result<Option<Value>> {
    let parse = |text: String| match serde_json::from_str::<Value>(&text) {
        Ok(settings) if settings.is_object() => Ok(settings),
        Ok(_) => Err(Error::new(ErrorKind::Invalid, "It is not a JSON object", "")),
        Err(cause) => Err(Error::new(ErrorKind::Invalid, format!("It is not whole JSON: {cause}"), "")),
    };
    read_text(path, false)?.map(parse).transpose()
}

/// By the paths that the cards give. The server tells of those that are missing.
fn read_images(cards: &mut [SavedCard], dir: &Path) -> Result<BTreeMap<String, String>> {
    let paths: BTreeSet<String> = cards.iter_mut().flat_map(SavedCard::image_lists).flat_map(|it| it.clone()).collect();
    let (mut images, mut size) = (BTreeMap::new(), 0);
    for written in paths {
        // The folder may have been copied from another machine.
        let path = written.replace('\\', "/");
        let moved = path.rsplit_once("kanban-code/").or(path.rsplit_once(".kanban/")).map(|(_, rest)| dir.join(rest));
        let found = [dir.join(expanded(Path::new(&written)))].into_iter().chain(moved).find(|path| path.is_file());
        if let Some(bytes) =
            found.and_then(|path| read_file(&path, MAX_IMAGE_BYTES).ok()).filter(|it| infer::is_image(it))
        {
            size += bytes.len();
            if size > MAX_FILE_BYTES {
                return Err(too_large("The board, with its images,"));
            }
            images.insert(written, BASE64_STANDARD.encode(bytes));
        }
    }
    Ok(images)
}
