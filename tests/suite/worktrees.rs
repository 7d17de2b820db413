//! Cards and real git worktrees.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::changes::{commit, put};
use crate::support::{Machine, Server, check, eventually, find_program, lacks, write_program};

#[test]
fn a_worktree_is_a_card_until_its_session_shows_up_and_the_main_checkout_never_is() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    fs::create_dir(repository.join("src")).unwrap();
    machine.session_in("other", repository.join("src")).aged(9_000_000).turn("Old");
    let server = machine.serve();
    machine.worktree(&repository, "agent-a1b2c3d4");
    let worktree = machine.worktree(&repository, "fix");
    let orphan = json!({"title": "fix", "column": "backlog", "worktree": worktree, "project": repository});
    let id = server.wait_for_cards(json!([orphan, {"project": repository, "worktree": null}]))[0]["id"].clone();

    machine.session_in("s", &worktree).turn("Fix it");
    server.wait_for_cards(json!([{"id": id, "title": "Fix it", "session_ids": ["s"], "branch": "fix"}, {}]));
}

#[test]
fn entering_a_worktree_moves_the_transcript_and_keeps_the_card_and_its_totals() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let session = machine.session_in("s", &repository);
    session.turn("Go").subagent("a").turn("Look");
    let worktree = machine.worktree(&repository, "docs");
    let (server, id) = (machine.serve(), machine.card("s")["id"].clone());
    machine.run(&["pin", "docs"]);

    let moved = machine.session_in("s", &worktree);
    fs::create_dir_all(moved.path.parent().unwrap()).unwrap();
    fs::rename(&session.path, &moved.path).unwrap();
    fs::rename(session.path.with_extension(""), moved.path.with_extension("")).unwrap();
    let state = json!({"originalCwd": repository, "worktreePath": worktree, "worktreeBranch": "docs"});
    moved.record(json!({"type": "worktree-state", "worktreeSession": state})).turn("More");
    let card = json!({"id": id, "pinned": true, "worktree": worktree, "project": repository, "tokens": {"output": 30}});
    server.wait_for_cards(json!([card]));

    moved.record(json!({"type": "worktree-state", "worktreeSession": null})).turn("Left, and kept it");
    server.wait_for_cards(json!([{"worktree": worktree, "tokens": {"output": 40}}]));
}

#[test]
fn a_later_session_on_the_branch_joins_but_a_fork_or_a_second_live_one_does_not() {
    let machine = Machine::new();
    let worktree = machine.worktree(&machine.repository("shop"), "fix");
    let (one, two) = (machine.process(), machine.process());
    let first = machine.session_in("first", &worktree);
    first.turn("One").fork("fork").turn("Aside");
    machine.session_in("second", &worktree).turn("Two").runs_in(one.0.id(), "idle");
    let third = machine.session_in("third", &worktree);
    third.turn("Three").runs_in(two.0.id(), "idle");
    machine.session_in("harness", worktree.join("tmp/case")).turn("Below");
    let expected = json!([{"session_ids": ["first", "second"]}, {"session_ids": ["third"]}, {"session_ids": ["harness"]}, {"session_ids": ["fork"]}]);
    check(&machine.cards(), expected);
    third.exits(two.0.id());
    check(&machine.card("third"), json!({"session_ids": ["third"]}));
}

#[test]
fn a_session_with_no_metadata_is_matched_by_its_folder() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    machine.session_in("other", &repository).turn("Elsewhere");
    let [live, bare] = ["live", "bare"].map(|name| machine.worktree(&repository, name));
    let ids = ["live", "bare"].map(|name| machine.card(name)["id"].clone());
    let process = machine.process();
    machine.session_in("just-started", &live).runs_in(process.0.id(), "idle");
    machine.session_in("no-cwd", &bare).with("cwd", json!(null)).with("gitBranch", json!(null)).turn("Go");
    check(&machine.card("just-started"), json!({"id": ids[0]}));
    check(&machine.card("no-cwd"), json!({"id": ids[1], "worktree": bare}));
    assert_eq!(machine.cards().as_array().unwrap().len(), 3);
}

