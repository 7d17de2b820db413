//! Completions, typed into the real shells in tmux.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Machine, eventually, find_program, lacks, write_program};

/// What is typed before Tab, and the title that must arrive.
const CASES: [(&str, &str); 12] = [
    ("Fix", "Fix the login form"),
    ("fix", "Fix the login form"),
    (r"Add\ t", "Add tests; then `touch ran` & more"),
    ("'Add d", "Add docs, it's time"),
    ("\"Say", r#"Say "hi" to $HOME! Or "bye""#),
    ("Run", "Run $(touch ran) * ?"),
    ("'Run", "Run $(touch ran) * ?"),
    ("\"Run", "Run $(touch ran) * ?"),
    ("修复", "修复 登录 🚀"),
    ("feat:", r"feat: a=b C:\temp\ [x] {y,z}"),
    ("Old", "Old and archived"),
    ("Quo", "Quote 'this'"),
];

fn board() -> Machine {
    let machine = Machine::new();
    let titles: std::collections::BTreeSet<_> = CASES.iter().map(|(_, title)| *title).collect();
    for (number, title) in titles.into_iter().enumerate() {
        let age = if title.starts_with("Old") { 10_000_000 } else { 0 };
        let session = machine.session(&format!("s{number}")).aged(age);
        session.turn("Go").record(json!({"type": "custom-title", "customTitle": title}));
    }
    machine
}

struct Terminal<'a>(&'a Machine);

impl Terminal<'_> {
    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.0.program("tmux");
        tmux.env("PATH", format!("{}/bin:/usr/bin:/bin", self.0.root.display())).env("LANG", "C.UTF-8");
        String::from_utf8(tmux.arg("-u").args(arguments).output().unwrap().stdout).unwrap()
    }

    /// Gives the arguments that the shell made of the line.
    fn enter(&self, line: &str) -> Vec<String> {
        let file = self.0.root.join("arguments");
        self.tmux(&["send-keys", "-l", &format!("{line}\r")]);
        let said = eventually(|| fs::read_to_string(&file).map_err(|_| self.tmux(&["capture-pane", "-p"])));
        fs::remove_file(file).unwrap();
        said.lines().map(str::to_owned).collect()
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

fn completes_in(shell: &str, start_up_file: &str, set_up: &str) {
    if lacks(&["tmux", shell]) {
        return;
    }
    let machine = board();
    let (_server, root) = (machine.serve(), &machine.root);
    // Only completing reaches andon. What is entered is written down.
    let andon = env!("CARGO_BIN_EXE_andon");
    let script =
        format!(r#"case $1 in complet*) exec {andon:?} "$@";; esac; printf '%s\n' "$@" > part; mv part arguments"#);
    write_program(&root.join("bin/andon"), &script);
    for folder in [".config/fish", ".local/share/fish/generated_completions", "my folder"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    fs::write(root.join("my picture.png"), "").unwrap();
    fs::write(root.join(start_up_file), format!("{set_up}\necho ready")).unwrap();
    let terminal = Terminal(&machine);
    terminal.tmux(&["new-session", "-d", "-x", "200", find_program(shell).unwrap().to_str().unwrap(), "-i"]);
    eventually(|| Some(terminal.tmux(&["capture-pane", "-p"])).filter(|it| it.contains("ready")).ok_or(String::new()));

    for (typed, title) in CASES {
        assert_eq!(terminal.enter(&format!("andon show {typed}\t")), ["show", title], "{typed}");
    }
    assert_eq!(terminal.enter("andon mov\tFix\tin_r\t--js\t"), ["move", "Fix the login form", "in_review", "--json"]);
    assert_eq!(terminal.enter("andon audit --card=Fix\t"), ["audit", "--card=Fix the login form"]);
    assert_eq!(terminal.enter("andon pr mer\tQuo\t"), ["pr", "merge", "Quote 'this'"]);
    assert_eq!(terminal.enter("andon new --image my\\ p\t"), ["new", "--image", "my picture.png"]);
    assert_eq!(terminal.enter("andon new --project my\t")[2].trim_end_matches('/'), "my folder");
    assert!(!root.join("ran").exists());
}

#[test]
fn bash_completes_titles_as_text() {
    completes_in("bash", ".bashrc", r#"eval "$(andon completions bash)""#);
}

#[test]
fn zsh_completes_titles_as_text() {
    completes_in("zsh", ".zshrc", r#"autoload -U compinit; compinit -uD; eval "$(andon completions zsh)""#);
}

#[test]
fn fish_completes_titles_as_text() {
    completes_in("fish", ".config/fish/config.fish", "andon completions fish | source");
}

/// What is offered for a line, without descriptions.
fn offered(machine: &Machine, line: &str) -> Vec<String> {
    machine.run(&["complete", "bash", "--", line]).lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn without_a_server_everything_that_has_a_name_is_completed_and_nothing_is_stored() {
    let machine = board();
    machine.config("[notifications.channels.desk]\nkind = \"desktop\"\n");
    machine.run(&["gate", "add", "No pushing", "--command", "git push"]);
    machine.run(&["rename", "Quote 'this'", "--", "--yes"]);
    let dashed: Value = machine.json(&["show", "s4"]);
    let stored = || fs::read(machine.home.join("andon.db")).unwrap();
    let before = stored();
    for (line, expected) in [
        ("andon pin Add", &["Add docs, it's time", "Add tests; then `touch ran` & more"][..]),
        ("ANDON_LOG=info andon combine s1 F", &["Fix the login form"]),
        ("andon restore ", &["Old and archived"]),
        ("andon gate remove ", &["No pushing"]),
        ("andon gate add x --preset pu", &["pushes"]),
        ("andon notify test ", &["desk"]),
        ("andon project set ", &["shop"]),
        ("andon new --permission-mode a", &["acceptEdits", "auto"]),
        ("andon usage --by pro", &["project"]),
        ("andon forget --y", &["--yes"]),
        ("andon exe", &[]),
    ] {
        let mut found = offered(&machine, line);
        found.sort();
        assert_eq!(found, expected, "{line}");
    }
    let all = offered(&machine, "andon forget ");
    assert!(dashed["title"] == "--yes" && all.iter().any(|word| dashed["id"] == **word), "{all:?}");
    assert!(!all.iter().any(|word| word.starts_with('-') || word.starts_with("Old")), "{all:?}");
    assert!(stored() == before && !machine.home.join("server.json").exists());
}

#[test]
fn a_server_that_hangs_does_not_hang_the_shell() {
    let machine = board();
    let server = machine.serve();
    server.wait_for_card("s2", json!({"title": "Fix the login form"}));
    server.process.suspend();
    assert_eq!(machine.run(&["complete", "bash", "andon show F"]), "");
    assert_eq!(offered(&machine, "andon sho"), ["show"]);
}
