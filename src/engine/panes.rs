//! Keeps up with the tmux pane of each terminal session, and reads its screen where nothing else shows a dialog.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use crate::board::Time;
use crate::board::observed::{Delta, Pane, Tool};
use crate::claude::hooks::runs_the_command;
use crate::claude::screen;
use crate::host::tmux::{self, TmuxPane};
use crate::host::{family, process};

/// A pane's name changes only when a person renames or moves it.
const RELIST_INTERVAL: Duration = Duration::from_secs(30);
/// With many screens to read, each is read less often.
const CAPTURE_SHARE: u32 = 20;
/// A hook tells of a dialog before it is drawn, so for this long the input box may still be the one from before.
const DRAWING_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq)]
pub struct Wanted {
    pub process: String,
    pub pid: u32,
    /// The tool call that it may be showing a dialog for.
    pub call: Option<String>,
    /// The dialog that a hook announced, and whose answer nothing will announce.
    pub ask: Option<Tool>,
}

#[derive(Default)]
pub struct Terminals {
    wanted: Vec<Wanted>,
    /// By process. The value is `None` for one that is known to be outside tmux.
    found: HashMap<String, Option<TmuxPane>>,
    reported: BTreeMap<String, Pane>,
    /// By process, the time of the last ask whose dialog was seen.
    drawn: HashMap<String, Time>,
    next_listing: Option<Instant>,
    next_capture: Option<Instant>,
}

impl Terminals {
    pub async fn look(&mut self, wanted: Option<Vec<Wanted>>) -> Delta<Pane> {
        let now = Instant::now();
        let is_round = self.next_listing.is_none_or(|due| now >= due);
        if wanted.is_none()
            && !is_round
            && self.wanted.iter().all(|wanted| wanted.call.is_none() && wanted.ask.is_none())
        {
            return Delta::default();
        }
        let has_newcomer = wanted.iter().flatten().any(|new| !self.wanted.iter().any(|old| old.process == new.process));
        if let Some(wanted) = wanted {
            self.found.retain(|process, _| wanted.iter().any(|wanted| wanted.process == *process));
            self.drawn.retain(|process, _| self.found.contains_key(process));
            self.wanted = wanted;
        }
        if has_newcomer || is_round {
            self.find_panes(is_round).await;
        }
        if is_round {
            self.next_listing = Some(now + RELIST_INTERVAL);
        }

        let (started, may_capture) = (Instant::now(), has_newcomer || self.next_capture.is_none_or(|due| now >= due));
        let mut panes = BTreeMap::new();
        for Wanted { process, pid, call, ask } in &self.wanted {
            let Some(pane) = self.found.get(process) else { continue };
            let known = self.reported.get(process);
            let mut dialog_for = known.and_then(|pane| pane.dialog_for.clone()).filter(|_| call.is_some());
            let mut answered = known.and_then(|pane| pane.answered);
            let text = match pane.as_ref().filter(|_| may_capture && (call.is_some() || ask.is_some())) {
                Some(pane) => tmux::screen(pane).await.ok(),
                None => None,
            };
            let shows_dialog = text.as_deref().is_some_and(screen::shows_permission_dialog);
            if text.is_some() {
                dialog_for = call.clone().filter(|_| shows_dialog);
            }
            if let Some(ask) = ask.as_ref().filter(|_| may_capture) {
                let is_due = self.drawn.get(process) == Some(&ask.at) || super::now().since(ask.at) > DRAWING_TIME;
                let has_input_box = text.as_deref().is_some_and(|text| screen::InputBox::find(text).is_some());
                let runs = || family::children(*pid).iter().any(|(line, start)| runs_the_command(ask, line, *start));
                if shows_dialog {
                    self.drawn.insert(process.clone(), ask.at);
                    answered = answered.filter(|at| *at < ask.at);
                } else if answered < Some(ask.at) && ((has_input_box && is_due) || runs()) {
                    answered = Some(ask.at);
                }
            }
            let terminal = pane.as_ref().map(|pane| pane.name.clone());
            panes.insert(process.clone(), Pane { process: process.clone(), terminal, dialog_for, answered });
        }
        if may_capture {
            self.next_capture = Some(now + started.elapsed() * CAPTURE_SHARE);
        }
        let delta = Delta::between(&self.reported, &panes);
        self.reported = panes;
        delta
    }

    /// Where a listing fails, what was known stands.
    async fn find_panes(&mut self, again: bool) {
        let mut listings: HashMap<String, Option<Vec<TmuxPane>>> = HashMap::new();
        for wanted in &self.wanted {
            let (socket, owners) = match self.found.get(&wanted.process) {
                Some(Some(pane)) if again => (Some(pane.socket.clone()), vec![pane.pid]),
                Some(_) => continue,
                None => match tmux::socket_of(wanted.pid) {
                    // The variable is also inherited by what is started from a pane and runs elsewhere, such as an editor.
                    Some(socket) => (socket, process::lineage(wanted.pid)),
                    None => continue,
                },
            };
            let Some(socket) = socket else {
                self.found.insert(wanted.process.clone(), None);
                continue;
            };
            if !listings.contains_key(&socket) {
                listings.insert(socket.clone(), tmux::panes(&socket).await.ok());
            }
            if let Some(Some(panes)) = listings.get(&socket) {
                self.found
                    .insert(wanted.process.clone(), panes.iter().find(|pane| owners.contains(&pane.pid)).cloned());
            }
        }
    }
}
