//! Records what a person has andon do elsewhere, such as a push or a merge.

use serde_json::Value;

use super::driving::event;
use crate::board::audit::AuditKind;
use crate::board::{CardId, Request};
use crate::engine::Handle;
use crate::error::Result;

impl Handle {
    /// `work` runs once its record is on the disk. A failure is recorded too.
    pub(in crate::engine) async fn audit_deed<T>(
        &self,
        (card, request): (&CardId, &Request),
        (kind, deed): (AuditKind, &str),
        mut input: Value,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.audit(event(card, request, kind, &format!("Asked to {deed}"), input.clone())).await?;
        let outcome = work.await;
        if let Err(error) = &outcome {
            input["failure"] = error.message.clone().into();
            // The person gets the failure in any case.
            _ = self.audit(event(card, request, kind, &format!("Failed to {deed}"), input)).await;
        }
        outcome
    }
}
