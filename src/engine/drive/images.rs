//! Images for prompts. Each is a private file that is named by its content, so the same one is stored once.

use std::path::PathBuf;

use axum::body::Bytes;
use xxhash_rust::xxh3::xxh3_128;

use crate::api::wire::drive::Image;
use crate::board::text::one_line;
use crate::config::{Places, write_private};
use crate::error::{Error, ErrorKind, Result};

const TYPES: [(&str, &str); 4] =
    [("png", "image/png"), ("jpg", "image/jpeg"), ("gif", "image/gif"), ("webp", "image/webp")];

pub fn add(places: &Places, bytes: &[u8]) -> Result<Image> {
    let media_type = infer::get(bytes).map(|kind| kind.mime_type());
    let (extension, _) = TYPES.into_iter().find(|(_, known)| Some(*known) == media_type).ok_or_else(|| {
        let message =
            format!("That is not an image that Claude can read: it is {}", media_type.unwrap_or("no known type"));
        Error::new(ErrorKind::Invalid, message, "Give a PNG, JPEG, GIF or WebP file.")
    })?;
    let id = format!("{:032x}.{extension}", xxh3_128(bytes));
    if find(places, &id).is_err() {
        write_private(&folder(places).join(&id), bytes)?;
    }
    Ok(Image { id })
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

fn find(places: &Places, id: &str) -> Result<(PathBuf, &'static str)> {
    let extension = id.split_once('.').filter(|(hash, _)| hash.chars().all(|c| c.is_ascii_hexdigit())).map(|it| it.1);
    let known = TYPES.into_iter().find(|(known, _)| Some(*known) == extension);
    let found = known.map(|(_, media_type)| (folder(places).join(id), media_type)).filter(|(path, _)| path.is_file());
    found.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("There is no image “{}”", one_line(id, 60)), "Add the image again.")
    })
}

fn folder(places: &Places) -> PathBuf {
    places.data_dir.join("images")
}
