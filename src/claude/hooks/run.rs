//! What the hooks of one process have said about one session.

use std::collections::BTreeMap;

use super::event::{Call, Event, MAX_SUBAGENTS, Origin, What, starts_subagent};
use crate::board::observed::{Hooked, Process, ProcessStatus, RunningSubagent, Session, Stage, Tool, Turn};
use crate::board::{Reason, Time};

/// More open calls than this mean that their ends were lost, so the oldest are forgotten.
const MAX_OPEN_CALLS: usize = 64;

#[derive(Debug, Default)]
pub struct Run {
    pub origin: Origin,
    pub at: Time,
    /// When it last did more than start or end.
    pub worked_at: Option<Time>,
    pub has_ended: bool,
    pub cleared_from: Option<String>,
    /// Only hooks tell of it, and its process has had a prompt.
    pub stands_in: bool,
    started_at: Time,
    dir: Option<String>,
    first_prompt: Option<String>,
    prompted_at: Option<Time>,
    turn: Option<Turn>,
    answered_at: Option<Time>,
    calls: Vec<OpenCall>,
    /// By id, whether each is known to run in the background.
    subagents: BTreeMap<String, bool>,
}

#[derive(Debug)]
struct OpenCall {
    call: Call,
    agent: Option<String>,
    at: Time,
    asked_at: Option<Time>,
    /// Its dialog stays out of the terminal while its hook waits.
    is_hidden: bool,
    /// A prompt came after it, so it counts only for as long as its hook lives.
    is_doubtful: bool,
}

impl Run {
    pub fn new(first: &Event) -> Self {
        Self { origin: first.origin, started_at: first.at, dir: first.dir.clone(), ..Self::default() }
    }

    pub fn take(&mut self, event: Event) {
        let Event { at, agent, what, .. } = event;
        self.at = self.at.max(at);
        if !matches!(what, What::Started { .. } | What::Ended { .. }) {
            self.worked_at = Some(self.at);
        }
        match what {
            What::Started { .. } | What::Ended { .. } => {
                self.has_ended = matches!(what, What::Ended { .. });
                self.calls.clear();
                self.subagents.clear();
                self.turn
                    .iter_mut()
                    .filter(|turn| turn.stage.is_open())
                    .for_each(|turn| turn.stage = Stage::Interrupted);
            }
            What::Prompted { line } => self.prompt(line, at),
            What::CallBegan(call) => self.begin(OpenCall::new(call, agent, at)),
            What::Asked(call) => self.ask(OpenCall { asked_at: Some(at), ..OpenCall::new(call, agent, at) }),
            What::Answered { ask, denied } => {
                self.answered_at = Some(at);
                self.calls.retain(|open| !(denied && open.call.ask.as_ref() == Some(&ask)));
                self.release(&ask, |_| None);
            }
            What::Passed { ask } => self.release(&ask, |_| None),
            What::Left { ask } => self.release(&ask, |open| if open.is_hidden { Some(at) } else { open.asked_at }),
            What::CallEnded { id, name, launched } => {
                let has_room = self.subagents.len() < MAX_SUBAGENTS;
                self.subagents.extend(launched.filter(|_| has_room).map(|id| (id, true)));
                self.end_call(id, &name, agent);
            }
            What::BatchEnded => self.calls.retain(|open| open.agent != agent),
            What::SubagentStarted if self.subagents.len() < MAX_SUBAGENTS => {
                agent.into_iter().for_each(|id| _ = self.subagents.entry(id).or_default())
            }
            What::SubagentStarted => {}
            What::SubagentStopped | What::Stopped { .. } | What::Failed { .. } | What::Interrupted
                if agent.is_some() =>
            {
                self.subagents.retain(|id, _| Some(id) != agent.as_ref());
                self.calls.retain(|open| open.agent != agent);
            }
            What::SubagentStopped => {}
            What::Stopped { said, background_subagents } => {
                // Old versions do not list those that go on, so their calls are left open.
                self.calls.retain(|open| open.agent.is_some());
                self.subagents = background_subagents.into_iter().map(|id| (id, true)).collect();
                self.conclude(Stage::Ended, said, at);
            }
            What::Failed { reason, said } => {
                self.drop_foreground();
                self.conclude(Stage::Failed(reason), said, at);
            }
            What::Interrupted => {
                self.drop_foreground();
                self.conclude(Stage::Interrupted, None, at);
            }
        }
        self.note_hidden_dialogs();
    }

