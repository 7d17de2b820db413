//! What a backend does about a card's terminals and its editor.

use async_trait::async_trait;
use axum::body::Bytes;
use tokio::sync::mpsc;

use crate::api::wire::terminals::{
    EditorTarget, OpenedEditor, Screen, ScreenQuery, Terminal, TerminalAddress, TerminalSize,
};
use crate::error::Result;

/// One viewer's line to a terminal. Dropping it ends the view, and never the terminal.
pub struct Viewer {
    /// It closes when the terminal does. Output that is not taken is skipped, and the screen is drawn afresh.
    pub output: mpsc::Receiver<Bytes>,
    pub input: mpsc::Sender<ViewerInput>,
}

pub enum ViewerInput {
    Keys(Bytes),
    Resize(TerminalSize),
}

#[async_trait]
pub trait Terminals {
    async fn terminals(&self, card: String) -> Result<Vec<Terminal>>;
    async fn open_shell(&self, card: String) -> Result<Terminal>;
    async fn close_shell(&self, card: String, terminal: String) -> Result<()>;
    async fn terminal_address(&self, card: String, terminal: String) -> Result<TerminalAddress>;
    async fn screen(&self, card: String, terminal: String, query: ScreenQuery) -> Result<Screen>;
    async fn view(&self, card: String, terminal: String, size: TerminalSize) -> Result<Viewer>;
    async fn open_editor(&self, card: String, target: EditorTarget) -> Result<OpenedEditor>;
}