#[test]
fn a_switched_branch_is_followed_and_a_removed_worktree_is_unlinked() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let beside = machine.root.join("beside");
    machine.git(&repository, &["worktree", "add", "-q", "-b", "fix", beside.to_str().unwrap()]);
    machine.session_in("s", &beside).with("gitBranch", "fix").turn("Go");
    let orphan = machine.worktree(&repository, "unused");
    let server = machine.serve();
    machine.git(&beside, &["branch", "-m", "renamed"]);
    server.wait_for_card("s", json!({"branch": "renamed", "project": repository}));

    machine.git(&repository, &["worktree", "remove", beside.to_str().unwrap()]);
    fs::remove_dir_all(orphan).unwrap();
    server.wait_for_cards(json!([{"worktree": null, "project": repository}]));
    drop(server);
    check(&machine.cards(), json!([{"worktree": null, "project": repository}]));
}

#[test]
fn a_branch_is_followed_in_a_reftable_repository_and_a_submodule_keeps_its_worktrees() {
    let machine = Machine::new();
    let (library, shop) = (machine.repository("library"), machine.repository("shop"));
    // It is a shell script, which needs the usual programs.
    let mut add = machine.program(machine.root.join("bin/git"));
    add.env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&shop);
    assert!(
        add.args(["-c", "protocol.file.allow=always", "submodule", "add", "-q"])
            .arg(library)
            .status()
            .unwrap()
            .success()
    );
    let inner = shop.join("library");
    machine.session_in("inner", machine.worktree(&inner, "fix")).turn("Go");
    check(&machine.card("inner"), json!({"project": inner, "branch": "fix"}));

    let mut init = machine.program(machine.root.join("bin/git"));
    if !init.args(["init", "-q", "-b", "main", "--ref-format=reftable", "new"]).output().unwrap().status.success() {
        // git has had that format since 2.45.
        return;
    }
    let repository = machine.root.join("new");
    machine.git(&repository, &["commit", "-q", "--allow-empty", "-m", "First"]);
    let worktree = machine.worktree(&repository, "fix");
    machine.session_in("s", &worktree).turn("Go");
    let server = machine.serve();
    machine.git(&worktree, &["switch", "-qc", "other"]);
    server.wait_for_card("s", json!({"branch": "other"}));
}

#[test]
fn a_bare_repository_has_its_worktrees_even_if_git_must_be_told_of_it() {
    let machine = Machine::new();
    machine.repository("shop");
    machine.git(&machine.root, &["clone", "-q", "--bare", "shop", "shop.git"]);
    machine.git(&machine.root, &["config", "--global", "safe.bareRepository", "explicit"]);
    for name in ["fix", "other"] {
        machine.git(&machine.root, &["--git-dir=shop.git", "worktree", "add", "-q", name]);
    }
    machine.session_in("s", machine.root.join("fix")).turn("Go");
    check(&machine.card("s"), json!({"project": machine.root.join("shop.git"), "branch": "fix"}));
    check(&machine.card("other"), json!({"worktree": machine.root.join("other")}));
}

#[test]
fn a_failed_listing_clears_nothing() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let worktree = machine.worktree(&repository, "fix");
    machine.worktree(&repository, "unused");
    machine.session_in("s", &worktree).turn("Go");
    let cards = json!([{"title": "unused"}, {"worktree": worktree, "branch": "fix"}]);
    check(&machine.cards(), cards.clone());
    fs::remove_file(machine.root.join("bin/git")).unwrap();
    check(&machine.cards(), cards);
    assert_eq!(machine.problems(), json!({"git_failed": 1}));
}

#[test]
fn a_quiet_worktree_without_a_session_is_archived() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    machine.session_in("s", &repository).turn("Go");
    let mut add = machine.program(machine.root.join("bin/git"));
    add.current_dir(&repository).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    assert!(add.args(["worktree", "add", "-q", "../old"]).status().unwrap().success());
    check(&machine.card("old"), json!({"column": "archive", "updated_at": "2020-01-01T00:00:00.000Z"}));
}

/// In place of Claude Code, a program that fails at once and says where it ran. The rig has the launches that succeed.
fn configure(machine: &Machine, repository: &Path, settings: &str) {
    let program = machine.root.join("bin/claude");
    if !program.exists() {
        write_program(&program, "echo \"ran in $(pwd -P).\" >&2\nexit 1");
    }
    machine.config(&format!("[[projects]]\npath = {repository:?}\n{settings}"));
}

