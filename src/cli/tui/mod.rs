//! `andon board`, full screen. One loop owns the state, and nothing in it waits for the server.

mod act;
mod answer;
mod app;
mod dialogs;
mod field;
mod keys;
mod lanes;
mod preview;
mod screen;
mod text;
mod view;
mod visit;

use std::io::{self, Write};
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{Instant, sleep_until, timeout};

use self::app::{App, Wish};
use self::screen::Screen;
use super::background;
use super::connect::{self, Writer};
use super::output::{self, Outcome};
use crate::api::Client;
use crate::board::text::printable;
use crate::config::{Places, Source};
use crate::error::{Error, ErrorKind, Result};

/// A busy board is drawn no more often than this. A key is answered at once.
const FRAME_GAP: Duration = Duration::from_millis(40);
/// How long quitting waits for changes that are on their way.
const PARTING_LIMIT: Duration = Duration::from_secs(3);

pub async fn run(sources: &[Source]) -> Outcome {
    check_sources(sources).await?;
    let mut app = App::new(background::live_board().await?);
    let outcome = show(&mut app).await;
    _ = timeout(PARTING_LIMIT, app.finish_changes()).await;
    if let Some(failure) = app.notice.as_ref().filter(|notice| notice.failed) {
        output::warn(&failure.message, &failure.hint);
    }
    for draft in app.unsent() {
        _ = writeln!(io::stderr(), "This may not have been sent:\n{}\n", printable(draft));
    }
    outcome
}

/// The board is the server's, so a source that the server does not read cannot be on it.
async fn check_sources(sources: &[Source]) -> Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    let places = Places::from_env()?;
    let served = match connect::find_writer(&places).await? {
        Writer::Server(server) => Client::remote(server)?.status().await?.sources,
        Writer::ThisProcess(_) => Vec::new(),
    };
    let Some(source) = connect::unserved(sources, &served) else { return Ok(()) };
    let message = format!("The live board shows what the server reads, and no server reads the source {}", source.name);
    let hint = format!(
        "Add it under [[sources]] in {}, or give --source to `andon serve`. With --once, it is printed now.",
        places.config_file.display()
    );
    Err(Error::new(ErrorKind::Invalid, message, hint))
}

async fn show(app: &mut App) -> Outcome {
    let (mut endings, mut continued) = (Endings::new()?, signal(SignalKind::from_raw(screen::CONTINUE))?);
    let mut screen = Screen::enter()?;
    let (mut drawn_at, mut is_urgent) = (Instant::now(), true);
    loop {
        let mut wake_at = drawn_at + FRAME_GAP;
        if is_urgent || wake_at <= Instant::now() {
            app.settle();
            screen.show(|canvas| view::draw(app, canvas))?;
            // Only now is it known whether the preview has been scrolled to where more must be read.
            app.read_on();
            (drawn_at, wake_at) = (Instant::now(), app.next_change());
        }
        is_urgent = true;
        tokio::select! {
            biased;
            () = endings.next() => return Ok(()),
            _ = continued.recv() => screen.renew()?,
            input = screen.inputs.recv() => {
                let Some(input) = input else { return Ok(()) };
                app.take(input);
                while app.wish.is_none() && let Ok(input) = screen.inputs.try_recv() {
                    app.take(input);
                }
            }
            Some(done) = app.reads.join_next() => app.conclude(done),
            Some(done) = app.changes.join_next() => app.conclude(done),
            () = sleep_until(wake_at) => {}
            () = app.live.changed() => {
                app.board_changed();
                is_urgent = false;
            }
        }
        match app.wish.take() {
            None => {}
            Some(Wish::Quit) => return Ok(()),
            Some(Wish::Repaint) => screen.forget(),
            Some(Wish::Suspend) => {
                screen.suspend()?;
                app.sight = None;
            }
            Some(Wish::Visit(address)) => match visit::visit(app, screen, &address, &mut endings).await? {
                Some(back) => (screen, app.sight) = (back, None),
                None => return Ok(()),
            },
        }
    }
}

/// The signals that end the program.
struct Endings([Signal; 4]);

impl Endings {
    fn new() -> io::Result<Self> {
        use SignalKind as Kind;
        Ok(Self([
            signal(Kind::interrupt())?,
            signal(Kind::terminate())?,
            signal(Kind::hangup())?,
            signal(Kind::quit())?,
        ]))
    }

    async fn next(&mut self) {
        futures_util::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}
