//! Tokens, costs, context and waits, as the commands and the API give them.

mod context;
mod costs;
mod days;
mod waits;

use serde_json::{Value, json};

use crate::support::Session;

const OPUS: &str = "claude-opus-4-6";

/// A finished reply. `more` goes on its row.
fn spend_with(session: &Session, id: &str, model: &str, usage: Value, mut more: Value) {
    let content = json!([{"type": "text", "text": "Done."}]);
    more["type"] = "assistant".into();
    more["message"] = json!({"id": id, "model": model, "content": content, "stop_reason": "end_turn", "usage": usage});
    session.row(more);
}

fn spend(session: &Session, id: &str, model: &str, usage: Value) {
    spend_with(session, id, model, usage, json!({}));
}
