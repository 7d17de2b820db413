//! Small JSON files that may be deleted at any time.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::aside;
use crate::config;
use crate::error::Result;

/// One that cannot be read counts as empty.
pub async fn recall<T: DeserializeOwned + Default>(path: &Path) -> T {
    tokio::fs::read(path).await.ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

pub async fn keep(path: &Path, value: &impl Serialize) -> Result<()> {
    let (path, json) = (path.to_owned(), serde_json::to_vec(value).expect("it holds only plain data"));
    aside(move || config::write_private(&path, &json)).await
}
