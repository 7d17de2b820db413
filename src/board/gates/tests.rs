//! `spellings.txt` as a table, and seeded properties of the reader.

use std::path::{Component, Path, PathBuf};

use proptest::prelude::*;

use super::call::{Call, Checkout, Disk, Machine, OWN_PROGRAM};
use super::*;

const PROJECT: &str = "/home/dev/src/shop";

/// One repository with a worktree, a few files, and `link` as a symlink to `db`.
struct SmallDisk;

impl Disk for SmallDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        path.components().fold(PathBuf::new(), |mut real, part| {
            match part {
                Component::ParentDir => _ = real.pop(),
                _ if part.as_os_str() == "link" => real.push("db"),
                _ => real.push(part),
            }
            real
        })
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let names = [".env", "README.md", "db", "server.pem"].map(str::to_owned);
        names.into_iter().filter(|_| folder == PROJECT).collect()
    }

    fn exists(&self, path: &Path) -> bool {
        self.names_in(path.parent().unwrap_or(path)).iter().any(|name| path.ends_with(name))
    }

    fn is_folder(&self, path: &Path) -> bool {
        ["db", "migrations", ".claude", "bin"].iter().any(|name| path.ends_with(name)) || path == PROJECT
    }

    fn checkout(&self, path: &Path) -> Option<Checkout> {
        let root = [PROJECT, "/trees/fix"].into_iter().find(|root| path.starts_with(root))?;
        Some(Checkout { root: root.into(), main: PROJECT.into() })
    }
}

/// `hit`, `ask` for a doubt, or `pass`. With no gate, it is the guard's verdict.
fn outcome(gate: Option<&Gate>, command: &str) -> &'static str {
    let variables = [("HOME", "/home/dev"), (OWN_PROGRAM, "/opt/bin/andon")];
    let machine =
        Machine { disk: &SmallDisk, variables: variables.map(|(name, value)| (name.into(), value.into())).into() };
    let call = Call {
        tool: "Bash".into(),
        dir: PROJECT.into(),
        command: Some(command.into()),
        names_hook_setting: command.contains("disableAllHooks"),
        files: Vec::new(),
    };
    let own = OwnFiles {
        private: vec!["/home/dev/.config/andon/config.toml".into(), "/home/dev/.local/share/andon".into()],
        open: vec!["/home/dev/.local/share/andon/images".into()],
        fixed: vec!["/opt/bin/andon".into(), "/home/dev/.claude/settings.json".into()],
    };
    let inquiry = Inquiry::new(&call, &machine, None);
    match gate.map_or_else(|| inquiry.guard(own), |gate| inquiry.judge(&Rule::new(gate))) {
        Some(verdict) if verdict.is_sure => "hit",
        Some(_) => "ask",
        None => "pass",
    }
}

fn gate(heading: &str) -> Option<Gate> {
    let (kind, text) = heading.split_once(' ')?;
    let (named, list) = (Gate { name: "it".into(), ..Gate::default() }, vec![text.to_owned()]);
    let gate = match kind {
        "command" => Gate { commands: list, ..named },
        "path" => Gate { paths: list, ..named },
        "project" => Gate { commands: vec!["git push".into()], project: Some(text.into()), ..named },
        _ => presets().into_iter().find(|preset| preset.gate.name == text).unwrap().gate,
    };
    Some(gate.checked().unwrap())
}

#[test]
fn each_spelling_has_its_outcome() {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for section in include_str!("spellings.txt").split("\n== ").skip(1) {
        let (heading, rows) = section.split_once('\n').unwrap();
        for (expected, command) in rows.lines().filter_map(|row| row.split_once(' ')) {
            let actual = outcome(gate(heading).as_ref(), &command.trim_start().replace('⏎', "\n").replace('⇥', "\t"));
            wrong.extend((actual != expected).then(|| format!("{heading}: {actual}, not {expected}: {command}")));
            count += 1;
        }
    }
    assert!(wrong.is_empty() && count > 400, "{count} rows, and these are wrong:\n{}", wrong.join("\n"));
}

