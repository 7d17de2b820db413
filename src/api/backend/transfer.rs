//! What a backend does about exporting and importing a whole board.

use async_trait::async_trait;

use crate::api::wire::transfer::{BoardFile, ImportReport};
use crate::board::Request;
use crate::error::Result;

#[async_trait]
pub trait Transfer {
    async fn export_board(&self) -> Result<BoardFile>;
    /// What only a person may set is left out unless `is_person`.
    async fn import(&self, file: BoardFile, dry_run: bool, request: Request, is_person: bool) -> Result<ImportReport>;
}
