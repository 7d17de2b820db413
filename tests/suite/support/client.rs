//! Commands that run beside the test, and the servers that they start.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{Machine, Running, eventually};

pub struct Client {
    pub process: Running,
    folder: tempfile::TempDir,
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [out, errors] = ["out", "errors"].map(|name| File::create(folder.path().join(name)).unwrap());
        Self { process: Running(command.stdout(out).stderr(errors).spawn().unwrap()), folder }
    }

    pub fn printed(&self) -> String {
        fs::read_to_string(self.folder.path().join("out")).unwrap()
    }

    pub fn errors(&self) -> String {
        fs::read_to_string(self.folder.path().join("errors")).unwrap()
    }

    /// Waits for these words on its standard error.
    #[track_caller]
    pub fn says(&self, words: &str) {
        eventually(|| if self.errors().contains(words) { Ok(()) } else { Err(self.errors()) });
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> i32 {
        eventually(|| self.process.0.try_wait().unwrap().ok_or_else(|| self.errors())).code().unwrap()
    }
}

/// Whatever server the machine's commands start. It gets a free port, and ends with the test.
pub struct Background<'a> {
    machine: &'a Machine,
    file: PathBuf,
}

impl<'a> Background<'a> {
    pub fn of(machine: &'a Machine) -> Self {
        machine.config("port = 0\n");
        Self { machine, file: machine.home.join("server.json") }
    }

    /// Its `server.json`.
    pub fn server(&self) -> Option<Value> {
        serde_json::from_slice(&fs::read(&self.file).ok()?).ok()
    }
}

impl Drop for Background<'_> {
    fn drop(&mut self) {
        _ = self.machine.andon(&["serve", "--stop"]).output();
    }
}