    /// A subagent is in the background unless a call is seen to wait for it.
    fn note_hidden_dialogs(&mut self) {
        let is_awaited = self.calls.iter().any(|open| open.agent.is_none() && starts_subagent(&open.call.name));
        for open in self.calls.iter_mut().filter(|open| open.call.ask.is_some()) {
            open.is_hidden |=
                open.agent.as_ref().is_some_and(|id| !is_awaited || self.subagents.get(id) == Some(&true));
        }
    }

    fn release(&mut self, ask: &str, dialog_opened_at: impl Fn(&OpenCall) -> Option<Time>) {
        if let Some(open) = self.calls.iter_mut().find(|open| open.call.ask.as_deref() == Some(ask)) {
            (open.asked_at, open.call.ask, open.is_hidden) = (dialog_opened_at(open), None, false);
            open.call.asks = open.call.asks.filter(|_| open.asked_at.is_some());
        }
    }

    /// The asks that no later event has overtaken, each with whether its dialog is hidden.
    pub fn held(&self) -> impl Iterator<Item = (&str, bool)> {
        let asked = self.calls.iter().filter(|open| open.asked_at.is_some());
        asked.filter_map(|open| Some((open.call.ask.as_deref()?, open.is_hidden)))
    }

    /// The id of the call that an ask is about, unless a like call leaves that in doubt.
    pub fn call_of(&self, ask: &str) -> Option<&str> {
        let own = self.calls.iter().find(|open| open.call.ask.as_deref() == Some(ask))?;
        let like = self.calls.iter().filter(|open| open.agent == own.agent && open.call.label == own.call.label);
        own.call.id.as_deref().filter(|_| like.count() == 1)
    }

    fn prompt(&mut self, line: Option<String>, at: Time) {
        self.has_ended = false;
        self.turn = Some(Turn { started_at: at, at, ..Turn::default() });
        // A prompt may be queued behind an open dialog. No and Esc would have ended the hook.
        let held: Vec<_> = self.calls.extract_if(.., |open| open.call.ask.is_some() && !open.is_hidden).collect();
        self.calls.retain(|open| open.agent.is_some());
        if line.is_some() {
            // Old versions fire nothing on Esc or No, but nobody types a prompt while a dialog is open.
            self.drop_foreground();
            self.calls.iter_mut().filter(|open| !open.is_hidden).for_each(|open| open.asked_at = None);
            (self.first_prompt, self.prompted_at) = (self.first_prompt.take().or(line), Some(at));
        }
        self.calls.extend(held.into_iter().map(|open| OpenCall { is_doubtful: true, ..open }));
    }

    fn certain_calls(&self) -> impl Iterator<Item = &OpenCall> {
        self.calls.iter().filter(|open| !open.is_doubtful)
    }

    fn drop_foreground(&mut self) {
        self.subagents.retain(|_, background| *background);
        self.calls
            .retain(|open| open.is_hidden || open.agent.as_ref().is_some_and(|id| self.subagents.contains_key(id)));
    }

    fn conclude(&mut self, stage: Stage, said: Option<String>, at: Time) {
        if let Some(turn) = &mut self.turn {
            (turn.stage, turn.said, turn.at) = (stage, said.map(Into::into), at);
        }
    }

    fn begin(&mut self, open: OpenCall) {
        // Another Stop hook can make a finished turn go on.
        if open.agent.is_none() {
            self.conclude(Stage::Running, None, open.at);
        }
        if self.calls.len() == MAX_OPEN_CALLS {
            self.calls.remove(0);
        }
        self.calls.push(open);
    }

    /// A request does not name its call, and another hook may have rewritten the call's input in between.
    fn ask(&mut self, ask: OpenCall) {
        if ask.call.ask.is_some() && self.calls.iter().any(|open| open.call.ask == ask.call.ask) {
            return;
        }
        let fits =
            |open: &OpenCall| open.agent == ask.agent && open.asked_at.is_none() && open.call.name == ask.call.name;
        // The newest, since an earlier one may have been allowed, and still run.
        let same = self.calls.iter().rposition(|open| fits(open) && open.call.label == ask.call.label);
        match same.or_else(|| self.calls.iter().rposition(fits)) {
            Some(index) => {
                let open = &mut self.calls[index];
                (open.call, open.asked_at) = (Call { id: open.call.id.take(), ..ask.call }, ask.asked_at);
            }
            None => self.begin(ask),
        }
    }

