//! Importing the board of Kanban Code, and exporting and restoring andon's own.

mod board;
mod kanban_code;

use serde_json::Value;

#[track_caller]
fn assert_left_out(report: &Value, subject: &str, reason: &str) {
    let fits = |it: &Value| {
        it["subject"].as_str().unwrap().contains(subject) && it["reason"].as_str().unwrap().contains(reason)
    };
    assert!(
        report["left_out"].as_array().unwrap().iter().any(fits),
        "no {subject}: {reason} in {:#}",
        report["left_out"]
    );
}

fn outcomes(report: &Value) -> Vec<&str> {
    let mut all: Vec<_> =
        report["cards"].as_array().unwrap().iter().map(|it| it["outcome"].as_str().unwrap()).collect();
    all.sort_unstable();
    all
}
