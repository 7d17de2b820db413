//! One viewer's tmux client, on a pty.
//!
//! It attaches to a session of its own, into which the pane's window is linked. So the viewer can have its own options
//! and its own current window, and the person's sessions are left as they are.

use std::io;
use std::time::Duration;

use pty_process::{OwnedReadPty, OwnedWritePty, Size};
use tokio::io::AsyncWriteExt;
use tokio::process::Child;

use crate::host::RunError;
use crate::host::tmux::{Target, VIEW_PREFIX};

/// What xterm.js can do. tmux stops at a name that it does not know, so the newest comes last.
const FEATURES: &str = "256,RGB,clipboard,strikethrough,usstyle,hyperlinks";
/// With no prefix key, every key reaches the program, but for those that the person has bound with `bind -n`.
const OPTIONS: [(&str, &str); 7] = [
    ("destroy-unattached", "on"),
    ("detach-on-destroy", "on"),
    ("status", "off"),
    ("mouse", "on"),
    ("prefix", "None"),
    ("prefix2", "None"),
    // Or newer tmux takes keys that arrive together for a paste, and passes the page's spelling of Escape on as text.
    ("assume-paste-time", "0"),
];
const WATCH_INTERVAL: Duration = Duration::from_secs(1);
const WHEEL_UP: &[u8] = b"\x1b[<64;";
const PASTE: &[u8] = b"\x1b[200~";

/// Once its link is closed, or andon dies, the client goes and tmux removes the session.
pub struct View {
    pub output: OwnedReadPty,
    pub keyboard: Keyboard,
    pub link: Link,
}

pub struct Keyboard {
    pty: OwnedWritePty,
    window: Target,
    has_scrolled: bool,
}

/// The viewer's hold on the window.
pub struct Link {
    pane: Target,
    window: String,
    session: String,
    client: Child,
}

/// Where a pane is, other than in viewers' sessions.
struct Home {
    window: String,
    session: String,
}

impl View {
    /// `pane` is named by its id. `None` if it is gone.
    pub async fn open(pane: Target, columns: u32, rows: u32) -> Result<Option<Self>, RunError> {
        let Some(home) = home_of(&pane).await? else { return Ok(None) };
        let session = format!("{VIEW_PREFIX}{}", uuid::Uuid::new_v4().simple());
        let (current, first) = (format!("={session}:"), format!("={session}:^"));

        // One command line makes and attaches it, so there is no moment at which a session could be left behind.
        let mut line = pane.server.options();
        line.extend(["-N", "-T", FEATURES, "new-session", "-E", "-f", "active-pane", "-s", &session]);
        line.extend(["/bin/sh", "-c", "read _"]);
        for (name, value) in OPTIONS {
            line.extend([";", "set-option", "-t", &current, name, value]);
        }
        line.extend([";", "link-window", "-k", "-s", &home.window, "-t", &first]);
        line.extend([";", "select-pane", "-t", &pane.id]);
        // A window that one of the person's own key bindings makes here must outlive the viewer.
        let keep = format!("link-window -d -t '{}:'", home.session);
        line.extend([";", "set-hook", "-t", &current, "after-new-window", &keep]);

        let failed = |cause: pty_process::Error| RunError::Failed(cause.to_string());
        let (pty, pts) = pty_process::open().map_err(failed)?;
        pty.resize(size(columns, rows)).map_err(failed)?;
        let tmux = pty_process::Command::new("tmux").args(line).env("TERM", "xterm-256color");
        let client = tmux.env_remove("TMUX").env_remove("TMUX_PANE").kill_on_drop(true).spawn(pts).map_err(failed)?;
        let (output, pty) = pty.into_split();
        let window = Target { server: pane.server.clone(), id: home.window.clone() };
        Ok(Some(Self {
            output,
            keyboard: Keyboard { pty, window, has_scrolled: false },
            link: Link { pane, window: home.window, session, client },
        }))
    }
}

impl Keyboard {
    pub async fn press(&mut self, keys: &[u8]) -> io::Result<()> {
        if keys.starts_with(WHEEL_UP) {
            self.has_scrolled = true;
        } else if !keys.starts_with(b"\x1b") || keys.starts_with(PASTE) {
            self.leave_scrollback().await;
        }
        self.pty.write_all(keys).await
    }

    pub fn resize(&self, columns: u32, rows: u32) -> io::Result<()> {
        self.pty.resize(size(columns, rows)).map_err(io::Error::other)
    }

    /// The wheel starts tmux's copy mode, which would swallow what is typed next.
    pub async fn leave_scrollback(&mut self) {
        if std::mem::take(&mut self.has_scrolled) {
            let Target { server, id } = &self.window;
            let panes = server.list(&["list-panes", "-t", id, "-f", "#{pane_in_mode}", "-F", "#{pane_id}"]).await;
            for pane in panes.unwrap_or_default() {
                _ = server.run(&["copy-mode", "-q", "-t", &pane]).await;
            }
        }
    }
}

impl Link {
    /// To be called while the pty is still open. If that closes under a client which is starting, tmux's server can die,
    /// and every session with it.
    pub async fn close(mut self) {
        _ = self.client.kill().await;
        // By its answer, the server has dealt with what the client had sent.
        _ = home_of(&self.pane).await;
    }

    /// Returns once the pane has closed or left the window. If its own session was killed, only viewers keep the
    /// window alive, so this lets it go.
    pub async fn broken(&self) {
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            if home_of(&self.pane).await.is_ok_and(|home| home.is_none_or(|home| home.window != self.window)) {
                _ = self.pane.server.run(&["kill-session", "-t", &format!("={}", self.session)]).await;
                return;
            }
        }
    }
}

/// For a pane that only shows something which runs elsewhere.
pub async fn close_unless_watched(pane: &Target) -> Result<(), RunError> {
    let (is_alone, close) = ("#{==:#{window_linked}#{session_attached},00}", format!("kill-pane -t {}", pane.id));
    pane.server.run(&["if-shell", "-F", "-t", &pane.id, is_alone, &close]).await.map(drop)
}

/// What `-t` takes to reach the pane in its own session. By its id alone, tmux may choose a viewer's.
pub async fn target_at_home(pane: &Target) -> Result<String, RunError> {
    let home = home_of(pane).await?;
    Ok(home.map_or(pane.id.clone(), |home| format!("{}:{}.{}", home.session, home.window, pane.id)))
}

async fn home_of(pane: &Target) -> Result<Option<Home>, RunError> {
    let format = "#{pane_id} #{window_id} #{session_id} #{session_name}";
    let listing = pane.server.list(&["list-panes", "-a", "-F", format]).await?;
    Ok(listing.iter().find_map(|line| {
        let [id, window, session, name] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
        (id == pane.id && !name.starts_with(VIEW_PREFIX))
            .then(|| Home { window: window.to_owned(), session: session.to_owned() })
    }))
}

fn size(columns: u32, rows: u32) -> Size {
    Size::new(rows.clamp(5, 500) as u16, columns.clamp(20, 1000) as u16)
}
