//! The wait of a permission request. This is the one place where an answer is taken, so the first one wins.

use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::now;
use crate::board::ask::{Answer, Ask};
use crate::claude::hooks::ask::desk::{self, Denial, Desk, Message, Record, Reply, Seat};
use crate::claude::hooks::ask::{self, Ending, HIDDEN_WAIT, LONGEST_WAIT, Outcome, Petition};
use crate::claude::hooks::spool::{self, Tail};
use crate::claude::hooks::{Event, Run, What};
use crate::config::audit_box::AuditBox;
use crate::config::{Places, login_name};
use crate::host::family;
use crate::host::process::Liveness;

/// Only while the dialog is hidden: how often to see that the server is still there.
const SERVER_CHECK: Duration = Duration::from_secs(1);

pub struct Waiter {
    petition: Petition,
    places: Places,
    desk: Desk,
    seat: Seat,
    tail: Tail,
    /// The same account of the session's hooks as the board keeps.
    run: Run,
}

impl Waiter {
    /// Opens the ask. `None` if it cannot be opened, which leaves it to the terminal.
    pub fn begin(petition: Petition, places: &Places) -> Option<Self> {
        let desk = Desk::new(&places.data_dir);
        let seat = desk.post(&Record { ask: petition.ask.clone(), event: petition.event.clone() }).ok()?;
        _ = spool::append(&places.spool_dir(), &petition.event);
        _ = AuditBox::new(places).put(petition.for_audit(), Some(&petition.event.session));
        desk.sweep(now(), |ask, outcome| audit(places, ask, outcome));
        let (tail, run) = (Tail::new(places.spool_dir()), Run::new(&petition.event));
        let mut waiter = Self { petition, places: places.clone(), desk, seat, tail, run };
        if !waiter.catch_up() {
            waiter.run.take(waiter.petition.event.clone());
        }
        Some(waiter)
    }

    /// Returns once the ask has ended. `claude` takes the decision, and closes when Claude Code dies.
    pub fn wait(mut self, mut claude: impl Write + AsFd) {
        let (ending, caller) = loop {
            let patience = match self.patience() {
                Ok(patience) => Timespec::try_from(patience).unwrap_or_default(),
                Err(ending) => break (ending, None),
            };
            let mut watched = [PollFd::new(&self.seat.listener, PollFlags::IN), PollFd::new(&claude, PollFlags::HUP)];
            _ = poll(&mut watched, Some(&patience));
            let [has_caller, is_orphaned] = watched.map(|watched| !watched.revents().is_empty());
            if is_orphaned {
                break (Ending::Dropped, None);
            }
            let caller = match has_caller.then(|| self.seat.listener.accept()) {
                Some(Ok((caller, _))) => caller,
                Some(Err(_)) => break (Ending::Left, None),
                None => continue,
            };
            let message = desk::receive(&caller).ok();
            self.catch_up();
            if let Some(ending) = message.and_then(|message| self.take(message, &caller, &mut claude)) {
                break (ending, Some(caller));
            }
        };
        let outcome = self.end(ending);
        _ = caller.map(|caller| desk::send(&caller, &Reply::Ok(outcome)));
    }

    /// Returns whether the ask's own event was among the new ones.
    fn catch_up(&mut self) -> bool {
        let (own, mut has_own) = (&self.petition.event, false);
        self.tail.read_session(&own.session, |event| {
            if event.origin.pid == own.origin.pid {
                has_own |= event == *own;
                self.run.take(event);
            }
        });
        has_own
    }

    /// How long it may sleep, or why it is over.
    fn patience(&self) -> Result<Duration, Ending> {
        let ask = &self.petition.ask;
        let (_, is_hidden) = self.run.held().find(|(id, _)| *id == ask.id).ok_or(Ending::Passed)?;
        let left = (ask.asked_at + if is_hidden { HIDDEN_WAIT } else { LONGEST_WAIT }).since(now());
        if left.is_zero() || (is_hidden && !server_runs(&self.places)) {
            return Err(Ending::Left);
        }
        Ok(if is_hidden { left.min(SERVER_CHECK) } else { left })
    }

    fn take(&self, message: Message, mut caller: &UnixStream, claude: &mut impl Write) -> Option<Ending> {
        let Message::Answer { answer, by } = message else { return Some(Ending::Passed) };
        if let Err(ending) = self.patience() {
            return Some(ending);
        }
        if self.runs_already() {
            return Some(Ending::Passed);
        }
        if let Err(setback) = self.petition.ask.check(&answer) {
            _ = desk::send(caller, &Reply::Err(setback));
            return None;
        }
        // Whoever has given up waiting was told that the answer did not count.
        caller.write_all(b" ").ok()?;
        let decision = self.petition.decision(&answer, &by.actor);
        let is_heard = claude.write_all(format!("{decision}\n").as_bytes()).and_then(|()| claude.flush()).is_ok();
        Some(if is_heard { Ending::Answered { answer, by } } else { Ending::Dropped })
    }

    /// Yes in the terminal fires no hook, and the board may not have seen it yet.
    fn runs_already(&self) -> bool {
        let Petition { ask, event, .. } = &self.petition;
        ask::is_running(ask, || family::children(event.origin.pid))
    }

    fn end(&self, ending: Ending) -> Outcome {
        let Petition { ask, event, .. } = &self.petition;
        let what = match &ending {
            Ending::Answered { answer, .. } => {
                What::Answered { ask: ask.id.clone(), denied: matches!(answer, Answer::Deny { .. }) }
            }
            Ending::Passed | Ending::Overruled => What::Passed { ask: ask.id.clone() },
            Ending::Dropped | Ending::Left => What::Left { ask: ask.id.clone() },
        };
        let is_denied = matches!(what, What::Answered { denied: true, .. });
        let denied_call = self.run.call_of(&ask.id).filter(|_| is_denied).map(str::to_owned);
        let outcome = Outcome { session: event.session.clone(), at: now(), ending, denied_call };
        if let Some(call) = &outcome.denied_call {
            let correction = Outcome { ending: Ending::Overruled, ..outcome.clone() }.for_audit(ask, login_name());
            self.desk.note_denial(&event.session, call, &Denial { ask: ask.id.clone(), correction });
        }
        _ = spool::append(&self.places.spool_dir(), &Event { at: outcome.at, what, ..event.clone() });
        audit(&self.places, ask, &outcome);
        self.desk.close(&ask.id, &outcome);
        outcome
    }
}

fn audit(places: &Places, ask: &Ask, outcome: &Outcome) {
    _ = AuditBox::new(places).put(outcome.for_audit(ask, login_name()), Some(&outcome.session));
}

fn server_runs(places: &Places) -> bool {
    let look = || {
        let file = places.server_file();
        let server: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).ok()?).ok()?;
        let written_at = jiff::Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
        Some(Liveness::default().is_alive(server["pid"].as_u64()?.try_into().ok()?, None, written_at.into()))
    };
    look().unwrap_or(false)
}
