//! Tells whether a session is a card's, also when it began after the engine last wrote down the card's sessions.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::claude::gates::{Payload, backgrounded_from};
use crate::claude::hooks::{Event, What};
use crate::config::Places;
use crate::config::gates::{CardSessions, GateFiles};

const MAX_GENERATIONS: usize = 1000;

pub struct Owner<'a> {
    session: Option<String>,
    places: &'a Places,
    known: OnceCell<(BTreeMap<String, CardSessions>, Vec<String>)>,
}

impl<'a> Owner<'a> {
    pub fn new(payload: &Payload, places: &'a Places) -> Self {
        Self { session: payload.session(), places, known: OnceCell::new() }
    }

    /// `None` if that cannot be told.
    pub fn is(&self, card: &str) -> Option<bool> {
        let (cards, line) = self.known.get_or_init(|| {
            let files = GateFiles(self.places);
            let earlier = |session: &String| {
                files.earlier_session(session).or_else(|| backgrounded_from(&self.places.claude_dir, session))
            };
            (files.cards(), std::iter::successors(self.session.clone(), earlier).take(MAX_GENERATIONS).collect())
        });
        let CardSessions { sessions, job } = cards.get(card).filter(|_| !line.is_empty())?;
        Some(line.iter().any(|id| sessions.contains(id) || job.as_ref().is_some_and(|job| id.starts_with(job))))
    }
}

/// Notes which session a new one continues. Only the process links the two sides of a `/clear`.
pub fn follow(event: &Event, places: &Places) {
    let (files, process) = (GateFiles(places), format!("pid-{}", event.origin.pid));
    let names_its_session =
        matches!(event.what, What::Started { .. } | What::Prompted { .. } | What::Ended { cleared: true });
    if !names_its_session || files.cards().is_empty() {
        return;
    }
    let last = files.earlier_session(&process);
    let earlier = match event.what {
        What::Started { cleared: true } => last.clone(),
        // 2.1.142 says this only in its roster, and only while the job runs.
        What::Started { .. } => backgrounded_from(&places.claude_dir, &event.session),
        _ => None,
    };
    if let Some(earlier) = earlier.filter(|earlier| *earlier != event.session) {
        files.set_earlier_session(&event.session, &earlier);
    }
    // Not only at its end: 2.1.142 cuts that hook short on a busy machine.
    if last.as_ref() != Some(&event.session) {
        files.set_earlier_session(&process, &event.session);
    }
}
