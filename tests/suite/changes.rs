//! A card's diff, against real git.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Machine, check};

pub fn put(dir: &Path, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
    fs::write(dir.join(name), content).unwrap();
}

pub fn commit(machine: &Machine, dir: &Path, name: &str, content: &str) {
    put(dir, name, content);
    machine.git(dir, &["add", "--", name]);
    machine.git(dir, &["commit", "-qm", &format!("Write {name}")]);
}

fn paths(changes: &Value) -> Vec<&str> {
    changes["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

#[test]
fn the_diff_has_every_kind_of_change_and_applies_to_its_base_whatever_the_users_config() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    for name in ["gone", "run.sh", "to-link"] {
        put(&repository, name, format!("{name}\n"));
    }
    put(&repository, "old name", "1\n2\n3\n4\n5\n6\n7\n8\n");
    put(&repository, "windows.txt", "a\r\n\nb\r\n");
    put(&repository, ".gitignore", "*.log\n");
    put(&repository, ".gitattributes", "*.txt diff=loud\n");
    machine.git(&repository, &["add", "."]);
    machine.git(&repository, &["commit", "-qm", "Start"]);
    let (worktree, copy) = (machine.worktree(&repository, "fix"), machine.worktree(&repository, "copy"));
    commit(&machine, &repository, "later-on-main", "x\n");

    commit(&machine, &worktree, "committed", "one\n");
    fs::remove_file(worktree.join("gone")).unwrap();
    fs::remove_file(worktree.join("old name")).unwrap();
    put(&worktree, "dir/new \"é\"", "1\n2\n3\n4\n5\n6\n7\neight\n");
    fs::set_permissions(worktree.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::remove_file(worktree.join("to-link")).unwrap();
    symlink("committed", worktree.join("to-link")).unwrap();
    put(&worktree, "windows.txt", "a\r\n\nc\r\n");
    put(&worktree, "-empty", "");
    put(&worktree, "ignored.log", "x");
    let ran = machine.root.join("ran");
    let config = format!(
        "[diff]\nnoprefix=true\nsuppressBlankEmpty=true\nrenames=false\nexternal=echo >{0}\n\
         [diff \"loud\"]\ntextconv=echo >{0}\n[color]\nui=always\n[core]\nquotePath=false\n",
        ran.display()
    );
    put(&machine.root, ".gitconfig", config);
    machine.session_in("s", &worktree).turn("Go");

    // The person is in the middle of a commit.
    let index = repository.join(".git/worktrees/fix/index");
    fs::write(index.with_extension("lock"), "").unwrap();
    let before = fs::read(&index).unwrap();
    let files = json!([
        {"path": "-empty", "status": "added", "hunks": []},
        {"path": "committed", "status": "added", "added": 1},
        {"path": "dir/new \"é\"", "old_path": "old name", "status": "renamed", "added": 1, "removed": 1},
        {"path": "gone", "status": "deleted", "mode": null},
        {"path": "run.sh", "old_mode": "100644", "mode": "100755"},
        {"path": "to-link", "mode": "120000"},
        {"path": "windows.txt", "hunks": [{"lines": [" a\r", " ", "-b\r", "+c\r"]}]},
    ]);
    check(&machine.json(&["diff", "s"]), json!({"base": {"branch": "main"}, "branch": "fix", "files": files}));
    assert!(machine.run(&["diff", "s", "--stat"]).ends_with("7 files changed, +4 -4, against main\n"));
    put(&machine.root, "patch", machine.run(&["diff", "s"]));
    assert_eq!(fs::read(&index).unwrap(), before);
    assert!(!ran.exists());

    fs::remove_file(index.with_extension("lock")).unwrap();
    machine.git(&copy, &["apply", machine.root.join("patch").to_str().unwrap()]);
    let trees = [&worktree, &copy].map(|dir| machine.git(dir, &["add", "."]) + &machine.git(dir, &["write-tree"]));
    assert_eq!(trees[0], trees[1]);
}

#[test]
fn huge_and_binary_files_are_folded_and_nothing_in_a_diff_can_steer_a_terminal() {
    let machine = Machine::new();
    let worktree = machine.worktree(&machine.repository("shop"), "fix");
    machine.session_in("s", &worktree).turn("Go");
    let server = machine.serve();
    put(&worktree, "a\u{1b}[2J", "\u{1b}]0;title\u{7} \u{202e}x\ry\n");
    put(&worktree, "huge", "x\n".repeat(5 << 20));
    put(&worktree, "image", b"\x89PNG\0");
    put(&worktree, "long", "line\n".repeat(2001));
    put(&worktree, "minified", "x".repeat(600 << 10));
    machine.repository("shop/.claude/worktrees/fix/nested");
    machine.git(&worktree, &["init", "-q", "no-commit"]);

    let folds = [json!(null), "too_large".into(), "binary".into(), "large".into(), "large".into(), json!(null)];
    let changes = server.get("/api/cards/s/changes");
    check(&changes["files"], folds.into_iter().map(|fold| json!({"folded": fold})).collect());
    check(&changes["files"][5], json!({"path": "nested", "mode": "160000"}));
    let long = server.get("/api/cards/s/changes?file=long");
    check(&long, json!({"files": [{"folded": null, "hunks": [{"new_lines": 2001}]}], "version": changes["version"]}));
    let outside = server.raw("GET /api/cards/s/changes?file=../../../.git/config", &[&server.bearer()], "");
    assert_eq!(outside.status, 404);

    let printed = machine.run(&["diff", "s"]) + &machine.run(&["diff", "s", "--stat"]);
    assert!(printed.contains(r"+\u{1b}]0;title\u{7} \u{202e}x\ry"), "{}", &printed[..300]);
    assert!(!printed.contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn the_size_and_the_diff_follow_the_work_through_a_rebase_a_rename_and_the_worktrees_removal() {
    let machine = Machine::new();
    let origin = machine.repository("origin");
    machine.git(&origin, &["branch", "-m", "release"]);
    machine.git(&machine.root, &["clone", "-q", "origin", "shop"]);
    let repository = machine.root.join("shop");
    let worktree = machine.worktree(&repository, "fix");
    commit(&machine, &worktree, "one", "1\n");
    let session = machine.session_in("s", &worktree);
    session.turn("Go");
    let server = machine.serve();
    server.wait_for_card("s", json!({"diff": {"files": 1, "added": 1, "removed": 0}}));

    commit(&machine, &origin, "theirs", "x\n");
    machine.git(&worktree, &["fetch", "-q"]);
    machine.git(&worktree, &["rebase", "-q", "origin/release"]);
    machine.git(&worktree, &["branch", "-m", "renamed"]);
    commit(&machine, &worktree, "two", "1\n2\n");
    session.turn("More");
    server.wait_for_card("s", json!({"branch": "renamed", "diff": {"files": 2, "added": 3}}));
    check(&server.get("/api/cards/s/changes"), json!({"branch": "renamed", "base": {"branch": "release"}}));

    put(&repository, "in-the-main-checkout", "x\n");
    fs::remove_file(worktree.join(".git")).unwrap();
    server.wait_for_card("s", json!({"worktree": null, "diff": null}));
    let changes = server.get("/api/cards/s/changes");
    assert_eq!((paths(&changes), &changes["dir"]), (vec!["one", "two"], &json!(null)));

    drop(server);
    fs::remove_dir_all(&worktree).unwrap();
    check(&machine.card("s"), json!({"worktree": null, "branch": "renamed"}));
}

#[test]
fn on_the_trunk_the_diff_is_what_the_card_added_and_has_not_pushed() {
    let machine = Machine::new();
    let repository = machine.root.join("shop");
    machine.git(&machine.root, &["init", "-q", "-b", "main", "shop"]);
    put(&repository, "src/old", "x\n");
    machine.session_in("s", repository.join("src")).aged(3600).turn("Go");
    check(&machine.json(&["diff", "s"]), json!({"base": {"commit": null}, "files": [{"path": "src/old"}]}));

    machine.git(&repository, &["add", "."]);
    let mut old = machine.program(machine.root.join("bin/git"));
    old.current_dir(&repository).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    old.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Before the card"]);
    assert!(old.status().unwrap().success());
    commit(&machine, &repository, "pushed", "x\n");
    machine.worktree(&repository, "other");
    assert_eq!(paths(&machine.json(&["diff", "s"])), ["pushed"]);

    machine.git(&machine.root, &["init", "-q", "--bare", "origin"]);
    machine.git(&repository, &["remote", "add", "origin", "../origin"]);
    machine.git(&repository, &["push", "-qu", "origin", "main"]);
    commit(&machine, &repository, "unpushed", "x\n");
    assert_eq!(paths(&machine.json(&["diff", "s"])), ["unpushed"]);
    commit(&machine, &repository, "left-out/file", "x\n");
    machine.git(&repository, &["sparse-checkout", "set", "--cone", "src"]);
    put(&repository, "outside-the-cone/new", "x\n");
    assert_eq!(paths(&machine.json(&["diff", "s"])), ["left-out/file", "outside-the-cone/new", "unpushed"]);

    put(&machine.root, "notes/todo", "x");
    machine.session_in("plain", machine.root.join("notes")).turn("Go on");
    assert!(machine.fail(&["diff", "plain"]).contains("is not a git checkout"));
}
