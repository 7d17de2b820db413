use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, Server, Session, ago, find_program};

/// A home with nothing of the real user's in it, and only git and tmux on its path.
pub struct Machine {
    pub root: PathBuf,
    pub claude: PathBuf,
    pub home: PathBuf,
    _folder: TempDir,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("bin")).unwrap();
        for (name, path) in ["git", "tmux"].into_iter().filter_map(|name| Some((name, find_program(name)?))) {
            std::os::unix::fs::symlink(path, root.join("bin").join(name)).unwrap();
        }
        Self { claude: root.join("claude"), home: root.join("andon"), root, _folder: folder }
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.root).stdin(Stdio::null());
        command.env("PATH", self.root.join("bin")).env("HOME", &self.root).env("TMUX_TMPDIR", &self.root);
        command.env("TMPDIR", &self.root).env("ANDON_HOME", &self.home).env("CLAUDE_CONFIG_DIR", &self.claude);
        // Without an address, a D-Bus client falls back to the real user's bus.
        command.env("DBUS_SESSION_BUS_ADDRESS", self.bus()).env("DBUS_SYSTEM_BUS_ADDRESS", self.bus());
        command
    }

    /// Nothing listens there unless the test starts a bus.
    pub fn bus(&self) -> String {
        format!("unix:path={}/bus", self.root.display())
    }

    pub fn andon(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_andon"));
        command.args(arguments);
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        succeed(self.andon(arguments).output().unwrap())
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&succeed(self.andon(arguments).arg("--json").output().unwrap())).unwrap()
    }

    /// Returns what it printed on standard error.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.andon(arguments).output().unwrap();
        assert!(!output.status.success(), "{arguments:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub fn cards(&self) -> Value {
        self.json(&["list", "--all"])
    }

    #[track_caller]
    pub fn card(&self, name: &str) -> Value {
        self.json(&["show", name])
    }

    /// The count of each kind of problem that `doctor` finds in the local source.
    pub fn problems(&self) -> Value {
        let mut counts = json!({});
        for problem in self.json(&["doctor"])["sources"][0]["problems"].as_array().unwrap() {
            let count = &mut counts[problem["kind"].as_str().unwrap()];
            *count = (count.as_u64().unwrap_or(0) + problem["count"].as_u64().unwrap()).into();
        }
        counts
    }

    pub fn serve(&self) -> Server {
        Server::start(self.andon(&["serve", "--port", "0", "--no-open"]), &self.home)
    }

    pub fn config(&self, text: &str) {
        write(&self.home.join("config.toml"), text);
    }

    /// `path` is inside the Claude Code directory.
    pub fn write(&self, path: &str, content: impl ToString) {
        write(&self.claude.join(path), &content.to_string());
    }

    pub fn session(&self, id: &str) -> Session {
        Session::new(&self.claude, id, "/work-tree/shop")
    }

    pub fn session_in(&self, id: &str, dir: impl AsRef<Path>) -> Session {
        Session::new(&self.claude, id, dir.as_ref().to_str().unwrap())
    }

    pub fn job(&self, id: &str, fields: Value) {
        let mut state = json!({"name": id, "cwd": "/work-tree/shop", "createdAt": ago(600), "updatedAt": ago(0)});
        state.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.write(&format!("jobs/{id}/state.json"), state);
    }

    /// Stands in for Claude Code's process.
    pub fn process(&self) -> Running {
        Running(self.program(find_program("sleep").unwrap()).arg("600").spawn().unwrap())
    }

    #[track_caller]
    pub fn git(&self, dir: &Path, arguments: &[&str]) -> String {
        let mut git = self.program(self.root.join("bin/git"));
        git.current_dir(dir).args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]);
        succeed(git.args(arguments).output().unwrap())
    }

    pub fn repository(&self, name: &str) -> PathBuf {
        let dir = self.root.join(name);
        self.git(&self.root, &["init", "-q", "-b", "main", name]);
        self.git(&dir, &["commit", "-q", "--allow-empty", "-m", "First"]);
        dir
    }

    /// The branch has the worktree's name.
    pub fn worktree(&self, repository: &Path, name: &str) -> PathBuf {
        let dir = repository.join(".claude/worktrees").join(name);
        self.git(repository, &["worktree", "add", "-q", "-b", name, dir.to_str().unwrap()]);
        dir
    }

    /// Every file that andon wrote, with its content.
    pub fn stored_files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let mut files = Vec::new();
        let mut folders = vec![self.home.clone()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
                // A server may have renamed a draft since.
                if path.is_dir() {
                    folders.push(path)
                } else {
                    files.extend(fs::read(&path).map(|bytes| (path, bytes)))
                }
            }
        }
        files.sort();
        files
    }
}

/// In one step, as Claude Code does.
pub(super) fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path.with_extension("tmp"), content).unwrap();
    fs::rename(path.with_extension("tmp"), path).unwrap();
}

#[track_caller]
fn succeed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
