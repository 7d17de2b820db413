//! The budget, exclusions, the switch, and a folder that takes nothing.

use std::fs;

use serde_json::json;

use super::{DAY, copy_of, delete, noise, sync, wait_for_copy};
use crate::support::{Machine, check, eventually};

fn kept<'a>(machine: &Machine, names: &[&'a str]) -> Vec<&'a str> {
    names.iter().copied().filter(|name| copy_of(machine, name).exists()).collect()
}

#[test]
fn the_budget_goes_to_pinned_cards_and_then_the_oldest_and_never_costs_an_only_copy() {
    let machine = Machine::new();
    let names = ["oldest", "middle", "newest"];
    let sessions = [20, 10, 5].into_iter().zip(names).map(|(days, name)| machine.session(name).aged(days * DAY));
    let sessions: Vec<_> = sessions.collect();
    // Each packs to about 22 kB.
    sessions.iter().for_each(|session| _ = session.prompt("Go").reply(&noise(40_000)));
    machine.config("[history]\nbudget = \" 55 kb \"\n");
    assert!(machine.fail(&["history", "--sync"]).contains("has used its budget of 55 kb"));
    assert_eq!(kept(&machine, &names), ["oldest", "middle"]);

    let server = machine.serve();
    let full = server.wait_for("/api/history", json!({"missing": 1, "problems": [{}]}));
    assert!(full["used_bytes"].as_u64().unwrap() <= 55_000, "{full}");
    check(&server.get("/api/status"), json!({"warnings": full["problems"]}));
    machine.run(&["pin", "newest"]);
    wait_for_copy(&copy_of(&machine, "newest"), &sessions[2].path);
    assert_eq!(kept(&machine, &names), ["oldest", "newest"]);

    machine.run(&["history", "--budget", "1MB"]);
    server.wait_for("/api/history", json!({"sessions": 3, "missing": 0, "problems": []}));
    drop(server);

    delete(&sessions[1]);
    assert!(machine.fail(&["history", "--budget", "1kB", "--sync"]).contains("has used its budget"));
    assert_eq!(kept(&machine, &names), ["middle", "newest"]);
    check(&machine.card("middle"), json!({"kept": true}));
}

#[test]
fn an_excluded_project_and_its_worktrees_lose_their_spare_copies_and_get_no_more() {
    let machine = Machine::new();
    let (secret, outside) = (machine.repository("secret"), machine.root.join("elsewhere"));
    machine.git(&secret, &["worktree", "add", "-q", "-b", "fix", outside.to_str().unwrap()]);
    let names = ["main", "worktree", "deleted", "later", "other"];
    for (name, dir) in [("main", &secret), ("worktree", &outside), ("deleted", &secret)] {
        machine.session_in(name, dir).turn("Go").subagent("a").turn("Look");
    }
    machine.session("other").turn("Go");
    check(&sync(&machine), json!({"sessions": 4}));
    delete(&machine.session_in("deleted", &secret));

    let server = machine.serve();
    check(&machine.json(&["project", "set", "secret", "--keep-history", "no"]), json!({"keeps_history": false}));
    server.wait_for("/api/history", json!({"sessions": 2, "missing": 0, "excluded_projects": [secret]}));
    machine.session_in("later", &outside).turn("Go");
    server.wait_for_card("later", json!({"project": secret}));
    sync(&machine);
    assert_eq!(kept(&machine, &names), ["deleted", "other"]);
    assert_eq!(fs::read_dir(machine.home.join("history/local")).unwrap().count(), 3);

    machine.run(&["project", "set", "secret", "--keep-history", "yes"]);
    server.wait_for("/api/history", json!({"sessions": 5, "excluded_projects": []}));
}

#[test]
fn the_first_server_says_that_history_is_kept_and_turning_it_off_spares_only_copies() {
    let machine = Machine::new();
    let (lasting, gone) = (machine.session("lasting"), machine.session("gone"));
    lasting.turn("One");
    gone.turn("Two");
    check(&machine.json(&["doctor"])["history"], json!({"enabled": true, "missing": 2, "used_bytes": 0}));
    assert!(machine.run(&["doctor"]).contains("No copy yet of 2 sessions"));
    for is_first in [true, false] {
        let server = machine.serve();
        assert_eq!(fs::read_to_string(&server.log).unwrap().contains("keeps a private copy"), is_first);
        check(&server.get("/api/status"), json!({"announce_history": true}));
        server.wait_for("/api/history", json!({"sessions": 2, "budget": "10 GB"}));
    }

    delete(&gone);
    check(&machine.json(&["history", "--off"]), json!({"enabled": false, "sessions": 1, "outlived": 1, "missing": 0}));
    assert_eq!(kept(&machine, &["lasting", "gone"]), ["gone"]);
    assert_eq!(fs::read_to_string(machine.home.join("config.toml")).unwrap().trim(), "[history]\nenabled = false");
    check(&machine.serve().get("/api/status"), json!({"announce_history": false}));
}

#[test]
fn a_budget_without_a_sense_is_refused_with_its_line() {
    let machine = Machine::new();
    assert!(machine.fail(&["history", "--budget", "lots"]).contains("such as \"500 MB\""));
    for budget in ["10", "\"10\"", "\"0 GB\"", "\"1,5 GB\"", "true"] {
        machine.config(&format!("[history]\nbudget = {budget}\n"));
        assert!(machine.fail(&["history"]).contains("line 2: budget should be a size"), "{budget}");
    }
}

#[test]
fn a_full_disk_gives_a_warning_and_harms_no_copy() {
    let machine = Machine::new();
    let (old, new) = (machine.session("old"), machine.session("new"));
    old.turn("One");
    sync(&machine);
    delete(&old);
    let before = fs::read(copy_of(&machine, "old")).unwrap();
    new.turn("Two");
    // Each failure removes the draft, so this lasts for one try.
    std::os::unix::fs::symlink("/dev/full", machine.home.join("history/local/draft")).unwrap();
    let server = machine.serve();
    eventually(|| {
        let warnings = server.get("/api/status")["warnings"].to_string();
        if warnings.contains("History could not be kept") { Ok(()) } else { Err(warnings) }
    });
    assert_eq!(fs::read(copy_of(&machine, "old")).unwrap(), before);
    check(&sync(&machine), json!({"sessions": 2, "problems": []}));
    server.wait_for("/api/status", json!({"warnings": []}));
}

#[test]
fn a_mounted_source_is_not_copied() {
    let (machine, other) = (Machine::new(), Machine::new());
    machine.session("own").turn("One");
    other.session("theirs").turn("Two");
    machine.config(&format!("[[sources]]\nname = \"box\"\ndir = {:?}\n", other.claude));
    check(&sync(&machine), json!({"sessions": 1, "missing": 0}));
    assert_eq!(fs::read_dir(machine.home.join("history")).unwrap().count(), 1);
}