fn start(server: &Server, project: &Path, name: Option<&str>) -> String {
    let task = json!({"prompt": "Fix the login!", "worktree": true, "worktree_name": name, "background": true});
    let card = server.post("/api/cards", json!({"project": project, "task": task, "start": true}), None).json();
    card["id"].as_str().unwrap().to_owned()
}

/// The card once its launch has failed with these words.
#[track_caller]
fn ended(server: &Server, id: &str, words: &str) -> Value {
    let card = server.wait_for_card(id, json!({"operation": null, "launch_error": {}}));
    assert!(card["launch_error"]["message"].as_str().unwrap().contains(words), "{}", card["launch_error"]);
    card
}

fn command(server: &Server, id: &str, kind: &str) {
    let answer = server.post(&format!("/api/cards/{id}/commands"), json!({"type": kind}), None);
    assert_eq!(answer.status, 200, "{}", answer.body);
}

#[test]
fn a_new_worktree_gets_a_name_of_its_own_the_projects_files_and_its_set_up_once() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    commit(&machine, &repository, ".gitignore", ".env\nsecrets\nset-up\n");
    commit(&machine, &repository, "api/code", "x");
    put(&repository, ".env", "KEY=1\n");
    put(&repository, "api/.env", "KEY=2\n");
    put(&machine.root, "outside/key", "x");
    std::os::unix::fs::symlink("../outside", repository.join("secrets")).unwrap();
    let setup = "echo once >> set-up; echo PORT=1 >> .env; test -e $ANDON_PROJECT/../go || { echo no luck; exit 3; }";
    configure(&machine, &repository, &format!("copy = [\"**/.env\", \"secrets/*\"]\nsetup = '{setup}'"));
    let server = machine.serve();
    let folder = repository.join(".claude/worktrees");

    let first = start(&server, &repository.join("api"), None);
    let worktree = folder.join("fix-the-login");
    let card = json!({"column": "backlog", "worktree": worktree, "branch": "worktree-fix-the-login"});
    check(&ended(&server, &first, "(exit status: 3):\nno luck"), card);
    put(&machine.root, "go", "");
    for _ in 0..2 {
        command(&server, &first, "start");
        ended(&server, &first, &format!("ran in {}.", worktree.join("api").display()));
    }
    let read = |name: &str| fs::read_to_string(worktree.join(name)).unwrap();
    assert_eq!([read("set-up"), read("api/.env")], ["once\nonce\n", "KEY=2\n"]);
    assert!(!worktree.join("secrets").exists());
    check(&server.get(&format!("/api/cards/{first}/cleanup")), json!({"obstacles": []}));

    let twins = [start(&server, &repository, None), start(&server, &repository, None)];
    let mut branches = twins.map(|id| ended(&server, &id, "ran in")["branch"].as_str().unwrap().to_owned());
    branches.sort();
    assert_eq!(branches, ["worktree-fix-the-login-2", "worktree-fix-the-login-3"]);
    put(&folder, "taken/notes", "x");
    check(&ended(&server, &start(&server, &repository, Some("taken")), "already exists"), json!({"worktree": null}));
    assert_eq!(machine.git(&repository, &["status", "--porcelain"]), "");

    // Deleted by hand, it comes back with its commits.
    commit(&machine, &worktree, "kept", "x");
    fs::remove_dir_all(&worktree).unwrap();
    command(&server, &first, "start");
    ended(&server, &first, "ran in");
    assert_eq!([read("kept"), read("set-up")], ["x", "once\n"]);

    // A project that is itself a worktree gives its own commit, and is the base of the diff.
    let inner = start(&server, &worktree, Some("inner"));
    check(&ended(&server, &inner, "ran in"), json!({"project": repository, "worktree": folder.join("inner")}));
    let changes = server.get(&format!("/api/cards/{inner}/changes"));
    check(&changes, json!({"base": {"branch": "worktree-fix-the-login"}, "files": []}));
    assert!(folder.join("inner/kept").exists());
    assert_eq!(server.get("/api/cards?all=true").as_array().unwrap().len(), 5);

    machine.git(&machine.root, &["init", "-q", "empty"]);
    ended(&server, &start(&server, &machine.root.join("empty"), None), "has no commit");
    ended(&server, &start(&server, &machine.root.join("outside"), None), "is not a git checkout");
}

