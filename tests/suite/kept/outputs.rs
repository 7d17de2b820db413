//! Long tool output, which Claude Code saves to a file of its own.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{delete, sync};
use crate::support::{Machine, Session, check};

/// As another machine would name it, whose folder is mounted here.
fn preview(session: &Session, name: &str) {
    let path = format!("/elsewhere/.claude/projects/-work/s/tool-results/{name}");
    let text = format!("<persisted-output>\nOutput too large (99KB). Full output saved to: {path}\n\nPreview\n");
    session.call("Bash", json!({"command": "make"})).result("Bash", &text, json!({})).reply("Seen.");
}

fn save(session: &Session, name: &str, last_line: &str) -> PathBuf {
    let folder = session.path.with_extension("").join("tool-results");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), "compiling\n".repeat(10_000) + last_line).unwrap();
    folder.join(name)
}

fn copies(machine: &Machine) -> usize {
    let files = fs::read_dir(machine.home.join("history/local")).unwrap().flatten();
    files.filter(|file| file.file_name().to_string_lossy().ends_with(".output.zst")).count()
}

#[test]
fn it_is_found_read_and_kept_until_its_card_is_forgotten() {
    let machine = Machine::new();
    let session = machine.session("s");
    preview(session.prompt("Build it"), "main.txt");
    preview(session.subagent("a").prompt("Build more"), "sub.txt");
    save(&session, "main.txt", "half writ");
    sync(&machine);
    save(&session, "main.txt", "error: \u{1b}[31mwombat\u{1b}[0m is missing");
    save(&session, "sub.txt", "error: numbat is missing");
    let is_all_there = || {
        check(&machine.json(&["search", "wombat"]), json!([{"places": [{"kind": "tool_output"}]}]));
        check(&machine.json(&["search", "numbat"]), json!([{"places": [{"agent": "a"}]}]));
        assert!(machine.run(&["transcript", "s", "--full"]).contains("error: wombat is missing"));
    };
    is_all_there();
    let page = machine.serve().get("/api/cards/s/conversation");
    check(&page["entries"][2], json!({"kind": "tool_result", "truncated": true}));
    assert!(page.to_string().len() < 20_000);

    sync(&machine);
    assert_eq!(copies(&machine), 2);
    machine.run(&["history", "--off"]);
    assert_eq!(copies(&machine), 0);
    machine.run(&["history", "--on"]);
    sync(&machine);
    delete(&session);
    machine.run(&["index", "--rebuild"]);
    is_all_there();

    machine.run(&["forget", "--yes", "s"]);
    assert_eq!(copies(&machine), 0);
}

#[test]
fn a_preview_stays_if_its_file_is_gone_or_is_not_claude_codes_own() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.prompt("Build it");
    let own = save(&session, "own.txt", "");
    let secret = session.path.with_file_name("secret.txt");
    fs::write(&secret, "wombat").unwrap();
    std::os::unix::fs::symlink(&secret, own.with_file_name("link.txt")).unwrap();
    ["gone.txt", "link.txt", "../../secret.txt"].iter().for_each(|name| preview(&session, name));

    check(&machine.json(&["search", "wombat"]), json!([]));
    assert_eq!(machine.run(&["transcript", "s", "--full"]).matches("Preview").count(), 3);
    sync(&machine);
    assert_eq!(copies(&machine), 1);
}
