use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::desk::Desk;
use super::viewer::Viewer;
use crate::support::{Machine, check, eventually, lacks, write_program};

const IDLE: &str = "seq 200; echo ready; exec cat";

#[test]
fn shells_open_in_the_cards_folder_outlive_andon_and_close() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(IDLE);
    let machine = &desk.machine;
    assert!(!desk.wait_for_screen(&[], "ready").contains("\n150\n"));
    assert!(desk.wait_for_screen(&["--scrollback", "100"], "\n150\n").ends_with("200\nready\n"));
    assert_eq!(machine.run(&["shell", "s"]), "shell-1\n");
    assert!(machine.fail(&["capture", "s", "--terminal", "shell-10"]).contains("no terminal"));

    let server = desk.serve();
    let ask = |request: &str| server.raw(request, &[&server.bearer()], "");
    let mut viewer = Viewer::open(&server, "s/terminals/shell-1");
    assert_eq!(viewer.read(), None);
    viewer.press("pwd; sleep 600\r");
    desk.wait_for_screen(&["--terminal", "shell-1"], desk.dir.to_str().unwrap());
    server.wait_for("/api/cards/s/terminals", json!([{"id": "claude"}, {"id": "shell-1", "running": "sleep"}]));

    std::thread::scope(|scope| {
        for _ in 2..=10 {
            scope.spawn(|| assert_eq!(ask("POST /api/cards/s/terminals").status, 200));
        }
    });
    assert!(machine.fail(&["shell", "s"]).contains("10 shells"));
    assert_eq!(ask("DELETE /api/cards/s/terminals/claude").status, 409);
    assert_eq!(ask("DELETE /api/cards/s/terminals/shell-1").status, 200);
    assert_eq!(viewer.ending(), json!({"type": "ended"}));
    // Not shell-10, which it is a prefix of.
    assert_eq!(ask("DELETE /api/cards/s/terminals/shell-1").status, 404);
    let shells = (2..=10).map(|number| json!({"id": format!("shell-{number}"), "running": null}));
    server.wait_for("/api/cards/s/terminals", [json!({"id": "claude"})].into_iter().chain(shells).collect());

    fs::remove_dir(&desk.dir).unwrap();
    assert!(machine.fail(&["shell", "s"]).contains("does not exist"));
}

#[test]
fn a_pane_that_a_tmux_hook_puts_in_front_is_not_taken_for_the_shell() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(IDLE);
    let hook = "set-hook -g after-new-session 'split-window -b \"echo sidebar; read line\"'\n";
    fs::write(desk.machine.root.join(".tmux.conf"), hook).unwrap();
    desk.machine.run(&["shell", "s"]);
    desk.wait_for_tmux("default", &["list-panes", "-a", "-F", "#{pane_id}"], "%1\n%0");
    desk.tmux("default", &["send-keys", "-t", "%0", "echo the sh''ell", "Enter"]);
    desk.wait_for_screen(&["--terminal", "shell-1"], "the shell");
    desk.tmux("default", &["kill-server"]);
}

#[test]
fn attach_works_from_another_tmux_and_from_inside_the_same_one() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(IDLE);
    assert!(desk.machine.fail(&["attach", "s"]).contains("needs a terminal"));
    check(&desk.machine.json(&["attach", "s"]), json!({"pane": desk.pane, "target": "$0:@0.%0"}));
    let andon = env!("CARGO_BIN_EXE_andon");
    let clients = ["list-clients", "-F", "#{session_name} #{pane_id}"];

    desk.tmux("own", &["new-window", "-t", "mine"]);
    desk.tmux("outer", &["new", "-d", andon, "attach", "s"]);
    desk.wait_for_tmux("own", &clients, "mine %0");
    // It holds no lock meanwhile.
    desk.wait_for_screen(&[], "ready");

    desk.tmux("own", &["new", "-d", "-s", "other", "/bin/sh", "-c", "read _; \"$0\" attach s; read _", andon]);
    desk.tmux("own", &["switch-client", "-t", "other"]);
    desk.wait_for_tmux("own", &clients, "other %2");
    desk.tmux("own", &["send-keys", "-t", "other", "Enter"]);
    desk.wait_for_tmux("own", &clients, "mine %0");
}

#[test]
fn without_tmux_a_shell_is_refused_with_the_install_hint() {
    let machine = Machine::new();
    _ = fs::remove_file(machine.root.join("bin/tmux"));
    machine.session_in("s", &machine.root).turn("Fix the build");
    assert!(machine.fail(&["shell", "s"]).contains("apt install tmux"));
    assert_eq!(machine.serve().get("/api/cards/s/terminals"), json!([]));
}

#[test]
fn the_editor_opens_only_what_is_in_the_cards_folder() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(IDLE);
    let (machine, dir) = (&desk.machine, desk.dir.to_str().unwrap());
    let install = |name: &str, script: &str| write_program(&machine.root.join("bin").join(name), script);
    fs::write(desk.dir.join("-a $(b).rs"), "").unwrap();
    symlink(machine.root.join(".tmux.conf"), desk.dir.join("link")).unwrap();
    assert!(machine.fail(&["open", "s"]).contains("No editor was found"));

    install("code", r#"printf '%s|' "$@" > "$HOME/opened""#);
    let opened = machine.run(&["open", "s", "--line", "7", "--", "-a $(b).rs"]);
    assert_eq!(opened, "Opened in code.\n");
    eventually(|| {
        let arguments = fs::read_to_string(machine.root.join("opened")).unwrap_or_default();
        (arguments == format!("{dir}|--goto|{dir}/-a $(b).rs:7|")).then_some(()).ok_or(arguments)
    });
    for outside in ["../.tmux.conf", "link", machine.root.to_str().unwrap()] {
        assert!(machine.fail(&["open", "s", outside]).contains("outside the card's folder"), "{outside}");
    }
    assert!(machine.fail(&["open", "s", "gone.rs"]).contains("gone.rs"));

    install("nvim", r#"printf '%s|' "$@"; read _"#);
    machine.config("editor = \"~/bin/nvim --cmd 'set nu;'\"");
    assert_eq!(machine.json(&["open", "s"]), json!({"editor": "nvim", "terminal": "shell-1"}));
    desk.wait_for_screen(&["--terminal", "shell-1"], &format!("--cmd|set nu;|{dir}|"));
    machine.config("editor = \"missing\"");
    assert!(machine.fail(&["open", "s"]).contains("The editor “missing” was not found"));
}
