//! The files from which the hook decides alone: the last good gates, and the sessions of the cards that have one.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::board::gates::{Gate, OwnFiles};
use crate::config::{Config, Places, create_private_dir, own_program, user_file, write_private};
use crate::error::{Error, Result};

pub struct GateFiles<'a>(pub &'a Places);

#[derive(Serialize, Deserialize)]
struct Compiled {
    /// Of the config's text.
    source_hash: u64,
    gates: Vec<Gate>,
}

#[derive(Default)]
pub struct InForce {
    pub gates: Vec<Gate>,
    /// Why these may not be all.
    pub fault: Option<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CardSessions {
    pub sessions: Vec<String>,
    pub job: Option<String>,
}

impl GateFiles<'_> {
    fn compiled(&self) -> PathBuf {
        self.0.data_dir.join("gates.json")
    }

    /// It exists only while a gate does. It is made after the compiled copy and removed before it.
    fn folder(&self) -> PathBuf {
        self.0.data_dir.join("gates")
    }

    /// Also if the data folder is closed to us, since then it cannot be ruled out.
    pub fn had_gates(&self) -> bool {
        self.folder().try_exists().unwrap_or_else(|cause| cause.kind() == ErrorKind::PermissionDenied)
    }

    /// Compiles the config again if it has changed. A copy that was lost is reported, and left to `repair`.
    pub fn in_force(&self) -> InForce {
        self.load(false).0
    }

    /// The same for the one process that may write, which also rebuilds a lost copy and says what it cannot write.
    pub fn repair(&self) -> (InForce, Result<()>) {
        self.load(true)
    }

    fn load(&self, repairs: bool) -> (InForce, Result<()>) {
        let (had_gates, file) = (self.had_gates(), &self.0.config_file);
        let (copy, text) = (read::<Compiled>(&self.compiled()), Config::read(file));
        let source_hash = text.as_ref().ok().map(|text| xxh3_64(text.as_bytes()));
        let names_gates = text.as_deref().is_ok_and(names_gates);
        let (last_good, lost) = match copy {
            // Some editors move the file away while they save it.
            Ok(Some(copy)) if had_gates && (Some(copy.source_hash) == source_hash || !(repairs || file.exists())) => {
                return (InForce { gates: copy.gates, fault: None }, Ok(()));
            }
            Ok(Some(copy)) => (Some(copy.gates), None),
            Ok(None) if had_gates => (None, Some("is missing".to_owned())),
            Err(cause) if had_gates || names_gates => (None, Some(format!("cannot be read: {cause}"))),
            _ if names_gates => (None, None),
            _ => return (InForce::default(), Ok(())),
        };
        match text.and_then(|text| Config::from_text(&text, file)).map(|config| config.gates.0) {
            Ok(gates) => match lost.as_ref().filter(|_| !repairs && !gates.is_empty()) {
                Some(lost) => {
                    let copy = self.compiled().display().to_string();
                    let fault =
                        format!("The compiled copy of your gates, {copy}, {lost}. `andon gate list` rebuilds it.");
                    (InForce { gates, fault: Some(fault) }, Ok(()))
                }
                None => {
                    // A replacement would keep its mode, which may be what is wrong with it.
                    if lost.is_some() {
                        _ = fs::remove_file(self.compiled());
                    }
                    let copy = Compiled { source_hash: source_hash.unwrap_or_default(), gates };
                    let stored = self.store(&copy);
                    (InForce { gates: copy.gates, fault: None }, stored)
                }
            },
            Err(mistake) => {
                let fault = format!("Your gates cannot be read, and there is no earlier copy of them. {mistake}.");
                (InForce { fault: last_good.is_none().then_some(fault), gates: last_good.unwrap_or_default() }, Ok(()))
            }
        }
    }

    fn store(&self, copy: &Compiled) -> Result<()> {
        if copy.gates.is_empty() {
            _ = fs::remove_dir_all(self.folder());
            _ = fs::remove_file(self.compiled());
            return Ok(());
        }
        // Hooks may do this at the same time, so each needs a draft of its own.
        user_file::replace(&self.compiled(), &serde_json::to_string(copy).expect("plain data"))?;
        create_private_dir(&self.folder())
    }

    /// By the card as its gate names it. A card that is not here has sessions that are not known yet.
    pub fn cards(&self) -> BTreeMap<String, CardSessions> {
        read(&self.folder().join("cards.json")).ok().flatten().unwrap_or_default()
    }

    pub fn set_cards(&self, cards: &BTreeMap<String, CardSessions>) -> Result<()> {
        if *cards == self.cards() { Ok(()) } else { write(&self.folder().join("cards.json"), cards) }
    }

    /// The session that came before another, or that a process has just ended. `key` must be fit for a file's name.
    pub fn earlier_session(&self, key: &str) -> Option<String> {
        read(&self.folder().join("earlier").join(key)).ok().flatten()
    }

    pub fn set_earlier_session(&self, key: &str, session: &str) {
        _ = write(&self.folder().join("earlier").join(key), &session);
    }

    /// The gates as the audit trail last heard of them.
    pub fn recorded(&self) -> Vec<Gate> {
        read(&self.0.data_dir.join("gates-recorded.json")).ok().flatten().unwrap_or_default()
    }

    pub fn set_recorded(&self, gates: &[Gate]) -> Result<()> {
        write(&self.0.data_dir.join("gates-recorded.json"), &gates)
    }

    pub fn own(&self, claude_settings: &str) -> OwnFiles {
        let places = self.0;
        let called = std::env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
        let programs = called.into_iter().chain(own_program().ok());
        OwnFiles {
            private: vec![places.config_file.clone(), places.data_dir.clone()],
            open: vec![places.data_dir.join("images")],
            fixed: programs.chain([places.claude_dir.join(claude_settings)]).collect(),
        }
    }
}

/// Lets a person with no gates skip the parser. It also takes `[[gate]]`, which is a typo for them.
fn names_gates(text: &str) -> bool {
    text.lines().any(|line| {
        let key = line.trim_start_matches(['\u{feff}', ' ', '\t', '[', '"', '\'']).to_lowercase();
        key.strip_prefix("gate")
            .is_some_and(|rest| rest.trim_start_matches(['s', ' ', '"', '\'']).starts_with([']', '=']))
    })
}

fn read<T: DeserializeOwned>(path: &Path) -> std::result::Result<Option<T>, String> {
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map(Some).map_err(|_| "it is damaged".to_owned()),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause.to_string()),
    }
}

fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    write_private(path, &serde_json::to_vec(value).map_err(|cause| Error::file("write", path, cause))?)
}
