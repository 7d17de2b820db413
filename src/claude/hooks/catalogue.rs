//! The events that andon listens to. One that a version does not know stops that version at a dialog when it starts.

/// Each with a version that is known to have it.
const EVENTS: [(&str, Version); 13] = [
    ("SessionStart", Version([2, 0, 0])),
    ("UserPromptSubmit", Version([2, 0, 0])),
    ("PreToolUse", Version([2, 0, 0])),
    ("PermissionRequest", Version([2, 0, 45])),
    ("PostToolUse", Version([2, 0, 0])),
    ("PostToolUseFailure", Version([2, 1, 17])),
    ("PostToolBatch", Version([2, 1, 142])),
    ("SubagentStart", Version([2, 0, 43])),
    ("SubagentStop", Version([2, 0, 0])),
    ("Stop", Version([2, 0, 0])),
    ("StopFailure", Version([2, 1, 142])),
    ("Interrupt", Version([2, 1, 358])),
    ("SessionEnd", Version([2, 0, 30])),
];

const ASSUMED: Version = Version([2, 1, 142]);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

impl Version {
    /// From what `claude --version` prints, such as `2.1.358 (Claude Code)`.
    pub fn parse(output: &str) -> Option<Self> {
        output.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
            let numbers: Vec<u32> = word.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
            numbers.try_into().ok().map(Self)
        })
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

pub fn events_of(version: Option<Version>) -> Vec<String> {
    EVENTS.iter().filter(|(_, since)| *since <= version.unwrap_or(ASSUMED)).map(|(name, _)| name.to_string()).collect()
}
