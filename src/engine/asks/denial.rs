//! Claude Code ignores a denial that comes just after a Yes in its terminal, and only what it does next shows that.

use std::time::{Duration, Instant};

use crate::board::ask::Ask;
use crate::claude::hooks::ask::desk::Desk;
use crate::claude::hooks::ask::{self, Outcome};
use crate::claude::hooks::spool::Tail;
use crate::claude::hooks::{Event, What};
use crate::config::Places;
use crate::config::audit_box::AuditBox;
use crate::engine::now;
use crate::host::family;

/// A tool that takes longer is found out when it ends, by that event's hook.
const LIMIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);

/// The outcome as it really is. For a denial, this blocks until the session has gone on.
pub fn verify(places: &Places, ask: &Ask, outcome: Outcome) -> Outcome {
    let desk = Desk::new(&places.data_dir);
    let ran = outcome.denied_call.as_ref().filter(|call| runs_anyway(places, ask, &outcome.session, call));
    let Some(correction) = ran.and_then(|call| desk.overrule(&outcome.session, call, now())) else { return outcome };
    _ = AuditBox::new(places).put(correction, Some(&outcome.session));
    desk.outcome(&ask.id).unwrap_or(outcome)
}

fn runs_anyway(places: &Places, ask: &Ask, session: &str, call: &str) -> bool {
    let (mut tail, started) = (Tail::new(places.spool_dir()), Instant::now());
    let (mut denial, mut has_ended, mut went_on) = (None::<Event>, false, false);
    while started.elapsed() < LIMIT {
        tail.read_session(session, |event| match &event.what {
            What::CallEnded { id, .. } => has_ended |= id.as_deref() == Some(call),
            What::Answered { ask: answered, .. } if *answered == ask.id => denial = Some(event),
            What::BatchEnded | What::CallBegan(_) | What::Stopped { .. } | What::Interrupted => {
                went_on |= denial.as_ref().is_some_and(|denial| denial.agent == event.agent);
            }
            _ => {}
        });
        if has_ended || went_on {
            return has_ended;
        }
        std::thread::sleep(POLL);
    }
    denial.is_some_and(|denial| ask::is_running(ask, || family::children(denial.origin.pid)))
}
