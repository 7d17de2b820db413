//! Forgetting a card.

use super::Handle;
use crate::api::backend::Forget;

impl Forget for Handle {}
