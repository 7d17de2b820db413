//! andon's own parsers under libFuzzer. `scripts/fuzz` builds this, and names one in `ANDON_PARSER`.

#![no_main]
#![allow(dead_code, unused_imports, reason = "it takes in whole modules, and calls only their parsers")]

#[path = "../src/api"]
mod api {
    pub mod wire;
}
#[path = "../src/board/mod.rs"]
mod board;
#[path = "../src/claude/mod.rs"]
mod claude;
#[path = "../src/config/mod.rs"]
mod config;
#[path = "../src/error.rs"]
mod error;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::api::wire::link::{FromMachine, ToMachine, encode};
use crate::board::Time;
use crate::board::gates::call::{Checkout, Disk, Machine};
use crate::board::gates::{Gate, Inquiry, OwnFiles, Rule, presets};
use crate::board::search::Query;
use crate::claude::hooks::ask::Petition;
use crate::claude::hooks::{Event, Origin, Tracker};
use crate::claude::scan::Scanner;
use crate::claude::screen;
use crate::claude::transcript::{Conversation, LastTurn, Position, Turns, passages};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("ANDON_PARSER").expect("scripts/fuzz sets it"));
static CLAUDE_DIR: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match PARSER.as_str() {
        "transcript" => transcript(bytes),
        "hook" => hook(&text),
        "gate" => gate(&text),
        "query" => _ = Query::parse(&text, now(), &jiff::tz::TimeZone::UTC),
        "hub" => hub(&text),
        _ => screen(&text),
    }
});

fn now() -> Time {
    Time::from_millis(1_800_000_000_000)
}

fn transcript(bytes: &[u8]) {
    let path = CLAUDE_DIR.path().join("projects/-shop/s.jsonl");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    let mut scanner = Scanner::new(CLAUDE_DIR.path().into(), Default::default(), Default::default(), false);
    let paths = scanner.step(Instant::now() + Duration::from_secs(60), None).paths;
    _ = Conversation::new(&paths, None).unwrap().page(Position::End, 80, true).unwrap();
    _ = Turns::read(&paths).unwrap().cut(&LastTurn::Number(1));
    bytes.split(|byte| *byte == b'\n').for_each(|line| _ = passages(&path, line));
}

fn hook(text: &str) {
    let mut tracker = Tracker::default();
    for payload in text.lines() {
        let read = claude::gates::Payload::read(payload);
        claude::gates::label(&read.call(), read.input());
        if let Some(event) = Event::from_payload(payload, now(), Origin::default()) {
            Petition::new(payload, &event, || None).map(|petition| petition.for_audit());
            tracker.take(event, |_| false);
        }
    }
    tracker.report(&mut Default::default(), |_, _| true);
}

struct FullDisk;

impl Disk for FullDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn names_in(&self, _: &Path) -> Vec<String> {
        vec![".env".into(), "db".into()]
    }

    fn exists(&self, _: &Path) -> bool {
        true
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.ends_with("db")
    }

    fn checkout(&self, _: &Path) -> Option<Checkout> {
        Some(Checkout { root: "/shop".into(), main: "/shop".into() })
    }
}

/// The first word is a gate's pattern, and the rest a command.
fn gate(text: &str) {
    let (pattern, command) = text.split_once(' ').unwrap_or_default();
    let call =
        claude::gates::call("Bash", &serde_json::json!({"command": command.replace('⏎', "\n")}).to_string(), "/shop");
    let machine = Machine { disk: &FullDisk, variables: [("HOME".into(), "/home/dev".into())].into() };
    let inquiry = Inquiry::new(&call, &machine, None);
    let patterns = vec![pattern.to_owned()];
    let own = Gate { name: "it".into(), commands: patterns.clone(), paths: patterns, ..Gate::default() }.checked();
    for gate in presets().into_iter().map(|preset| preset.gate).chain(own) {
        inquiry.judge(&Rule::new(&gate));
    }
    inquiry.guard(OwnFiles { private: vec!["/home/dev/andon".into()], open: Vec::new(), fixed: Vec::new() });
}

/// What one side takes, it must be able to pass on to a replica that takes it too.
fn hub(text: &str) {
    if let Ok(message) = serde_json::from_str::<ToMachine>(text) {
        serde_json::from_str::<ToMachine>(&encode(&message)).unwrap();
    }
    if let Ok(message) = serde_json::from_str::<FromMachine>(text) {
        serde_json::from_str::<FromMachine>(&encode(&message)).unwrap();
        if let FromMachine::Changes(changes) = message {
            changes.cards.into_iter().for_each(|card| _ = card.shared.narrowed(&Default::default()));
        }
    }
}

fn screen(text: &str) {
    screen::InputBox::find(text).map(|input| input.shows_end_of(text));
    _ = (screen::start_up_dialog(text), screen::last_words(text), screen::shows_permission_dialog(text));
    board::secrets::Masker::default().text(text);
    assert!(!board::text::one_line(text, 300).contains(char::is_control));
}
