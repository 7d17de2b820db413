//! A scratch machine, and the means to fill it as Claude Code would.

pub mod bus;
pub mod client;
pub mod github;
mod machine;
pub mod rig;
mod server;
mod session;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

pub use machine::Machine;
use serde_json::Value;
pub use server::{Response, Server};
pub use session::{Session, ago};

pub const VERSIONS: [&str; 2] = ["2.1.142", "2.1.358"];

/// One black pixel.
pub const PNG: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9bU\0\0\0\x0a\
    IDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01H\xaf\xa4\x71\0\0\0\0IEND\xaeB\x60\x82";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Written by a child, since a fork on another thread could hold the file open, and then it cannot be run.
pub fn write_program(path: &Path, script: &str) {
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod 755 "$0""#;
    assert!(Command::new("/bin/sh").args(["-c", write]).arg(path).arg(script).status().unwrap().success());
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(name)).find(|path| path.is_file())
}

/// Says so past the test runner's capture. In CI nothing may be skipped.
pub fn skip(why: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "cannot skip in CI: {why}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: {why}\n").as_bytes()).unwrap();
}

pub fn lacks(programs: &[&str]) -> bool {
    let missing = programs.iter().find(|name| find_program(name).is_none());
    missing.inspect(|name| skip(&format!("{name} is not installed"))).is_some()
}

/// Polls until `probe` succeeds, and fails with its last error.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        match probe() {
            Ok(value) => return value,
            Err(last) if Instant::now() > deadline => panic!("gave up waiting: {last}"),
            Err(_) => std::thread::sleep(Duration::from_millis(25)),
        }
    }
}

/// Whether `actual` has all that `expected` has. Arrays must be of one length.
pub fn includes(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| actual.get(key).is_some_and(|found| includes(found, value)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| includes(a, e))
        }
        _ => actual == expected,
    }
}

#[track_caller]
pub fn check(actual: &Value, expected: Value) {
    assert!(includes(actual, &expected), "expected {expected}\nbut got {actual}");
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Running {
    /// Returns once it has stopped. Until a thread takes the signal, the others go on.
    pub fn suspend(&self) {
        use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
        kill_process(Pid::from_child(&self.0), Signal::STOP).unwrap();
        assert!(waitpid(Some(Pid::from_child(&self.0)), WaitOptions::UNTRACED).unwrap().unwrap().1.stopped());
    }

    pub fn kill(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}
