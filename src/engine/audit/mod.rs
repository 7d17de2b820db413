//! A machine's side of the audit trail.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Audit;

#[async_trait]
impl Audit for Handle {}
