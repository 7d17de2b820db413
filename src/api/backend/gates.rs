//! What a backend does about gates.

use async_trait::async_trait;

use crate::api::wire::gates::{GateTest, GateTestResult, SavedGate};
use crate::board::Request;
use crate::board::gates::Gate;
use crate::error::Result;

/// The hook goes by a change before its call returns.
#[async_trait]
pub trait Gates {
    async fn gates(&self) -> Result<Vec<SavedGate>>;
    /// `replaces` names the gate whose place it takes.
    async fn save_gate(&self, gate: Gate, replaces: Option<String>, request: Request) -> Result<SavedGate>;
    async fn remove_gate(&self, name: String, request: Request) -> Result<SavedGate>;
    async fn test_gates(&self, test: GateTest) -> Result<GateTestResult>;
}
