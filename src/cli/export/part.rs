//! What an export is made of, in either format. All text here has been masked, and none has been escaped.

use similar::ChangeTag;

use crate::board::Time;
use crate::board::conversation::EntryKind;

pub enum Part {
    Head {
        title: String,
        facts: Vec<String>,
    },
    Section(&'static str),
    Prompt {
        author: &'static str,
        at: Option<Time>,
        text: String,
        images: Vec<Image>,
    },
    Reply(String),
    /// A command, a notice or an error.
    Remark(EntryKind, String),
    Open(Fold),
    Close,
    Code {
        language: String,
        text: String,
    },
    Diff(Vec<(ChangeTag, String)>),
    /// Markdown.
    Prose(String),
    Fields(Vec<(String, String)>),
    Output {
        text: String,
        failed: bool,
        images: Vec<Image>,
    },
    Foot(String),
}

/// A line that unfolds. What follows is inside it, up to its `Close`.
#[derive(Default)]
pub struct Fold {
    /// One of those in `icons.css`.
    pub icon: &'static str,
    pub name: String,
    pub summary: String,
    pub note: String,
    pub failed: bool,
    pub is_open: bool,
    /// It holds other folds and messages, and not the pieces of one call.
    pub is_group: bool,
}

pub enum Image {
    /// A `data:` address.
    Embedded(String),
    LeftOut,
}

pub fn minute(time: Time) -> String {
    time.timestamp().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Whether following a link can only open a page or a mail.
pub fn is_harmless(address: &str) -> bool {
    address.split_once(':').is_some_and(|(scheme, _)| ["https", "http", "mailto"].contains(&&*scheme.to_lowercase()))
}

/// For HTML, as text or between double quotes.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
