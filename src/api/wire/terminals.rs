//! What crosses the API for a card's terminals and its editor.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::Error;

/// The id of the terminal that Claude Code itself runs in.
pub const CLAUDE: &str = "claude";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Terminal {
    /// `claude`, or `shell-N`.
    pub id: String,
    /// The program in a shell's foreground. Null at its prompt, and for `claude`.
    #[schema(required)]
    pub running: Option<String>,
}

/// Where a tmux client on this machine finds a terminal.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TerminalAddress {
    /// The path of the tmux server's socket.
    pub socket: String,
    /// A pane id, such as `%3`.
    pub pane: String,
    /// The pane with its session and window, such as `$1:@2.%3`, for `tmux attach -t`.
    pub target: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScreenQuery {
    /// Add up to this many lines of scrollback. At most 50,000.
    #[param(value_type = Option<u64>)]
    pub scrollback: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Screen {
    /// Plain text, with wrapped lines joined.
    pub text: String,
}

/// In cells. It is brought within 20 to 1,000 columns and 5 to 500 rows.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct TerminalSize {
    pub columns: u32,
    pub rows: u32,
}

/// A text frame from a terminal's viewer.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ViewerMessage {
    Resize(TerminalSize),
    /// This many more bytes of output have been drawn.
    Ack {
        bytes: usize,
    },
}

/// The one text frame that a viewer gets, just before the socket closes.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TerminalEnding {
    /// The terminal was closed, or its viewer was detached.
    Ended,
    Failed {
        error: Error,
    },
}

/// With no `path`, the card's folder is opened.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EditorTarget {
    /// A file in the card's folder: absolute, or relative to that folder.
    pub path: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OpenedEditor {
    /// The program's name.
    pub editor: String,
    /// The new terminal that it runs in, if it has no window of its own.
    #[schema(required)]
    pub terminal: Option<String>,
}
