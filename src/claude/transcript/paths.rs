//! A session's transcripts: its own, and those of its subagents.

use std::path::PathBuf;

use crate::board::conversation::Subagent;
use crate::claude::fields::Object;
use crate::claude::problems::Problems;
use crate::claude::scan::read_small_file;

/// Stands for the subagents whose rows are inside the main file.
pub const INLINE_AGENTS: &str = "inline";

/// Where one session's files are.
#[derive(Debug, Clone, PartialEq)]
pub struct SessionPaths {
    pub session: String,
    pub main: Option<PathBuf>,
    pub agents: Vec<(String, PathBuf)>,
    pub has_inline_agents: bool,
}

pub fn subagents(sessions: &[SessionPaths]) -> Vec<Subagent> {
    let describe = |(id, path): &(String, PathBuf)| {
        let json = read_small_file(&path.with_extension("meta.json")).unwrap_or_default();
        let meta = Object::parse(&json).unwrap_or_default();
        let text = |name| meta.text(name, &mut Problems::default());
        Subagent {
            id: id.clone(),
            agent_type: text("agentType"),
            description: text("description"),
            tool_use_id: text("toolUseId"),
        }
    };
    let mut all: Vec<Subagent> = sessions.iter().flat_map(|paths| &paths.agents).map(describe).collect();
    if sessions.iter().any(|paths| paths.has_inline_agents) {
        let description = Some("All subagents".to_owned());
        all.push(Subagent { id: INLINE_AGENTS.to_owned(), agent_type: None, description, tool_use_id: None });
    }
    all
}