#[test]
fn what_is_too_large_or_too_deep_asks() {
    let nested = |open: &str, close: &str, depth| format!("{}ls{}", open.repeat(depth), close.repeat(depth));
    let shapes = [
        ("$(echo ", ")"),
        ("\"$(echo ", ")\""),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if true; then ", "; fi"),
        ("case a in a) ", "\nesac"),
        ("echo ${a:-", "}"),
        ("cat <(", ")"),
        ("eval ", ""),
        ("env ", ""),
        ("coproc ", ""),
        ("! ", ""),
        ("a[", ""),
        ("(", ""),
        ("$((", ""),
    ];
    let pushes = gate("command git push");
    for (open, close) in shapes {
        for depth in [40, 2000] {
            assert_eq!(outcome(pushes.as_ref(), &nested(open, close, depth)), "ask", "{open} × {depth}");
        }
    }
    let too_much = [
        format!("echo {}", "a".repeat(200_000)),
        format!("cat <<E\n{}\nE", "a".repeat(2_000_000)),
        format!("echo{}", "\t{\ta".repeat(100_000)),
        format!("a=12345678; {}", "a=$a$a; ".repeat(60)),
        format!("echo {}", "{a,b}".repeat(40)),
        nested("for a in 1 2 3 4 5 6 7 8 9; do ", "; done", 9),
        "echo 99999999999999999999>a".to_owned(),
    ];
    for command in too_much {
        assert_eq!(outcome(pushes.as_ref(), &command), "ask", "{:.60}", command);
    }
    let long_file = format!("cat > a.js <<'E'\n{}E", "f((a, `${b}`, it's [\n".repeat(20_000));
    assert_eq!(outcome(pushes.as_ref(), &long_file), "pass");
    assert_eq!(outcome(pushes.as_ref(), &nested("echo \"$(", ")\"", 8)), "pass");
}

#[test]
fn a_denial_beats_an_ask_but_a_doubt_never_denies() {
    let asks = gate("command git").unwrap();
    let denies = Gate { name: "no".into(), deny: true, ..gate("command git push").unwrap() };
    let machine = Machine { disk: &SmallDisk, variables: Default::default() };
    for (command, expected) in [("git push", ("no", true)), ("git $X", ("it", false)), ("$X push", ("it", false))] {
        let call = Call { command: Some(command.into()), ..Call::default() };
        let inquiry = Inquiry::new(&call, &machine, None);
        let verdict = Verdict::strongest([&asks, &denies].iter().filter_map(|gate| inquiry.judge(&Rule::new(gate))));
        let verdict = verdict.unwrap();
        assert_eq!((verdict.hold.name.as_str(), verdict.denies), expected, "{command}");
    }
}

#[test]
fn a_tool_is_named_whole_by_a_glob_or_by_its_server() {
    for (pattern, tool, fits) in [
        ("webfetch", "WebFetch", true),
        ("Web", "WebFetch", false),
        ("Task", "Agent", true),
        ("mcp__github", "mcp__github__create_issue", true),
        ("mcp__git", "mcp__github__create_issue", false),
        ("mcp__*__delete_*", "mcp__db__delete_row", true),
        ("mcp__*__delete_*", "mcp__db__list_deleted", false),
    ] {
        assert_eq!(is_tool(pattern, tool), fits, "{pattern} on {tool}");
    }
}

/// Each runs the script that it is given.
const WRAPPINGS: [fn(&str) -> String; 12] = [
    |script| format!("cd /tmp && {{ {script}\n}}"),
    |script| format!("( {script}\n) | tail -1"),
    |script| format!("x=$( {script}\n)"),
    |script| format!("echo \"it's $( {script}\n)\""),
    |script| format!("if true; then {script}\nfi"),
    |script| format!("for a in b; do {script}\ndone"),
    |script| format!("cat <( {script}\n)"),
    |script| format!("bash -lc {}", quoted(script)),
    |script| format!("eval {}", quoted(script)),
    |script| format!("sudo -u root env A=b sh -c {}", quoted(script)),
    |script| format!("ssh host {}", quoted(script)),
    |script| format!("bash <<'E{0}'\n{script}\nE{0}", script.len()),
];

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

proptest! {
    #![proptest_config(crate::board::seeded(100))]

    #[test]
    fn no_wrapping_hides_a_push_or_makes_one_of_a_mention(layers in prop::collection::vec(0..WRAPPINGS.len(), 0..5)) {
        let wrapped = |script: &str| layers.iter().fold(script.to_owned(), |script, layer| WRAPPINGS[*layer](&script));
        let pushes = gate("command git push");
        prop_assert_eq!(outcome(pushes.as_ref(), &wrapped("git -C . push")), "hit");
        prop_assert_eq!(outcome(pushes.as_ref(), &wrapped("git commit -m 'git push'")), "pass");
    }

    #[test]
    fn any_text_in_a_commit_message_is_only_text(text in r#"(git push|[a #'"`$(){}\[\];&|<\\\né]){0,30}"#) {
        let pushes = gate("command git push");
        for commit in [format!("git commit -m {}", quoted(&text)), format!("git commit -m \"$(cat <<'E'\n{text}\nE\n)\"")] {
            prop_assert_eq!(outcome(pushes.as_ref(), &commit), "pass");
            prop_assert_eq!(outcome(pushes.as_ref(), &format!("{commit} && git push")), "hit");
        }
    }

    #[test]
    fn a_push_on_the_first_line_is_held_whatever_follows(
        text in r#"(cp |xargs |case |esac|for |bash -c |<<|E|\$\(|[a 1#'"`$(){}\[\],;&|<>~=\-\\\né]){0,25}"#,
    ) {
        let gate = Gate { paths: vec![".env".into()], ..gate("command git push").unwrap() };
        prop_assert_ne!(outcome(Some(&gate), &format!("git push\n{text}")), "pass");
    }
}
