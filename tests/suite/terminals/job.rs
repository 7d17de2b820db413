use serde_json::json;

use super::viewer::Viewer;
use crate::support::eventually;
use crate::support::rig::{andon, in_the_rig, input, terminal_of, wait_for_screen};

#[test]
fn a_job_is_watched_and_typed_in_and_outlives_its_viewer() {
    in_the_rig(|rig| {
        rig.start_job("job", "[[say result: first]]");
        let card = rig.only_card(json!({"column": "done", "live": true}));
        let screen = andon(&["capture", "job"]);
        assert!(screen["text"].as_str().unwrap().contains("result: first"), "{screen:#}");

        let mut viewer = Viewer::open(&rig.server, "job/terminals/claude");
        viewer.sees("first");
        // What the page sends for Shift+Enter.
        viewer.press("one\x1b\rtwo");
        let session = terminal_of(&card, "job");
        wait_for_screen(&session, |screen| input(screen).is_some_and(|typed| typed.contains(" two")));
        drop(viewer);
        eventually(|| {
            let sessions = std::process::Command::new("tmux").arg("list-sessions").output().unwrap().stdout;
            if sessions.is_empty() { Ok(()) } else { Err(String::from_utf8_lossy(&sessions).into_owned()) }
        });
        rig.only_card(json!({"column": "done", "live": true, "terminals": []}));
    });
}
