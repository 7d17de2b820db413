//! Connects a request on this replica to a machine's link, on whichever replica that is.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::sync::{Notify, mpsc};

use super::Machine;
use super::relay::Mail;
use crate::api::wire::link::{Call, Response, TERMINAL_WINDOW, ToMachine, Wish};
use crate::board::team::Teammate;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::{Hub, Shared, new_id, now};

/// A call that takes longer to reach its machine is not carried out.
pub const CALL_LIFE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Link {
    pub id: String,
    pub outbox: mpsc::Sender<ToMachine>,
}

pub struct Switchboard {
    /// By machine.
    links: Mutex<HashMap<String, Link>>,
    /// By call, with the only machine that may respond.
    lines: Mutex<HashMap<String, (String, mpsc::Sender<Response>)>>,
    /// With the replica that each is for.
    pub(super) outgoing: mpsc::Sender<(String, Mail)>,
    pub has_mail: Notify,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Switchboard {
    pub fn new(outgoing: mpsc::Sender<(String, Mail)>) -> Self {
        Self { links: Mutex::default(), lines: Mutex::default(), outgoing, has_mail: Notify::new() }
    }

    pub(super) fn plug(&self, machine: &str, link: Link) {
        locked(&self.links).insert(machine.to_owned(), link);
    }

    pub(super) fn unplug(&self, machine: &str, link: &str) {
        let mut links = locked(&self.links);
        if links.get(machine).is_some_and(|known| known.id == link) {
            links.remove(machine);
        }
    }

    pub fn holds(&self, machine: &str, link: &str) -> bool {
        locked(&self.links).get(machine).is_some_and(|known| known.id == link)
    }

    pub fn links(&self) -> usize {
        locked(&self.links).len()
    }

    /// It never waits, so a stuck machine or viewer holds up nobody else.
    pub(super) fn deliver(&self, mail: Mail) {
        match mail {
            Mail::ToMachine { machine, link, message } => {
                if let Some(known) = locked(&self.links).get(&machine).filter(|known| known.id == link) {
                    _ = known.outbox.try_send(message);
                }
            }
            Mail::Response { machine, call, response } => {
                let mut lines = locked(&self.lines);
                if lines.get(&call).is_some_and(|(own, line)| *own == machine && line.try_send(response).is_err()) {
                    lines.remove(&call);
                }
            }
        }
    }
}

/// One call that has been sent, over one link. It is never sent again.
pub struct Line {
    hub: Shared,
    pub call: String,
    machine: String,
    /// Its replica and its id.
    link: (String, String),
    responses: mpsc::Receiver<Response>,
}

impl Hub {
    fn post(&self, replica: &str, mail: Mail) {
        if replica == self.replica {
            self.switchboard.deliver(mail);
        } else if self.database.is_shared() {
            _ = self.switchboard.outgoing.try_send((replica.to_owned(), mail));
        }
    }

    /// A call's id begins with the replica that waits for it.
    pub(super) fn pass_response(&self, machine: &str, call: String, response: Response) {
        let replica = call.split('/').next().unwrap_or_default().to_owned();
        self.post(&replica, Mail::Response { machine: machine.to_owned(), call, response });
    }

    pub fn call(self: &Shared, machine: &Machine, sender: Teammate, wish: Wish) -> Result<Line> {
        let link = machine.link.clone().ok_or_else(|| machine.away())?;
        let (call, (respond, responses)) =
            (format!("{}/{}", self.replica, new_id("call")), mpsc::channel(TERMINAL_WINDOW + 2));
        locked(&self.switchboard.lines).insert(call.clone(), (machine.id.clone(), respond));
        let line = Line { hub: self.clone(), call: call.clone(), machine: machine.id.clone(), link, responses };
        line.send(ToMachine::Call(Box::new(Call { id: call, sender, expires_at: now() + CALL_LIFE, wish })));
        Ok(line)
    }

    /// For what changes nothing.
    pub async fn ask(
        self: &Shared,
        machine: &Machine,
        sender: Teammate,
        wish: Wish,
        limit: Duration,
    ) -> Result<Box<RawValue>> {
        self.call(machine, sender, wish)?.outcome(limit).await.unwrap_or_else(|| Err(silent(machine)))
    }
}

pub fn silent(machine: &Machine) -> Error {
    Error::new(ErrorKind::Unavailable, format!("{} did not answer", machine.name), "Try again.")
}

impl Line {
    pub fn send(&self, message: ToMachine) {
        self.hub
            .post(&self.link.0, Mail::ToMachine { machine: self.machine.clone(), link: self.link.1.clone(), message });
    }

    /// `None` once the link has gone.
    pub async fn next(&mut self) -> Option<Response> {
        tokio::select! {
            biased;
            response = self.responses.recv() => response,
            () = self.hub.mirror.link_ended(&self.machine, &self.link.1) => None,
        }
    }

    /// `None` if nobody knows what became of it.
    pub async fn outcome(&mut self, limit: Duration) -> Option<Result<Box<RawValue>>> {
        match tokio::time::timeout(limit, self.next()).await.ok()?? {
            Response::Done(json) => Some(Ok(json)),
            // The page would take that for the end of its own session.
            Response::Failed(error) if error.kind == ErrorKind::Unauthorized => None,
            Response::Failed(error) => Some(Err(error)),
            Response::Output(_) | Response::Ended => None,
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        locked(&self.hub.switchboard.lines).remove(&self.call);
    }
}
