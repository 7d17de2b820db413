//! The mock in `tests/github`, and a real `gh` that is logged in to it.

use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Machine, Response, Running, eventually, find_program, lacks, repository, skip};

pub const ENTERPRISE: &str = "github.example.com";

/// Runs the test with the current `gh`.
pub fn with_github(test: impl Fn(&Machine, &GitHub)) {
    run_with(current_gh().or_else(|| find_program("gh")), &test);
}

/// Runs the test with the system's `gh`, which on Debian 12 is 2.23, and again with the current one.
pub fn with_each_gh(test: impl Fn(&Machine, &GitHub)) {
    run_with(find_program("gh"), &test);
    run_with(current_gh(), &test);
}

fn current_gh() -> Option<PathBuf> {
    Some(Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("gh/bin/gh")).filter(|path| path.exists())
}

fn run_with(gh: Option<PathBuf>, test: &impl Fn(&Machine, &GitHub)) {
    let Some(gh) = gh else { return skip("a gh is not installed; scripts/test installs both") };
    if !repository().join("tests/github/node_modules").exists() {
        return skip("the mock of GitHub lacks its packages; scripts/test installs them");
    }
    if lacks(&["node", "git"]) {
        return;
    }
    println!("With {}", gh.display());
    let machine = Machine::new();
    std::os::unix::fs::symlink(gh, machine.root.join("bin/gh")).unwrap();
    test(&machine, &GitHub::start(&machine));
}

/// Fails the test as it ends, if a query was invalid.
pub struct GitHub<'a> {
    machine: &'a Machine,
    _process: Running,
}

impl<'a> GitHub<'a> {
    fn start(machine: &'a Machine) -> Self {
        let mut node = machine.program(find_program("node").unwrap());
        node.arg(repository().join("tests/github/main.js")).arg(&machine.root);
        let mut process = Running(node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().expect("the mock did not start").unwrap();
        Self { machine, _process: process }
    }

    #[track_caller]
    fn control(&self, request_line: &str, body: Value) -> Value {
        let stream = UnixStream::connect(self.machine.root.join("github.sock")).unwrap();
        Response::to(stream, "control", request_line, &[], &body.to_string()).json()
    }

    /// Merges into the state, which `tests/github/types.ts` describes.
    #[track_caller]
    pub fn patch(&self, changes: Value) {
        self.control("PATCH /state", changes);
    }

    /// Makes or changes it. `repo` is `owner/name`, or `host/owner/name`.
    #[track_caller]
    pub fn repository(&self, repo: &str, fields: Value) {
        self.patch(json!({"repositories": {repo: fields}}));
    }

    #[track_caller]
    pub fn pull_request(&self, repo: &str, number: u64, fields: Value) {
        self.repository(repo, json!({"pullRequests": {number.to_string(): fields}}));
    }

    #[track_caller]
    pub fn issue(&self, repo: &str, number: u64, fields: Value) {
        self.repository(repo, json!({"issues": {number.to_string(): fields}}));
    }

    pub fn state_of(&self, repo: &str) -> Value {
        self.control("GET /state", Value::Null)["repositories"][repo].take()
    }

    /// Backs `repo` with a bare repository, makes that a remote of `dir`, and pushes `main`. Returns the bare one.
    pub fn remote(&self, dir: &Path, remote: &str, repo: &str) -> PathBuf {
        let host = if repo.matches('/').count() == 1 { "github.com/" } else { "" };
        let (url, bare) = (format!("https://{host}{repo}.git"), self.machine.root.join(format!("hosted/{repo}.git")));
        let git = |arguments: &[&str]| self.machine.git(dir, arguments);
        git(&["init", "-q", "--bare", "-b", "main", bare.to_str().unwrap()]);
        git(&["config", "--global", &format!("url.{}.insteadOf", bare.display()), &url]);
        git(&["remote", "add", remote, &url]);
        git(&["push", "-q", remote, "main"]);
        git(&["remote", "set-head", remote, "main"]);
        self.repository(repo, json!({"git": bare}));
        bare
    }

    pub fn fault(&self, fault: Value) {
        self.control("POST /faults", fault);
    }

    /// Also lets go of the requests that hang.
    pub fn clear_faults(&self) {
        self.control("DELETE /faults", Value::Null);
    }

    pub fn requests(&self) -> Vec<Value> {
        serde_json::from_value(self.control("GET /requests", Value::Null)).unwrap()
    }

    pub fn points(&self) -> u64 {
        self.requests().iter().filter_map(|request| request["points"].as_u64()).sum()
    }

    pub fn wait_until_a_request_hangs(&self) {
        let hangs = |request: &Value| request["status"].is_null();
        eventually(|| self.requests().iter().any(hangs).then_some(()).ok_or("no request hangs".to_owned()));
    }

    /// Those that are taken do not fail the test.
    pub fn take_mistakes(&self) -> Vec<String> {
        serde_json::from_value(self.control("DELETE /mistakes", Value::Null)).unwrap()
    }
}

impl Drop for GitHub<'_> {
    fn drop(&mut self) {
        let mistakes = self.take_mistakes().join("\n\n");
        if std::thread::panicking() {
            eprintln!("{mistakes}");
        } else {
            assert!(mistakes.is_empty(), "{mistakes}");
        }
    }
}
