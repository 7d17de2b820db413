//! The terminal: its modes, which are given back however the program ends, its input, and the cells that it shows.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste, Event, EventStream};
use crossterm::style::{Colored, Print};
use crossterm::terminal::{self, Clear, ClearType, DisableLineWrap, EnableLineWrap};
use crossterm::{execute, queue};
use futures_util::StreamExt;
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use rustix::process::{Signal, kill_current_process_group};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::Instant;

use super::text;
use super::view::Canvas;

pub const CONTINUE: i32 = Signal::CONT.as_raw();
/// Buttons and the wheel. crossterm's own command also asks for every motion, which costs bytes over SSH.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
/// Columns and rows. A larger terminal is used in part.
const MAX_SIZE: (u16, u16) = (1000, 500);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// Each with the time at which it was read.
    pub inputs: UnboundedReceiver<(Event, Instant)>,
    shown: Buffer,
    cursor: Option<Position>,
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            // Before the message is printed, or it would vanish with the screen.
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        let screen = Self { inputs: listen(), shown: Buffer::default(), cursor: None };
        take().map(|()| screen)
    }

    /// For when something else may have used the terminal.
    pub fn renew(&mut self) -> io::Result<()> {
        give_back();
        self.shown = Buffer::default();
        take()
    }

    /// Returns after `fg`, or at once where no shell could bring it back.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        kill_current_process_group(Signal::TSTP)?;
        self.renew()
    }

    /// Sends the cells that changed, and not a byte if none did.
    pub fn show(&mut self, draw: impl FnOnce(&mut Canvas)) -> io::Result<()> {
        let (columns, rows) = terminal::size()?;
        let mut canvas = Canvas::new(Rect::new(0, 0, columns.min(MAX_SIZE.0), rows.min(MAX_SIZE.1)));
        draw(&mut canvas);
        let Canvas { mut buffer, cursor, .. } = canvas;
        text::steady(&mut buffer);
        if Colored::ansi_color_disabled_memoized() {
            // Left to crossterm, a colour becomes an empty code, which also ends bold and reverse.
            buffer.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
        if (&buffer, cursor) == (&self.shown, self.cursor) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        queue!(bytes, Hide)?;
        if buffer.area != self.shown.area {
            queue!(bytes, Clear(ClearType::All))?;
            self.shown = Buffer::empty(buffer.area);
        }
        CrosstermBackend::new(&mut bytes).draw(self.shown.diff_iter(&buffer))?;
        if let Some(Position { x, y }) = cursor {
            queue!(bytes, MoveTo(x, y), Show)?;
        }
        (self.shown, self.cursor) = (buffer, cursor);
        let mut out = io::stdout().lock();
        out.write_all(&bytes).and_then(|()| out.flush())
    }

    /// A terminal may drop cells when it is resized, even if it ends at the size that it had.
    pub fn forget(&mut self) {
        self.shown = Buffer::default();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), terminal::EnterAlternateScreen, DisableLineWrap, EnableBracketedPaste, Print(MOUSE_ON))
}

/// The terminal may be gone, which is no failure.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let leave = terminal::LeaveAlternateScreen;
        _ = execute!(io::stdout(), Print(MOUSE_OFF), DisableBracketedPaste, EnableLineWrap, leave, Show);
        _ = terminal::disable_raw_mode();
    }
}

/// Reads until the receiver is dropped. It has a thread to itself, since crossterm does not return from half a paste,
/// or from a terminal that has hung up.
fn listen() -> UnboundedReceiver<(Event, Instant)> {
    let (sender, receiver) = unbounded_channel();
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        runtime.block_on(async {
            let mut events = EventStream::new().take_until(Box::pin(sender.closed()));
            while let Some(Ok(event)) = events.next().await {
                _ = sender.send((event, Instant::now()));
            }
        })
    });
    receiver
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use rustix::termios::{LocalModes, tcgetattr};

    use super::*;

    /// It runs itself again on a terminal of its own, and panics there.
    #[tokio::test]
    async fn a_panic_gives_the_terminal_back_before_its_message() {
        const INSIDE: &str = "ANDON_TEST_ON_PTY";
        if std::env::var_os(INSIDE).is_some() {
            let _screen = Screen::enter().unwrap();
            assert!(!tcgetattr(io::stdin()).unwrap().local_modes.contains(LocalModes::ECHO));
            panic!("on purpose");
        }
        let (mut pty, side) = pty_process::blocking::open().unwrap();
        let test = pty_process::blocking::Command::new(std::env::current_exe().unwrap()).env(INSIDE, "1");
        let mut child =
            test.args(["--nocapture", "--exact", std::thread::current().name().unwrap()]).spawn(side).unwrap();
        let mut printed = Vec::new();
        // Linux ends it with an error.
        _ = pty.read_to_end(&mut printed);
        assert!(!child.wait().unwrap().success());

        let printed = String::from_utf8_lossy(&printed);
        let (before, _) = printed.split_once("on purpose").expect(&printed);
        for (on, off) in [("1049h", "1049l"), ("1000h", "1000l"), ("2004h", "2004l"), ("7l", "7h")] {
            let [on, off] = [on, off].map(|mode| before.rfind(&format!("\x1b[?{mode}")).expect(mode));
            assert!(on < off, "{before:?}");
        }
        assert!(tcgetattr(&pty).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON));
    }
}
