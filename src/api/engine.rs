//! All that the command line knows of an engine that it runs.

use crate::config::{Lock, Places, Source};

pub struct EngineOptions {
    pub places: Places,
    /// From the command line, on top of those in the config.
    pub sources: Vec<Source>,
    /// Without the lock, nothing at all is written.
    pub lock: Option<Lock>,
    /// Keep watching after the first scan.
    pub watches: bool,
    /// Follow the config, and send queued prompts as they fall due.
    pub serves: bool,
    /// The local source holds generated files, whose processes do not exist.
    pub demo: bool,
}
