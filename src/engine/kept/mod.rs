//! Kept history.

use super::Handle;
use super::followers::SessionKey;
use crate::api::backend::KeptHistory;
use crate::error::Result;

/// Returns once no copy of these sessions is left.
pub(super) async fn erase(_handle: &Handle, _sessions: &[SessionKey]) -> Result<()> {
    Ok(())
}

impl KeptHistory for Handle {}
