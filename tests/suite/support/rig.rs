//! The real Claude Code. Its pids are private to the sandbox, so each test runs itself again in there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{Server, VERSIONS, eventually, lacks, repository, skip};

const VERSION_VARIABLE: &str = "ANDON_RIG_VERSION";
pub const ANDON: &str = "/mnt/build/andon";

pub fn in_the_rig(story: fn(&Rig)) {
    if let Ok(version) = std::env::var(VERSION_VARIABLE) {
        return story(&Rig::new(version));
    }
    if !cfg!(target_os = "linux") {
        return skip("the rig needs Linux");
    }
    if lacks(&["tmux", "python3", "unshare"]) {
        return;
    }
    let home = std::env::home_dir().unwrap();
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = variable("CLAUDE_SANDBOX_CACHE")
        .unwrap_or_else(|| variable("XDG_CACHE_HOME").unwrap_or(home.join(".cache")).join("claude-sandbox"));
    if !VERSIONS.iter().all(|version| cache.join(version).exists()) {
        return skip("the rig's Claude Code is not installed; scripts/test installs it");
    }
    let build = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mounted = build.path().join("build");
    fs::create_dir(&mounted).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_andon"), mounted.join("andon")).unwrap();
    fs::hard_link(std::env::current_exe().unwrap(), mounted.join("suite")).unwrap();
    for version in VERSIONS {
        let mut sandbox = Command::new(repository().join("tests/rig/claude-sandbox"));
        sandbox
            .args(["--version", version, "--env", &format!("{VERSION_VARIABLE}={version}"), "--mount"])
            .arg(&mounted);
        let output = sandbox
            .args([
                "--",
                "timeout",
                "--foreground",
                "600",
                "/mnt/build/suite",
                "--exact",
                std::thread::current().name().unwrap(),
            ])
            .output()
            .unwrap();
        let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(printed.contains("1 passed"), "Claude Code {version}:\n{printed}\n{errors}");
    }
}

pub struct Rig {
    pub is_old: bool,
    pub server: Server,
}

#[track_caller]
pub fn run(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).env("ANDON_HOME", "/tmp/andon").output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a command of andon with `--json`.
#[track_caller]
pub fn andon(arguments: &[&str]) -> Value {
    let (command, rest) =
        arguments.split_at(arguments.iter().position(|word| *word == "--").unwrap_or(arguments.len()));
    serde_json::from_str(&run(ANDON, &[command, &["--json"], rest].concat())).unwrap()
}

/// Returns what it printed on standard error.
#[track_caller]
pub fn andon_fails(arguments: &[&str]) -> String {
    let output = Command::new(ANDON).args(arguments).env("ANDON_HOME", "/tmp/andon").output().unwrap();
    assert!(!output.status.success(), "{arguments:?} succeeded: {}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8(output.stderr).unwrap()
}

/// For each request that the mock API got for a conversation, the texts of its user messages.
pub fn requests() -> Vec<Vec<String>> {
    let log = fs::read_to_string("/home/dev/api-requests.jsonl").unwrap_or_default();
    let bodies =
        log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).map(|mut row| row["body"].take());
    let texts = |message: &Value| match &message["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str().map(str::to_owned)).collect(),
        text => Vec::from_iter(text.as_str().map(str::to_owned)),
    };
    let said = |body: Value| {
        let from_user = body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
        from_user.flat_map(texts).filter(|text| !text.starts_with("<system-reminder>")).collect()
    };
    bodies.filter(|body| body["tools"].as_array().is_some_and(|tools| !tools.is_empty())).map(said).collect()
}

/// The user messages of the last request that holds this text, once there is one.
#[track_caller]
pub fn request_with(text: &str) -> Vec<String> {
    eventually(|| {
        let all = requests();
        let found = all.iter().rfind(|said| said.iter().any(|message| message.contains(text)));
        found.cloned().ok_or_else(|| format!("no request holds {text:?}; the last was {:#?}", all.last()))
    })
}

