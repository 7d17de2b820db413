//! The `[mcp]` table of `config.toml`: what `andon mcp` may do besides reading and adding to Backlog.

use serde::Deserialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in [mcp] with allow_start = true")]
pub struct Mcp {
    pub allow_start: bool,
    pub allow_send: bool,
}
