//! A machine's side of paired devices, and of other callers.

mod callers;

use async_trait::async_trait;

pub use self::callers::is_inside_session;
use super::{Handle, aside};
use crate::api::backend::{Caller, Devices};
use crate::error::Result;

#[async_trait]
impl Devices for Handle {
    async fn is_inside_session(&self, caller: Caller) -> Result<bool> {
        let places = self.places.clone();
        aside(move || Ok(is_inside_session(caller, &places.claude_dir))).await
    }
}
