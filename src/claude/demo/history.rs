//! A month of finished sessions, so that the demo's archive and its usage have a past.

use std::time::Duration;

use serde_json::{Value, json};

use super::script::{Script, Step};

const MODELS: [&str; 4] = ["claude-opus-5-6", "claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-4-5-20251001"];
const CHORES: [&str; 6] = ["Add tests for", "Speed up", "Document", "Simplify", "Add metrics to", "Review"];
const PARTS: [(&str, &str); 7] = [
    ("storefront", "the cart"),
    ("ledger", "the invoice totals"),
    ("storefront", "the product search"),
    ("handbook", "the page builder"),
    ("ledger", "the payout job"),
    ("storefront", "the checkout"),
    ("ledger", "the exchange rates"),
];
/// Longer than the default `archive_after`.
const NEWEST: Duration = Duration::from_hours(74);

pub fn scripts() -> impl Iterator<Item = Script> {
    (0..CHORES.len() * PARTS.len()).map(|number| {
        let (project, part) = PARTS[number % PARTS.len()];
        let title = format!("{} {part}", CHORES[number % CHORES.len()]);
        let mut past = vec![Step::Prompt(format!("{title}."))];
        past.extend((0..4 + number * 7 % 19).map(|file| Step::Read(format!("src/part{file}.ts"))));
        past.extend([Step::Finish("That is done, and the tests pass.".to_owned()), Step::Close]);
        let minutes_ago = (NEWEST.as_secs() / 60) as u32 + number as u32 * 890;
        let project = project.to_owned();
        Script { title, project, worktree: None, remote: false, minutes_ago, past, repeat: Vec::new() }
    })
}

/// The model and the usage of an actor's next message. A cache that is read grows with each row.
pub fn request(actor: usize, rows: usize, written: usize) -> (&'static str, Value) {
    let cached = 2400 + written * 9;
    let usage = json!({"input_tokens": 6, "output_tokens": 700 + written * 2, "cache_creation_input_tokens": cached,
        "cache_creation": {"ephemeral_1h_input_tokens": cached}, "cache_read_input_tokens": 24_000 + rows % 100 * 1500});
    (MODELS[actor % MODELS.len()], usage)
}
