//! The engine's side of a card's terminals and its editor.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Terminals;

#[async_trait]
impl Terminals for Handle {}
