//! The shape of `sessions.toml`.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub title: String,
    pub project: String,
    /// It works in a worktree of this name.
    pub worktree: Option<String>,
    /// It is a background job on the other machine.
    #[serde(default)]
    pub remote: bool,
    /// How long ago its past ended.
    pub minutes_ago: u32,
    #[serde(default)]
    pub past: Vec<Step>,
    /// Played over and over. A local session stops at each ask until it is answered.
    #[serde(default)]
    pub repeat: Vec<Step>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    Prompt(String),
    Think(String),
    Say(String),
    /// Says this, and ends the turn.
    Finish(String),
    /// A command, and its output.
    Bash(String, String),
    /// A command that needs permission, and its output.
    Risky(String, String),
    /// A gate's name and reason, the command that it holds, and its output.
    Gated(String, String, String, String),
    Read(String),
    /// A path, the old text and the new.
    Edit(String, String, String),
    /// The same, for one that needs permission.
    RiskyEdit(String, String, String),
    /// A question, and its answers.
    Ask(String, Vec<String>),
    Plan(String),
    /// How many are done, and the list.
    Tasks(usize, Vec<String>),
    PullRequest(u32),
    RateLimit(String),
    Close,
    /// Lets this many beats pass.
    Pause(u32),
}

pub fn all() -> Result<Vec<Script>, toml::de::Error> {
    #[derive(Deserialize)]
    struct File {
        session: Vec<Script>,
    }
    Ok(toml::from_str::<File>(include_str!("sessions.toml"))?.session)
}
