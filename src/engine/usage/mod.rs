//! Tokens and costs.

use super::Handle;
use crate::api::backend::Usage;

impl Usage for Handle {}
