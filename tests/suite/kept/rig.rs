//! The real Claude Code takes up a conversation that it had deleted.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;

use super::wait_for_copy;
use crate::support::rig::{andon, in_the_rig, request_with};
use crate::support::{check, eventually};

#[test]
fn a_deleted_transcript_is_found_read_and_resumed() {
    in_the_rig(|rig| {
        let prompt = "The quokka problem [[bash seq 100001 7 200000]] [[say one]]";
        rig.open("a", &["--allowedTools", "Bash(seq:*)", "--", prompt]);
        let card = rig.only_card(json!({"reason": "your_turn", "detail": "one"}));
        let (id, session) = (card["id"].as_str().unwrap(), card["session_ids"][0].as_str().unwrap());
        andon(&["stop", id]);
        rig.only_card(json!({"live": false}));
        let original = Path::new("/home/dev/.claude/projects/-home-dev-project").join(format!("{session}.jsonl"));
        let copy = Path::new("/tmp/andon/history/local").join(format!("{session}.jsonl.zst"));
        wait_for_copy(&copy, &original);
        andon(&["history", "--sync"]);
        let (rows, tokens) = (fs::read(&original).unwrap(), andon(&["show", id])["tokens"].clone());

        let deleted_at = SystemTime::now();
        fs::remove_dir_all(original.parent().unwrap()).unwrap();
        rig.only_card(json!({"id": id, "kept": true, "tokens": tokens}));
        let found = eventually(|| {
            let found = andon(&["search", "quokka"]);
            if found[0]["snippets"].to_string().contains("quokka problem") { Ok(found) } else { Err(found.to_string()) }
        });
        check(&found, json!([{"card_id": id, "session_id": session}]));
        assert!(andon(&["transcript", id]).to_string().contains("The quokka problem"));
        // Only the file to which Claude Code saved that output has its last line.
        assert!(!String::from_utf8_lossy(&rows).contains("\\n199996"));
        assert!(andon(&["search", "199996"])[0]["snippets"].to_string().contains("199989 199996"));

        andon(&["resume", id]);
        rig.only_card(json!({"id": id, "live": true, "kept": false, "operation": null}));
        assert!(fs::read(&original).unwrap().starts_with(&rows));
        assert!(original.metadata().unwrap().modified().unwrap() > deleted_at);
        assert_eq!(fs::read_dir(original.with_extension("").join("tool-results")).unwrap().count(), 1);
        andon(&["send", id, "--", "[[say two]]"]);
        rig.only_card(json!({"id": id, "reason": "your_turn", "detail": "two", "session_ids": [session]}));
        assert!(request_with("[[say two]]").concat().contains("The quokka problem"));
        wait_for_copy(&copy, &original);
        check(&andon(&["history"]), json!({"sessions": 1, "outlived": 0, "earlier_versions": 0}));
    });
}
