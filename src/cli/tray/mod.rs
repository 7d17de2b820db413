//! `andon tray`. This part follows the board and acts on clicks. Each system has a file that shows the result.

mod icon;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedReceiver;

use self::icon::Badge;
#[cfg(target_os = "linux")]
pub use self::linux::run;
#[cfg(target_os = "macos")]
pub use self::macos::run;
use super::output::{self, Outcome};
use super::summary::{Summary, clipped};
use super::{Launcher, background, serve};
use crate::api::LiveBoard;
use crate::error::{Error, ErrorKind, Result};

/// The icon stands still for as long as a click takes.
const OPEN_LIMIT: Duration = Duration::from_secs(10);
const TROUBLE_CELLS: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
enum Click {
    /// With the page's path.
    Open(String),
    StartServer,
    Quit,
}

enum Entry {
    Words(String),
    Button(String, Click),
    Line,
}

#[derive(Clone, PartialEq)]
struct View {
    summary: Summary,
    /// Why the last click failed. A tray has no terminal that anyone reads.
    trouble: Option<String>,
}

impl View {
    const STARTING: Self = Self { summary: Summary::Starting, trouble: None };

    fn badge(&self) -> Badge {
        match &self.summary {
            Summary::Ready(counts) if counts.needs_you > 0 => Badge::Count(counts.needs_you),
            Summary::Ready(counts) if counts.working > 0 => Badge::Working,
            Summary::Ready(_) => Badge::Idle,
            Summary::Starting => Badge::Starting,
            Summary::Stopped | Summary::Unresponsive => Badge::Lost,
        }
    }

    fn menu(&self) -> Vec<Entry> {
        let open = |label: String, page: &str| Entry::Button(label, Click::Open(page.to_owned()));
        let (listed, rest) = self.summary.listed();
        let mut menu = vec![Entry::Words(self.summary.headline())];
        menu.extend(self.trouble.clone().map(Entry::Words));
        menu.extend(listed.iter().map(|need| open(need.label(), &format!("/cards/{}", need.id))));
        menu.extend(rest.map(|words| open(words, "/")));
        menu.push(Entry::Line);
        menu.push(match self.summary {
            Summary::Stopped | Summary::Unresponsive => {
                Entry::Button("Start the server".to_owned(), Click::StartServer)
            }
            _ => open("Open the board".to_owned(), "/"),
        });
        menu.push(Entry::Button("Quit".to_owned(), Click::Quit));
        menu
    }
}

/// Returns when the person quits. A server that goes is not started again unasked, since it may have been stopped.
async fn follow(launcher: &dyn Launcher, mut clicks: UnboundedReceiver<Click>, show: impl AsyncFn(View)) -> Outcome {
    let mut board = background::live_board().await?;
    let (mut shown, mut trouble) = (View::STARTING, None);
    loop {
        let view = View { summary: summary(&board), trouble: trouble.clone() };
        if view != shown {
            shown = view.clone();
            show(view).await;
        }
        let was_connected = board.is_connected();
        let click = tokio::select! {
            click = clicks.recv() => click.unwrap_or(Click::Quit),
            () = board.changed() => {
                trouble.take_if(|_| board.is_connected() != was_connected);
                continue;
            }
        };
        let done = match click {
            Click::Open(page) => open(&board, &page, launcher).await,
            Click::StartServer => {
                shown = View::STARTING;
                show(View::STARTING).await;
                background::live_board().await.map(|new| board = new)
            }
            Click::Quit => return Ok(()),
        };
        let failure = done.err().inspect(|error| output::warn(&error.message, &error.hint));
        trouble = failure.map(|error| clipped(&error.message, TROUBLE_CELLS));
    }
}

fn summary(board: &LiveBoard) -> Summary {
    match board.is_connected() {
        true => Summary::new(&board.status, board.cards.values()),
        false if board.fell_silent => Summary::Unresponsive,
        false => Summary::Stopped,
    }
}

async fn open(board: &LiveBoard, page: &str, launcher: &dyn Launcher) -> Result<()> {
    let failure = |message, hint| Error::new(ErrorKind::Unavailable, message, hint);
    let link = tokio::time::timeout(OPEN_LIMIT, serve::signed_in_link(board.server()?, page)).await;
    let link = link.map_err(|_| failure("The server does not answer", "`andon serve --stop` ends it."))??;
    let opened = launcher.open_browser(&link).then_some(());
    opened.ok_or_else(|| failure("No browser could be opened", "Set BROWSER to the program that should open links."))
}
