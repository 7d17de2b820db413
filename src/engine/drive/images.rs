//! Images for prompts. Each is a private file that is named by its content, so the same one is stored once.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use axum::body::Bytes;
use xxhash_rust::xxh3::xxh3_128;

use crate::api::wire::drive::Image;
use crate::board::State;
use crate::board::text::one_line;
use crate::claude::mentions;
use crate::config::{Places, write_durably};
use crate::engine::{Engine, Handle, aside};
use crate::error::{Error, ErrorKind, Result};

const TYPES: [(&str, &str); 4] =
    [("png", "image/png"), ("jpg", "image/jpeg"), ("gif", "image/gif"), ("webp", "image/webp")];

/// How long an image is kept after it was last known to be in use. A draft in a browser has this long to be sent.
const GRACE: Duration = Duration::from_secs(30 * 24 * 3600);

pub fn add(places: &Places, bytes: &[u8]) -> Result<Image> {
    let id = id_of(bytes)?;
    write_durably(&folder(places).join(&id), bytes)?;
    Ok(Image { id })
}

pub fn id_of(bytes: &[u8]) -> Result<String> {
    let media_type = infer::get(bytes).map(|kind| kind.mime_type());
    let (extension, _) = TYPES.into_iter().find(|(_, known)| Some(*known) == media_type).ok_or_else(|| {
        let message =
            format!("That is not an image that Claude can read: it is {}", media_type.unwrap_or("no known type"));
        Error::new(ErrorKind::Invalid, message, "Give a PNG, JPEG, GIF or WebP file.")
    })?;
    Ok(format!("{:032x}.{extension}", xxh3_128(bytes)))
}

pub async fn read(places: &Places, id: &str) -> Result<(&'static str, Bytes)> {
    let (path, media_type) = find(places, id)?;
    let bytes = tokio::fs::read(&path).await.map_err(|cause| Error::file("read", &path, cause))?;
    Ok((media_type, bytes.into()))
}

/// Fails if one of them is not stored.
pub fn paths(places: &Places, ids: &[String]) -> Result<Vec<PathBuf>> {
    ids.iter().map(|id| Ok(find(places, id)?.0)).collect()
}

/// Those of tasks and queued prompts.
pub fn on_cards(state: &State) -> Vec<String> {
    let of_tasks = state.cards().flat_map(|card| &card.choices.task).flat_map(|task| &task.images);
    let queued = state.cards().flat_map(|card| &card.choices.queue.prompts).flat_map(|prompt| &prompt.images);
    of_tasks.chain(queued).cloned().collect()
}

/// Removes the old images that no task, queue or transcript has. The others are dated anew, so that the transcripts are
/// seldom searched.
pub async fn prune(handle: &Handle) -> Result<()> {
    let in_use = |engine: &Engine| {
        let dirs = engine.sources.statuses().map(|source| engine.sources.reachable_dir(&source.name));
        (on_cards(&engine.state), dirs.collect::<Option<Vec<_>>>())
    };
    let (on_cards, Some(claude_dirs)) = handle.read(in_use).await? else { return Ok(()) };
    let places = handle.places.clone();
    aside(move || {
        remove_unused(&places, &on_cards, &claude_dirs).map_err(|cause| Error::file("prune", &folder(&places), cause))
    })
    .await
}

fn remove_unused(places: &Places, on_cards: &[String], claude_dirs: &[PathBuf]) -> io::Result<()> {
    let is_old = |path: &Path| {
        let written = path.metadata().and_then(|found| found.modified());
        written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > GRACE))
    };
    let names = fs::read_dir(folder(places))?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let old: Vec<_> = names.filter(|id| find(places, id).is_ok_and(|(path, _)| is_old(&path))).collect();
    let mut unused: Vec<_> = old.iter().filter(|id| !on_cards.contains(id)).cloned().collect();
    for dir in claude_dirs {
        mentions::keep_unmentioned(dir, &mut unused)?;
    }
    for id in old {
        let path = folder(places).join(&id);
        // It may have been added again during the search.
        if unused.contains(&id) && is_old(&path) {
            fs::remove_file(path)?;
        } else {
            File::open(path)?.set_modified(SystemTime::now())?;
        }
    }
    Ok(())
}

fn find(places: &Places, id: &str) -> Result<(PathBuf, &'static str)> {
    let extension = id.split_once('.').filter(|(hash, _)| hash.chars().all(|c| c.is_ascii_hexdigit())).map(|it| it.1);
    let known = TYPES.into_iter().find(|(known, _)| Some(*known) == extension);
    let found = known.map(|(_, media_type)| (folder(places).join(id), media_type)).filter(|(path, _)| path.is_file());
    found.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("There is no image “{}”", one_line(id, 60)), "Add the image again.")
    })
}

pub fn folder(places: &Places) -> PathBuf {
    places.data_dir.join("images")
}