#[test]
fn stopping_a_launch_or_killing_andon_ends_its_set_up_command_and_all_that_it_started() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let sleep = find_program("sleep").unwrap();
    configure(&machine, &repository, &format!("setup = '{} 600 & echo $! > ../pid; wait'", sleep.display()));
    let server = machine.serve();
    let id = start(&server, &repository, None);
    server.wait_for_card(&id, json!({"column": "in_progress", "detail": "Running the set-up command…"}));
    eventually(|| fs::metadata(repository.join(".claude/worktrees/pid")).map_err(|error| error.to_string()));
    command(&server, &id, "stop");
    // Cleanup is refused for as long as any process is in the worktree.
    server.wait_for(&format!("/api/cards/{id}/cleanup"), json!({"obstacles": []}));
    check(&machine.card(&id), json!({"column": "backlog", "operation": null}));

    let pid = repository.join(".claude/worktrees/pid");
    fs::remove_file(&pid).unwrap();
    command(&server, &id, "start");
    eventually(|| fs::metadata(&pid).map_err(|error| error.to_string()));
    drop(server);
    machine.serve().wait_for(&format!("/api/cards/{id}/cleanup"), json!({"obstacles": []}));
}

#[test]
fn a_forks_worktree_starts_from_the_parents_files_and_a_cleaned_up_one_is_remade_on_resume() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    for name in ["edited", "gone", "was-a-folder/file"] {
        commit(&machine, &repository, name, "old\n");
    }
    commit(&machine, &repository, ".gitignore", ".env\nbuild\n");
    put(&repository, ".env", "the project's");
    configure(&machine, &repository, "copy = [\".env\"]");
    let parent = machine.worktree(&repository, "fix");
    commit(&machine, &parent, "committed", "x\n");
    fs::remove_file(parent.join("gone")).unwrap();
    fs::remove_dir_all(parent.join("was-a-folder")).unwrap();
    for name in ["edited", "new/file", "was-a-folder", ".env", "build/out"] {
        put(&parent, name, "the parent's");
    }
    machine.session_in("s", &parent).turn("Fix it");
    let server = machine.serve();

    let fork = machine.json(&["fork", "s", "--worktree"]);
    let (id, worktree) = (fork["id"].as_str().unwrap(), Path::new(fork["worktree"].as_str().unwrap()));
    assert_ne!(worktree, parent);
    assert_eq!(machine.run(&["diff", id]), machine.run(&["diff", "s"]));
    assert_eq!(fs::read_to_string(worktree.join(".env")).unwrap(), "the parent's");
    assert!(!worktree.join("build").exists());

    if lacks(&["tmux"]) {
        return;
    }
    machine.git(worktree, &["add", "."]);
    machine.git(worktree, &["commit", "-qm", "Keep"]);
    machine.git(worktree, &["tag", "kept"]);
    machine.run(&["cleanup", id]);
    assert!(!worktree.exists());
    command(&server, id, "resume");
    check(&ended(&server, id, "ran in"), json!({"worktree": worktree, "branch": fork["branch"]}));
    assert!(worktree.join("new/file").exists());

    // git calls the main checkout detached meanwhile, and its `rebase --abort` would drop the card's commits.
    machine.run(&["cleanup", id]);
    let branch = fork["branch"].as_str().unwrap();
    machine.git(&repository, &["-c", "sequence.editor=echo break >", "rebase", "-qi", "main", branch]);
    command(&server, id, "resume");
    ended(&server, id, "is checked out in");
    machine.git(&repository, &["rebase", "--abort"]);
    machine.git(&repository, &["switch", "-q", "main"]);
    command(&server, id, "resume");
    ended(&server, id, "ran in");

    // In what is left of a worktree, git would act on the main checkout.
    fs::remove_file(worktree.join(".git")).unwrap();
    command(&server, id, "resume");
    ended(&server, id, "is no longer a git worktree");
    assert!(worktree.join("new/file").exists());
}
