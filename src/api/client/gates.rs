//! Calls for gates.

use axum::http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::Client;
use crate::api::wire::gates::{GateTest, GateTestResult, SavedGate};
use crate::board::gates::Gate;
use crate::error::Result;

impl Client {
    pub async fn gates(&self) -> Result<Vec<SavedGate>> {
        self.get("/api/gates", ()).await
    }

    pub async fn add_gate(&self, gate: &Gate) -> Result<SavedGate> {
        self.post("/api/gates".to_owned(), gate).await
    }

    pub async fn remove_gate(&self, name: &str) -> Result<SavedGate> {
        // The space, which is trimmed again, keeps an empty name or a dot from being taken as part of the path.
        let path = format!("/api/gates/{}%20", utf8_percent_encode(name, NON_ALPHANUMERIC));
        self.call(Method::DELETE, path, Vec::new()).await
    }

    pub async fn test_gates(&self, test: &GateTest) -> Result<GateTestResult> {
        self.post("/api/gate-tests".to_owned(), test).await
    }
}