/// A terminal that andon made is on the default server, and any other on one of the test's own.
fn server_of(arguments: &[&str]) -> [&'static str; 2] {
    ["-L", if arguments.iter().any(|word| word.starts_with("andon-")) { "default" } else { "not-the-default" }]
}

/// The tmux session that andon makes for a card. `role` is `claude`, `job` or `shell-N`.
pub fn terminal_of(card: &Value, role: &str) -> String {
    let id = card["id"].as_str().unwrap();
    format!("andon-{}-{role}", &id[id.len() - 8..])
}

pub fn tmux(arguments: &[&str]) -> String {
    run("tmux", &[&server_of(arguments), arguments].concat())
}

pub fn wait_for_screen(terminal: &str, mut wanted: impl FnMut(&str) -> bool) {
    eventually(|| {
        let screen = tmux(&["capture-pane", "-p", "-J", "-t", terminal]);
        if wanted(&screen) { Ok(()) } else { Err(screen) }
    });
}

/// What is in the input box, which lies between the last two rules.
pub fn input(screen: &str) -> Option<String> {
    let lines: Vec<&str> = screen.lines().collect();
    let mut parts = lines.rsplit(|line| line.starts_with("──"));
    parts.nth(1).map(|part| part.concat()).filter(|text| text.starts_with('❯'))
}

pub fn press(terminal: &str, key: &str) {
    tmux(&["send-keys", "-t", terminal, key]);
}

/// A key that comes just as a dialog or a line of text does may be dropped, so it is pressed until it has its effect.
/// That must show at several looks in a row, since a screen can be caught half drawn.
pub fn press_until(terminal: &str, key: &str, done: impl Fn(&str) -> bool) {
    const LOOKS: usize = 4;
    let (mut polls, mut good_looks) = (0, 0);
    eventually(|| {
        let screen = Command::new("tmux")
            .args(server_of(&[terminal]))
            .args(["capture-pane", "-p", "-J", "-t", terminal])
            .output()
            .unwrap();
        let screen = String::from_utf8_lossy(&screen.stdout);
        good_looks = if done(&screen) { good_looks + 1 } else { 0 };
        if good_looks > 0 {
            return if good_looks == LOOKS { Ok(()) } else { Err(screen.into_owned()) };
        }
        if polls % 60 == 0 {
            press(terminal, key);
        }
        polls += 1;
        Err(screen.into_owned())
    });
}

pub fn submit(terminal: &str, text: &str) {
    let is_typed =
        |screen: &str| input(screen).is_some_and(|typed| typed.replace(' ', "").contains(&text.replace(' ', "")));
    wait_for_screen(terminal, |screen| input(screen).is_some());
    tmux(&["send-keys", "-t", terminal, "-l", text]);
    wait_for_screen(terminal, is_typed);
    press_until(terminal, "Enter", |screen| !is_typed(screen));
}

/// Under load, 2.1.142 can stay at "Attaching…" until the terminal changes its size.
pub fn attach_job(terminal: &str, job: &str) {
    tmux(&["new", "-d", "-s", terminal, "-x", "200", "-y", "50", "claude", "attach", job]);
    let mut polls = 0;
    wait_for_screen(terminal, |screen| {
        polls += 1;
        if polls % 80 == 0 {
            tmux(&["resize-window", "-t", terminal, "-x", &(200 + polls / 80).to_string()]);
        }
        input(screen).is_some()
    });
}

pub fn answer(terminal: &str, dialog: &str, key: &str) {
    wait_for_screen(terminal, |screen| screen.contains(dialog));
    press_until(terminal, key, |screen| !screen.contains(dialog));
}

pub fn serve(variables: &[(&str, &str)]) -> Server {
    let mut serve = Command::new(ANDON);
    serve.args(["serve", "--port=0", "--no-open"]).env("ANDON_HOME", "/tmp/andon").envs(variables.iter().copied());
    Server::start(serve, Path::new("/tmp/andon"))
}

impl Rig {
    fn new(version: String) -> Self {
        Self { is_old: version == VERSIONS[0], server: serve(&[]) }
    }

    /// As `kill -9` does. Commands then run with no server.
    pub fn kill_server(&self) {
        self.kill(&self.server.process.0.id().into());
    }

