//! The board file, which is also what crosses the API for an export and for every import.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::board::Time;
use crate::board::text::{inert_json, one_line};
use crate::board::transfer::{ImportedCard, LeftOut, Maker, SavedCard};
use crate::config::Project;
use crate::config::user_file::BYTE_ORDER_MARK;
use crate::error::{Error, ErrorKind, Result};

pub const MAX_FILE_BYTES: usize = 256 << 20;
pub const MAX_CARDS: usize = 100_000;
const MAX_PROJECTS: usize = 1000;
const MAX_FORGOTTEN: usize = 10_000;
const FORMAT: &str = "andon-board";
const VERSION: u64 = 1;

/// Each item of a list is read by itself, so a bad one costs no other.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct BoardFile {
    /// `andon-board`.
    pub format: String,
    /// 1.
    pub version: u64,
    pub made_by: Maker,
    pub exported_at: Option<Time>,
    /// Names the board that exported it.
    pub board: Option<String>,
    pub settings: SavedSettings,
    #[schema(value_type = Vec<SavedProject>)]
    #[serde(deserialize_with = "super::bounded::list")]
    pub projects: Vec<Box<RawValue>>,
    #[schema(value_type = Vec<SavedCard>)]
    #[serde(deserialize_with = "super::bounded::list")]
    pub cards: Vec<Box<RawValue>>,
    /// The ids and hashes that keep forgotten cards from coming back.
    #[schema(value_type = Vec<Object>)]
    #[serde(deserialize_with = "super::bounded::list")]
    pub forgotten: Vec<Box<RawValue>>,
    /// In Base64, by the names that tasks and queued prompts use.
    pub images: BTreeMap<String, String>,
    /// An export never has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pushover: Option<PushoverKeys>,
}

/// Those that decide what the cards show. Null is the default.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SavedSettings {
    pub archive_after: Option<String>,
    pub retitle: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct SavedProject {
    pub path: String,
    #[serde(default)]
    pub settings: Project,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PushoverKeys {
    pub user: String,
    pub token: String,
}

#[derive(Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ImportQuery {
    /// Report what would happen, and change nothing
    pub dry_run: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    pub dry_run: bool,
    pub cards: Vec<ImportedCard>,
    /// How many of the cards that the other board had forgotten are now forgotten here.
    pub forgotten: usize,
    /// What was added to `config.toml`, without the values.
    pub settings: Vec<ImportedSettings>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ImportedSettings {
    /// A project's path, `general` or `pushover`.
    pub subject: String,
    pub keys: Vec<String>,
}

impl BoardFile {
    pub fn new(made_by: Maker) -> Self {
        Self { format: FORMAT.to_owned(), version: VERSION, made_by, ..Self::default() }
    }

    /// `name` is what a refusal calls it.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let refuse = |why: &str, hint: &str| Error::new(ErrorKind::Invalid, format!("{name} {why}"), hint);
        let from_export = "Give a file that `andon export --board` wrote.";
        let text = as_text(bytes, name)?;
        // The rest of a later version may have any shape.
        let top: BTreeMap<String, &RawValue> = serde_json::from_str(text).map_err(|cause| match cause.is_data() {
            true => refuse("is not a board file", from_export),
            false => refuse(&format!("is not whole JSON: {cause}"), from_export),
        })?;
        let field = |key: &str| top.get(key).map(|value| value.get());
        if field("format").and_then(|raw| serde_json::from_str::<String>(raw).ok()).as_deref() != Some(FORMAT) {
            let hint = if top.contains_key("links") {
                "For Kanban Code, run `andon import kanban-code`."
            } else {
                from_export
            };
            return Err(refuse("is not a board file", hint));
        }
        match field("version").and_then(|raw| raw.parse::<u64>().ok()) {
            Some(VERSION) => {}
            Some(later) if later > VERSION => {
                let why = format!("has version {later} of the format, and this andon reads version {VERSION}");
                return Err(refuse(&why, "Upgrade andon. Nothing was imported."));
            }
            _ => return Err(refuse("has no `version` such as 1", from_export)),
        }
        let file: Self = read(text).map_err(|cause| refuse(&format!("cannot be read: {cause}"), from_export))?;
        file.check_counts(name).map(|()| file)
    }

    pub fn check_counts(&self, name: &str) -> Result<()> {
        let lists = [
            (&self.cards, MAX_CARDS, "cards"),
            (&self.projects, MAX_PROJECTS, "projects"),
            (&self.forgotten, MAX_FORGOTTEN, "forgotten cards"),
        ];
        lists.into_iter().find(|(list, limit, _)| list.len() > *limit).map_or(Ok(()), |(list, limit, what)| {
            let message = format!("{name} has {} {what}, and one import takes {limit}", list.len());
            Err(Error::new(ErrorKind::TooLarge, message, "Divide them among several files."))
        })
    }

    /// With each item of a list on one line.
    pub fn to_bytes(&self) -> Vec<u8> {
        let json = serde_json::to_string_pretty(self).expect("a board holds only plain data");
        (inert_json(json) + "\n").into_bytes()
    }
}

pub fn item(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("a board holds only plain data")
}

/// A failure names the field, and quotes no text, which may be a secret.
pub fn read<T: DeserializeOwned>(json: &str) -> std::result::Result<T, String> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        let cause = cause
            .split_once('"')
            .zip(cause.rsplit_once('"'))
            .map_or_else(|| cause.to_owned(), |((before, _), (_, after))| format!("{}{after}", before.trim_end()));
        match error.path().iter().next() {
            Some(_) => one_line(&format!("at {}, {cause}", error.path()), 200),
            None => one_line(&cause, 200),
        }
    })
}

pub fn as_text<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str> {
    // UTF-16 without its mark is valid UTF-8, but for the zeros.
    let text = std::str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text =
        text.ok_or_else(|| Error::new(ErrorKind::Invalid, format!("{name} is not UTF-8 text"), "Save it as UTF-8."))?;
    match text.trim_start_matches(BYTE_ORDER_MARK) {
        text if text.trim().is_empty() => {
            Err(Error::new(ErrorKind::Invalid, format!("{name} is empty"), "Give an earlier copy, or export it again."))
        }
        text => Ok(text),
    }
}

pub fn too_large(name: &str) -> Error {
    let message = format!("{name} is larger than {} MiB", MAX_FILE_BYTES >> 20);
    Error::new(ErrorKind::TooLarge, message, "Divide its cards among several files.")
}
