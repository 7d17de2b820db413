//! `andon hook`, which Claude Code runs for each event and waits for. It reads no config, opens no store and needs no
//! server. Whatever happens it says nothing and succeeds, since output or a failure would reach the session.

use std::io::{self, IsTerminal, Read};
use std::time::Duration;

use crate::claude::hooks::{Event, Origin, spool};
use crate::config::Places;
use crate::host::family;

/// What lies beyond this is a tool's input or output.
const MAX_PAYLOAD_BYTES: u64 = 4 << 20;
/// For a disk that hangs, or input that never ends.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A person who types it gets its help instead.
pub fn is_called() -> bool {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    arguments.first().is_some_and(|command| command == "hook")
        && !arguments.iter().any(|argument| argument == "--help" || argument == "-h")
        && !io::stdin().is_terminal()
}

pub fn run() {
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT);
        std::process::exit(0)
    });
    let at = jiff::Timestamp::now().into();
    let mut payload = Vec::new();
    _ = io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload);
    let origin = family::caller().map(|(pid, arguments)| Origin::new(pid, &arguments)).unwrap_or_default();
    if let Some(event) = Event::from_payload(&String::from_utf8_lossy(&payload), at, origin)
        && let Ok(places) = Places::from_env()
    {
        _ = spool::append(&places.spool_dir(), &event);
    }
    // Or Claude Code would find its pipe closed.
    _ = io::copy(&mut io::stdin(), &mut io::sink());
}
