//! Calls for a card's terminals and its editor.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Client, card_path};
use crate::api::wire::terminals::{EditorTarget, OpenedEditor, Screen, ScreenQuery, Terminal, TerminalAddress};
use crate::error::Result;

impl Client {
    pub async fn open_shell(&self, card: &str) -> Result<Terminal> {
        self.post(card_path(card, "/terminals")?, &()).await
    }

    pub async fn terminal_address(&self, card: &str, terminal: &str) -> Result<TerminalAddress> {
        self.get(&terminal_path(card, terminal, "address")?, ()).await
    }

    pub async fn screen(&self, card: &str, terminal: &str, query: &ScreenQuery) -> Result<Screen> {
        self.get(&terminal_path(card, terminal, "screen")?, query).await
    }

    pub async fn open_editor(&self, card: &str, target: &EditorTarget) -> Result<OpenedEditor> {
        self.post(card_path(card, "/editor")?, target).await
    }
}

fn terminal_path(card: &str, terminal: &str, part: &str) -> Result<String> {
    card_path(card, &format!("/terminals/{}/{part}", utf8_percent_encode(terminal, NON_ALPHANUMERIC)))
}
