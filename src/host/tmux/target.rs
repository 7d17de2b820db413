//! Reads one pane, and types into it.

use super::Server;
use crate::host::RunError;

#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub server: Server,
    /// What `-t` takes: a pane's id, or `=session:`.
    pub id: String,
}

impl Target {
    /// `options` are those of `capture-pane`, such as `-J`, `-e` and `-S`.
    pub async fn capture(&self, options: &[&str]) -> Result<String, RunError> {
        self.server.run(&[&["capture-pane", "-p", "-t", &self.id], options].concat()).await
    }

    /// As one bracketed paste. The text goes by a pipe, since anyone can read a command line.
    pub async fn paste(&self, text: &str) -> Result<(), RunError> {
        let buffer = format!("andon-{}", uuid::Uuid::new_v4());
        let paste = ["paste-buffer", "-p", "-d", "-r", "-b", &buffer, "-t", &self.id];
        let commands: [&[&str]; 3] = [&["load-buffer", "-b", &buffer, "-"], &self.leave_scrollback(), &paste];
        self.server.run_all(&commands, Some(text.as_bytes())).await.map(drop)
    }

    /// In a synchronized window tmux would give the key to every pane, and in another it may answer a dialog.
    pub async fn press(&self, key: &str) -> Result<(), RunError> {
        let alone = ["set-option", "-p", "-t", &self.id, "synchronize-panes", "off"];
        let as_before = ["set-option", "-pu", "-t", &self.id, "synchronize-panes"];
        let press = ["send-keys", "-t", &self.id, key];
        self.server.run_all(&[&self.leave_scrollback(), &alone, &press, &as_before], None).await.map(drop)
    }

    /// While a person scrolls back, tmux keeps keys for itself and does not bracket a paste.
    fn leave_scrollback(&self) -> [&str; 4] {
        ["copy-mode", "-q", "-t", &self.id]
    }
}
