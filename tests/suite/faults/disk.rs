//! A full disk and a read-only one: a real file system, mounted in a namespace of the test's own.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::gates::{decision, payload};
use crate::support::{Machine, Running, Server, check, eventually, find_program, lacks};

/// A small disk, with andon's home on it.
struct Disk {
    machine: Machine,
    holder: Running,
}

impl Disk {
    fn mount() -> Option<Self> {
        if lacks(&["unshare", "nsenter", "mount"]) {
            return None;
        }
        let machine = Machine::new();
        fs::create_dir(&machine.home).unwrap();
        let script = r#"mount -t tmpfs -o size=4m,mode=700 tmpfs "$0" && touch "$0.mounted" && exec sleep 600"#;
        let mut unshare = Command::new("unshare");
        let holder = Running(unshare.args(["-Urm", "sh", "-c", script]).arg(&machine.home).spawn().unwrap());
        eventually(|| fs::metadata(machine.home.with_extension("mounted")).map_err(|cause| cause.to_string()));
        Some(Self { machine, holder })
    }

    fn inside(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = self.machine.program(find_program("nsenter").unwrap());
        command.args(["--preserve-credentials", "-U", "-m", "-t", &self.holder.0.id().to_string()]);
        command.arg(program).args(arguments);
        command
    }

    fn andon(&self, arguments: &[&str]) -> Command {
        self.inside(env!("CARGO_BIN_EXE_andon"), arguments)
    }

    /// The way to a file of the home from outside the namespace.
    fn path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/root{}/{name}", self.holder.0.id(), self.machine.home.display()).into()
    }

    /// Its output, or else its error.
    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let output = self.andon(arguments).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() { Ok(out) } else { Err(errors) }
    }

    #[track_caller]
    fn refuses(&self, arguments: &[&str], causes: &[&str]) {
        let error = self.run(arguments).expect_err(arguments[0]);
        assert!(causes.iter().any(|cause| error.contains(cause)) && error.contains("hint:"), "{arguments:?}: {error}");
    }

    fn fill(&self) {
        let mut filler = fs::File::options().create(true).append(true).open(self.path("filler")).unwrap();
        while filler.write_all(&[0; 4096]).is_ok() {}
    }

    fn gate_says(&self, command: &str) -> String {
        let mut hook = self.andon(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let call = payload("s", &self.machine.root, "Bash", json!({"command": command}));
        hook.stdin.as_mut().unwrap().write_all(call.as_bytes()).unwrap();
        decision(hook)
    }

    fn with_a_board() -> Option<Self> {
        let disk = Self::mount()?;
        disk.machine.session("s").turn("Go");
        disk.run(&["rename", "s", "Mine"]).unwrap();
        disk.run(&["gate", "add", "careful", "--command", "shred", "--deny"]).unwrap();
        Some(disk)
    }
}

const FULL: [&str; 2] = ["disk is full", "No space left"];

#[test]
fn a_server_on_a_full_disk_refuses_edits_goes_on_showing_and_heals() {
    let Some(disk) = Disk::with_a_board() else { return };
    let log = disk.machine.home.with_extension("log");
    let server = Server::logging_to(disk.andon(&["serve", "--port=0", "--no-open"]), &disk.path("server.json"), log);
    server.wait_for("/api/search?q=go", json!([{}]));
    server.wait_for("/api/history", json!({"sessions": 1}));
    let warns_of_it = |expected: bool| {
        eventually(|| {
            let warnings = server.get("/api/status")["warnings"].to_string();
            (FULL.iter().any(|cause| warnings.contains(cause)) == expected).then_some(()).ok_or(warnings)
        })
    };
    let config = fs::read(disk.path("config.toml")).unwrap();

    disk.fill();
    disk.refuses(&["rename", "s", "Lost"], &FULL);
    disk.refuses(&["gate", "add", "more", "--command", "rm"], &FULL);
    assert_eq!(fs::read(disk.path("config.toml")).unwrap(), config);
    assert!(disk.gate_says("shred x").starts_with("deny"));
    assert_eq!(disk.gate_says("ls"), "pass");
    let later = disk.machine.session("later");
    later.turn("Needle");
    server.wait_for_cards(json!([{"title": "Needle"}, {"title": "Mine"}]));
    warns_of_it(true);

    fs::remove_file(disk.path("filler")).unwrap();
    disk.run(&["pin", "s"]).unwrap();
    server.wait_for("/api/search?q=needle", json!([{"session_id": "later"}]));
    server.wait_for("/api/history", json!({"sessions": 2}));
    warns_of_it(false);
    drop(server);
    let card = serde_json::from_str(&disk.run(&["show", "s", "--json"]).unwrap()).unwrap();
    check(&card, json!({"title": "Mine", "pinned": true}));
}

#[test]
fn a_command_on_a_full_disk_says_so_and_harms_nothing() {
    let Some(disk) = Disk::with_a_board() else { return };
    disk.fill();
    for command in [&["rename", "s", "Lost"][..], &["serve", "--port=0", "--no-open"], &["hub", "serve", "--port=0"]] {
        disk.refuses(command, &FULL);
    }
    fs::remove_file(disk.path("filler")).unwrap();
    assert!(disk.run(&["list"]).unwrap().contains("Mine"));
}

#[test]
fn a_read_only_home_is_named_and_its_gates_still_hold() {
    let Some(disk) = Disk::with_a_board() else { return };
    let remount = ["-o", "remount,ro,bind", disk.machine.home.to_str().unwrap()];
    assert!(disk.inside(find_program("mount").unwrap(), &remount).status().unwrap().success());
    for command in [&["list"][..], &["pin", "s"], &["serve", "--port=0", "--no-open"], &["hub", "serve", "--port=0"]] {
        disk.refuses(command, &["Read-only file system"]);
    }
    assert!(disk.gate_says("shred x").starts_with("deny"));
    assert_eq!(disk.gate_says("ls"), "pass");
}
