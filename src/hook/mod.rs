//! `andon hook`, which Claude Code runs for each event and waits for. It opens no store and needs no server.
//! It prints only decisions, and succeeds whatever happens, since anything else would reach the session.

mod ask;
mod gate;

use std::io::{self, IsTerminal, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pub use self::ask::Waiter;
use crate::board::Time;
use crate::claude::hooks::ask::Petition;
use crate::claude::hooks::ask::desk::Desk;
use crate::claude::hooks::{Event, Origin, What, spool};
use crate::claude::titler;
use crate::config::audit_box::AuditBox;
use crate::config::{ForgottenSessions, Places};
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
    std::panic::set_hook(Box::new(|_| gate::give_up()));
    let (lift_limit, lifted) = mpsc::channel();
    std::thread::spawn(move || {
        if lifted.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
            gate::give_up()
        }
    });
    let (at, places) = (now(), Places::from_env().ok());
    places.iter().for_each(gate::prepare);
    let mut payload = Vec::new();
    _ = io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload);
    let payload = String::from_utf8_lossy(&payload);
    places.iter().for_each(|places| gate::enforce(&payload, places));
    let entrypoint = std::env::var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
    let origin = family::caller().map(|(pid, arguments)| Origin::new(pid, &arguments, &entrypoint)).unwrap_or_default();
    let waiter = places.and_then(|places| {
        let event = Event::from_payload(&payload, at, origin)?;
        take(&payload, &event, &places)
    });
    // Or Claude Code would find its pipe closed.
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    if let Some(waiter) = waiter {
        _ = lift_limit.send(());
        waiter.wait(io::stdout());
    }
}

fn take(payload: &str, event: &Event, places: &Places) -> Option<Waiter> {
    gate::follow(event, places);
    // Such a session has no card, so its asks are left to its terminal.
    if titler::is_own_session(&event.session) || ForgottenSessions::new(places).has(&event.session) {
        return None;
    }
    let hold = || gate::judge(payload, places).map(|verdict| verdict.hold);
    // A script has no dialog beside the hook, so it would hang.
    let petition = (!event.origin.scripted).then(|| Petition::new(payload, event, hold)).flatten();
    let waiter = petition.and_then(|petition| Waiter::begin(petition, places));
    if waiter.is_none() {
        _ = spool::append(&places.spool_dir(), event);
        let desk = Desk::new(&places.data_dir);
        if !matches!(event.what, What::CallBegan(_)) {
            desk.nudge(event.origin.pid);
        }
        if let What::CallEnded { id: Some(call), .. } = &event.what
            && let Some(correction) = desk.overrule(&event.session, call, now())
        {
            _ = AuditBox::new(places).put(correction, Some(&event.session));
        }
    }
    waiter
}

fn now() -> Time {
    jiff::Timestamp::now().into()
}
