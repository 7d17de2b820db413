//! Calls for exporting and importing a whole board.

use axum::body::Bytes;
use axum::http::Method;

use super::{Client, with_query};
use crate::api::wire::transfer::{ImportQuery, ImportReport};
use crate::error::Result;

impl Client {
    /// The board file, not decoded.
    pub async fn export_board(&self) -> Result<Bytes> {
        self.patient()?.send(Method::GET, "/api/board".to_owned(), Vec::new()).await
    }

    pub async fn import(&self, file: Vec<u8>, dry_run: bool) -> Result<ImportReport> {
        let path = with_query("/api/board/imports", ImportQuery { dry_run: Some(dry_run) })?;
        self.patient()?.call(Method::POST, path, file).await
    }
}