    /// A huge result pushes the call's id out of its payload.
    fn end_call(&mut self, id: Option<String>, name: &str, agent: Option<String>) {
        let by_id = self.calls.iter().position(|open| id.is_some() && open.call.id == id);
        let is_like = |open: &OpenCall| {
            open.agent == agent && open.call.name == name && id.as_ref().and(open.call.id.as_ref()).is_none()
        };
        let Some(index) = by_id.or_else(|| self.calls.iter().position(is_like)) else { return };
        // The terminal's dialogs are answered in the order in which they opened.
        let ended = self.calls.remove(index);
        let answered = ended.asked_at.filter(|_| !ended.is_hidden);
        let earlier = self.calls.iter_mut().filter(|open| !open.is_hidden && open.asked_at.is_some());
        earlier.filter(|open| open.asked_at < answered).for_each(|open| open.asked_at = None);
    }

    /// The process went idle, which ends whatever it had begun, whether or not a hook said so.
    pub fn rest(&mut self, at: Time) {
        let in_background = |id: &String| self.subagents.get(id) == Some(&true);
        self.calls
            .retain(|open| open.at >= at || open.call.ask.is_some() || open.agent.as_ref().is_some_and(in_background));
    }

    pub fn has_had_prompt(&self) -> bool {
        self.turn.is_some()
    }

    fn tool(&self) -> Option<Tool> {
        let open = self.certain_calls().max_by_key(|open| (open.call.asks.is_some(), open.at))?;
        Some(open.tool(open.call.asks, open.at))
    }

    pub fn hooked(&self, session: &str) -> Hooked {
        let ask = self.certain_calls().filter_map(|open| Some((open, open.asked_at?))).max_by_key(|(_, at)| *at);
        Hooked {
            session: session.to_owned(),
            at: self.at,
            tool: self.tool(),
            ask: ask.map(|(open, at)| open.tool(open.call.asks.or(Some(Reason::Permission)), at)),
            subagent_asks: ask.is_some_and(|(open, _)| open.agent.is_some()),
            held: Vec::new(),
            answered_at: self.answered_at,
            subagents: self.subagents.len() as u32,
            cleared_from: self.cleared_from.clone(),
            stand_in: None,
        }
    }

    pub fn as_session(&self, id: &str) -> Session {
        let subagent = |background: &bool| RunningSubagent { background: *background, at: self.at, tool: None };
        Session {
            id: id.to_owned(),
            started_at: Some(self.started_at),
            active_at: Some(self.at),
            dir: self.dir.clone(),
            signed_off: self.has_ended,
            scripted: self.origin.scripted,
            first_prompt: self.first_prompt.as_deref().map(Into::into),
            prompted_at: self.prompted_at,
            only_in_hooks: true,
            turn: self.turn.clone(),
            subagents: self.subagents.values().map(subagent).collect(),
            ..Session::default()
        }
    }

    pub fn as_process(&self, session: &str, alive: bool) -> Process {
        let is_busy = self.turn.as_ref().is_some_and(|turn| turn.stage.is_open());
        Process {
            key: format!("0:{session}"),
            session: session.to_owned(),
            alive,
            dir: self.dir.clone(),
            scripted: self.origin.scripted,
            status: Some(if is_busy { ProcessStatus::Busy } else { ProcessStatus::Idle }),
            started_at: self.started_at,
            status_at: self.turn.as_ref().map_or(self.started_at, |turn| turn.at),
            ..Process::default()
        }
    }
}

impl OpenCall {
    fn new(call: Call, agent: Option<String>, at: Time) -> Self {
        Self { call, agent, at, asked_at: None, is_hidden: false, is_doubtful: false }
    }

    fn tool(&self, asks: Option<Reason>, at: Time) -> Tool {
        Tool { id: self.call.id.clone().unwrap_or_default(), label: self.call.label.clone(), asks, at }
    }
}