    pub fn open(&self, terminal: &str, arguments: &[&str]) {
        let claude = ["new", "-d", "-s", terminal, "-x", "200", "-y", "50", "claude", "--permission-mode", "default"];
        tmux(&[&claude, arguments].concat());
        wait_for_screen(terminal, |screen| input(screen).is_some());
    }

    pub fn start_job(&self, name: &str, prompt: &str) {
        run("claude", &["--bg", "--name", name, "--permission-mode", "default", prompt]);
    }

    /// Waits until the board has this one card and no other.
    #[track_caller]
    pub fn only_card(&self, expected: Value) -> Value {
        self.server.wait_for_cards(json!([expected]))[0].clone()
    }

    #[track_caller]
    pub fn was_never_done(&self, card: &str) {
        let timeline = self.server.get(&format!("/api/cards/{card}/timeline"));
        let columns: Vec<_> =
            timeline.as_array().unwrap().iter().filter_map(|entry| entry["column"].as_str()).collect();
        assert!(columns.contains(&"waiting") && !columns.contains(&"done"), "{timeline:#}");
    }

    pub fn session_file(&self, card: &Value) -> Value {
        let files = fs::read_dir("/home/dev/.claude/sessions").unwrap().map(|entry| entry.unwrap().path());
        let files = files.filter_map(|path| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok());
        let own = files.filter(|file| card["session_ids"].as_array().unwrap().contains(&file["sessionId"]));
        // The newest, since 2.1.142 can write its file once more as it exits.
        own.max_by_key(|file| file["startedAt"].as_u64()).unwrap()
    }

    /// Returns once its locks and its port are free, which is when its last thread has ended.
    pub fn kill(&self, pid: &Value) {
        run("sh", &["-c", &format!("kill -9 {pid}")]);
        eventually(|| match fs::read_to_string(format!("/proc/{pid}/status")) {
            Ok(status) if !(status.contains("State:\tZ") && status.contains("Threads:\t1\n")) => Err(status),
            _ => Ok(()),
        });
    }

    #[track_caller]
    pub fn doctor_agrees(&self) {
        let report = eventually(|| {
            let report: Value = serde_json::from_str(&run(ANDON, &["doctor", "--json"])).unwrap();
            let agrees =
                report["comparison"]["differences"] == json!([]) && report["sources"][0]["problems"] == json!([]);
            if agrees { Ok(report) } else { Err(format!("{report:#}")) }
        });
        assert_eq!(report["comparison"]["listed"] == 0, self.is_old, "{report:#}");
    }
}

/// The sandbox ends with the test, so this is all that will be known of a failure.
impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        for file in fs::read_dir("/home/dev/.claude/sessions").into_iter().flatten().flatten() {
            let path = file.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                print_end(&path.display().to_string(), &fs::read(&path).unwrap_or_default());
            }
        }
        for job in fs::read_dir("/home/dev/.claude/jobs").into_iter().flatten().flatten() {
            let state = fs::read_to_string(job.path().join("state.json")).unwrap_or_default();
            print_end(&job.path().display().to_string(), state.replace('\n', "").as_bytes());
        }
        print_end("The server's log", &fs::read(&self.server.log).unwrap_or_default());
        print_end("The daemon's log", &fs::read("/home/dev/.claude/daemon.log").unwrap_or_default());
        for server in ["default", "not-the-default"] {
            let ask = |arguments: &[&str]| {
                let output = Command::new("tmux").args(["-L", server]).args(arguments).output();
                output.map(|output| output.stdout).unwrap_or_default()
            };
            for pane in String::from_utf8_lossy(&ask(&["list-panes", "-a", "-F", "#S:#I.#P"])).lines() {
                print_end(&format!("The screen of {pane}"), &ask(&["capture-pane", "-p", "-t", pane]));
            }
        }
    }
}

fn print_end(title: &str, text: &[u8]) {
    const MAX_LINES: usize = 20;
    let text = String::from_utf8_lossy(text);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    eprintln!("== {title}\n{}", lines[lines.len().saturating_sub(MAX_LINES)..].join("\n"));
}
