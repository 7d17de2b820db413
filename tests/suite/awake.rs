//! `keep_awake`, on a bus of the test's own, with a stand-in for logind that follows org.freedesktop.login1(5).
#![cfg(target_os = "linux")]

use std::io::{PipeReader, Read};
use std::os::fd::OwnedFd;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use serde_json::json;
use tokio::runtime::Runtime;

use crate::support::{Machine, Running, eventually, find_program, lacks};

const ON: &str = "keep_awake = true\n[notifications]\ngrace = \"0s\"\n";
const PATIENCE: Duration = Duration::from_secs(90);

/// What it holds off, and the end of the pipe that logind watches.
type Lock = (String, PipeReader);

struct Manager {
    allowed: &'static [&'static str],
    locks: Sender<Lock>,
}

#[zbus::interface(name = "org.freedesktop.login1.Manager")]
impl Manager {
    fn inhibit(&self, what: String, who: &str, why: &str, mode: &str) -> zbus::fdo::Result<zbus::zvariant::OwnedFd> {
        if !self.allowed.contains(&what.as_str()) || mode != "block" || who.is_empty() || why.is_empty() {
            return Err(zbus::fdo::Error::AccessDenied("Permission denied".to_owned()));
        }
        let (watched, held) = std::io::pipe().unwrap();
        self.locks.send((what, watched)).unwrap();
        Ok(OwnedFd::from(held).into())
    }
}

struct Logind {
    locks: Receiver<Lock>,
    _parts: (zbus::Connection, Runtime, Running),
}

impl Logind {
    fn start(machine: &Machine, allowed: &'static [&'static str]) -> Self {
        let rights = r#"<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>"#;
        let (address, (sender, locks)) = (machine.bus(), mpsc::channel());
        let config =
            format!(r#"<busconfig><listen>{address}</listen><policy context="default">{rights}</policy></busconfig>"#);
        std::fs::write(machine.root.join("bus.conf"), config).unwrap();
        let mut daemon = machine.program(find_program("dbus-daemon").unwrap());
        let bus = Running(daemon.args(["--nofork", "--config-file=bus.conf"]).spawn().unwrap());
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let connect = async || {
            let builder = zbus::connection::Builder::address(address.as_str())?.name("org.freedesktop.login1")?;
            builder.serve_at("/org/freedesktop/login1", Manager { allowed, locks: sender.clone() })?.build().await
        };
        let connection = eventually(|| runtime.block_on(connect()).map_err(|error| error.to_string()));
        Self { locks, _parts: (connection, runtime, bus) }
    }

    /// Waits for a lock. What it gives hears when that is released.
    #[track_caller]
    fn lock(&self, expected: &str) -> Receiver<()> {
        let ((what, mut watched), (tell, released)) = (self.locks.recv_timeout(PATIENCE).unwrap(), mpsc::channel());
        assert_eq!(what, expected);
        std::thread::spawn(move || watched.read_to_end(&mut Vec::new()).map(|_| tell.send(())));
        released
    }
}

#[test]
fn the_machine_stays_awake_only_while_a_card_of_its_own_works_and_the_server_lives() {
    if lacks(&["dbus-daemon"]) {
        return;
    }
    let machine = Machine::new();
    let (logind, process, session) =
        (Logind::start(&machine, &["sleep", "idle"]), machine.process(), machine.session("s"));
    let mut elsewhere = Machine::new();
    elsewhere.claude = machine.root.join("box");
    elsewhere.session("far").prompt("Far away").runs_in(1, "busy");
    let on = format!("{ON}[[sources]]\nname = \"box\"\ndir = \"~/box\"\n");
    session.prompt("Fix login").runs_in(process.0.id(), "busy");
    let mut server = machine.serve();
    server.wait_for_card("s", json!({"column": "in_progress"}));
    machine.run(&["doctor"]);
    assert!(logind.locks.try_recv().is_err(), "it is off by default");

    machine.config(&on);
    let released = logind.lock("sleep");
    server.wait_for_card("far", json!({"column": "in_progress"}));
    assert!(released.try_recv().is_err());
    session.reply("Done").runs_in(process.0.id(), "idle");
    released.recv_timeout(PATIENCE).unwrap();

    session.prompt("Go on").runs_in(process.0.id(), "busy");
    let released = logind.lock("sleep");
    machine.config("");
    released.recv_timeout(PATIENCE).unwrap();

    machine.config(&on);
    let released = logind.lock("sleep");
    server.process.kill();
    released.recv_timeout(PATIENCE).unwrap();
}

#[test]
fn a_login_that_may_not_block_sleep_holds_off_idleness_and_no_logind_is_reported() {
    if lacks(&["dbus-daemon"]) {
        return;
    }
    let machine = Machine::new();
    machine.config(ON);
    assert!(machine.run(&["doctor"]).contains("cannot be kept awake: logind gives no lock"));
    let process = machine.process();
    machine.session("s").prompt("Fix login").runs_in(process.0.id(), "busy");
    let server = machine.serve();
    let is_warned = |expected: bool| {
        let warnings = server.get("/api/status")["warnings"].to_string();
        if warnings.contains("kept awake") == expected { Ok(()) } else { Err(warnings) }
    };
    eventually(|| is_warned(true));

    let logind = Logind::start(&machine, &["idle"]);
    machine.config(&format!("retitle = false\n{ON}"));
    logind.lock("idle");
    eventually(|| is_warned(false));
}
