//! What a backend does about the audit trail.

use async_trait::async_trait;

#[async_trait]
pub trait Audit {}
