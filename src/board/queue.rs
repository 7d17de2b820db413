//! Prompts that wait for a session to be free. They go out one a turn, and not over the head of a person who should
//! look first.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::seat::{Holder, Trouble};
use super::{Card, Refusal, Time, prompt};

const MAX_PROMPTS: usize = 100;
pub const STARTING: &str = "Claude Code is starting.";
const LEFT_OPEN: &str = "The next prompt is open for editing. Resuming sends it as it was last saved.";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Queue {
    pub prompts: Vec<QueuedPrompt>,
    /// Why it stands still, if that was a person's choice or a failure to send.
    pub halt: Option<String>,
    /// Trouble from before this time has been seen.
    pub resumed_at: Time,
    /// What keeps the next prompt from being typed, though it is due.
    #[serde(skip)]
    pub hindrance: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct QueuedPrompt {
    pub id: String,
    pub text: String,
    pub images: Vec<String>,
    pub queued_at: Time,
    /// Someone is editing it, so it and those after it wait.
    pub held: bool,
    /// It goes out as soon as it can be typed, even into a running turn.
    pub now: bool,
    /// It is being typed, and can no longer be changed.
    pub sending: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum QueueEdit {
    /// Keeps the prompt from going out while it is edited.
    Hold {
        prompt: String,
    },
    /// Ends a hold. With `text`, the prompt is changed too.
    Release {
        prompt: String,
        text: Option<String>,
    },
    Remove {
        prompt: String,
    },
    /// Puts it just above `before`, or last.
    Move {
        prompt: String,
        before: Option<String>,
    },
    SendNow {
        prompt: String,
    },
    Pause,
    Resume,
}

impl Queue {
    pub(super) fn add(&mut self, new: QueuedPrompt) -> Result<(), Refusal> {
        prompt::check_images(&new.images)?;
        let new = QueuedPrompt { text: prompt::clean(&new.text)?, ..new };
        if new.text.is_empty() && new.images.is_empty() {
            return Err(Refusal::invalid("The prompt is empty", "Write something to send."));
        }
        if self.prompts.len() >= MAX_PROMPTS {
            return Err(Refusal::not_now(format!("{MAX_PROMPTS} prompts are queued already"), "Remove some of them."));
        }
        self.push(new);
        Ok(())
    }

    /// Under an id of its own, or sending one prompt would remove another too.
    pub(super) fn push(&mut self, mut new: QueuedPrompt) {
        while self.prompts.iter().any(|known| known.id == new.id) {
            new.id.push('_');
        }
        self.prompts.push(new);
    }

    pub(super) fn is_sending(&self) -> bool {
        self.prompts.iter().any(|prompt| prompt.sending)
    }

    pub(super) fn remove(&mut self, id: &str) {
        self.prompts.retain(|prompt| prompt.id != id);
        self.hindrance = None;
        if self.prompts.is_empty() {
            self.halt = None;
        }
    }

    fn edit(&mut self, edit: QueueEdit, now: Time) -> Result<(), Refusal> {
        match edit {
            QueueEdit::Hold { prompt } => self.unsent(&prompt)?.held = true,
            QueueEdit::Release { prompt, text } => {
                let prompt = self.unsent(&prompt)?;
                let text = text.map_or(Ok(prompt.text.clone()), |text| prompt::clean(&text))?;
                if text.is_empty() && prompt.images.is_empty() {
                    return Err(Refusal::invalid("The prompt is empty", "Remove it instead."));
                }
                (prompt.text, prompt.held) = (text, false);
            }
            QueueEdit::Remove { prompt } => {
                self.unsent(&prompt)?;
                self.remove(&prompt);
            }
            QueueEdit::Move { prompt, before } => {
                let moved = self.unsent(&prompt)?.clone();
                if before.as_ref() != Some(&prompt) {
                    self.prompts.retain(|other| other.id != prompt);
                    let at = self.prompts.iter().position(|other| Some(&other.id) == before.as_ref());
                    self.prompts.insert(at.unwrap_or(self.prompts.len()), moved);
                }
            }
            QueueEdit::SendNow { prompt } => {
                let prompt = self.unsent(&prompt)?;
                (prompt.now, prompt.held) = (true, false);
            }
            QueueEdit::Pause if self.prompts.is_empty() => {}
            QueueEdit::Pause => self.halt = Some("You paused it.".to_owned()),
            QueueEdit::Resume => (self.halt, self.resumed_at) = (None, now),
        }
        Ok(())
    }

    pub(super) fn unsent(&mut self, id: &str) -> Result<&mut QueuedPrompt, Refusal> {
        let prompt = self.prompts.iter_mut().find(|prompt| prompt.id == id && !prompt.sending);
        prompt.ok_or_else(|| Refusal::not_now("That prompt is no longer in the queue", "It was sent or removed."))
    }

    /// Whether it arrived is not known, so a person must decide.
    pub(super) fn doubt_what_was_being_sent(&mut self) {
        for prompt in self.prompts.iter_mut().filter(|prompt| prompt.sending) {
            (prompt.sending, prompt.now) = (false, false);
            self.halt = Some("andon stopped while it typed a prompt. See whether that one arrived.".to_owned());
        }
    }
}

/// The trouble that this prompt was written in ignorance of. A prompt that was written since is the answer to it.
fn trouble_before(card: &Card, prompt: &QueuedPrompt) -> Option<Trouble> {
    let (trouble, at) = card.facts.seat.trouble?;
    (prompt.queued_at.max(card.choices.queue.resumed_at) < at).then_some(trouble)
}

/// Why the queue will not go on until a person says so.
pub fn pause(card: &Card) -> Option<String> {
    let queue = &card.choices.queue;
    let mut waiting = queue.prompts.iter().filter(|prompt| !prompt.now && !prompt.sending);
    let why = waiting.find_map(|prompt| trouble_before(card, prompt)).map(|trouble| match trouble {
        Trouble::RateLimit => "The last turn hit a rate limit.",
        Trouble::Error => "The last turn went wrong.",
        Trouble::Interrupt => "The last turn was interrupted.",
        Trouble::Question => "Claude asked a question.",
    });
    // The browser that holds it may have been closed long ago.
    let is_left_open = !card.facts.seat.is_busy && queue.prompts.first().is_some_and(|prompt| prompt.held);
    queue.halt.clone().or(why.or(is_left_open.then_some(LEFT_OPEN)).map(str::to_owned))
}

/// Resuming ends a hold only if the hold was given as the cause, since someone may be in the middle of an edit.
pub(super) fn edit(card: &mut Card, edit: QueueEdit, now: Time) -> Result<(), Refusal> {
    if edit == QueueEdit::Resume && pause(card).as_deref() == Some(LEFT_OPEN) {
        card.choices.queue.prompts[0].held = false;
    }
    card.choices.queue.edit(edit, now)
}

/// A new job shows its input box while start-up hooks run, and empties it when it then submits its own first prompt.
pub fn awaits_first_prompt(card: &Card) -> bool {
    card.facts.seat.holder == Holder::Job && card.facts.seat.is_busy && card.facts.turn_started_at.is_none()
}

fn is_starting(card: &Card) -> bool {
    card.links.launch.is_some() || awaits_first_prompt(card)
}

/// The prompt that should be typed now.
pub fn due(card: &Card) -> Option<&QueuedPrompt> {
    let (queue, seat) = (&card.choices.queue, &card.facts.seat);
    let is_reachable = matches!(seat.holder, Holder::Pane | Holder::Job) && !seat.at_dialog;
    if !is_reachable || card.operation.is_some() || is_starting(card) {
        return None;
    }
    if queue.is_sending() {
        return None;
    }
    let urgent = queue.prompts.iter().find(|prompt| prompt.now && !prompt.held);
    let is_free = !seat.is_busy && card.facts.queued == 0 && queue.halt.is_none();
    let next = queue.prompts.iter().find(|prompt| trouble_before(card, prompt).is_none());
    urgent.or(next.filter(|prompt| is_free && !prompt.held))
}

/// Whether the prompt will go out with no further news from Claude or from a person.
pub fn is_imminent(card: &Card, id: &str) -> bool {
    let queue = &card.choices.queue;
    let Some(prompt) = queue.prompts.iter().find(|prompt| prompt.id == id) else { return false };
    let is_behind_own_work = is_starting(card) || queue.is_sending();
    let is_due = queue.hindrance.is_none() && due(card).is_some_and(|due| due.id == id);
    is_due || prompt.sending || (prompt.now && is_behind_own_work && !card.is_blocked())
}

/// What the queue waits for, if it is not paused.
pub fn awaited(card: &Card) -> Option<String> {
    let (queue, seat) = (&card.choices.queue, &card.facts.seat);
    let first = queue.prompts.first()?;
    let why = match seat.holder {
        _ if card.is_blocked() && (seat.at_dialog || card.links.launch.is_some()) => "A dialog is open.",
        _ if queue.is_sending() => return None,
        _ if is_starting(card) => STARTING,
        _ if card.is_planned() => "The card has not been started.",
        Holder::Nobody => "The session is not running. Resume it.",
        Holder::Terminal | Holder::Program => "The session runs outside tmux, where andon cannot type.",
        _ if due(card).is_some() => return queue.hindrance.clone(),
        _ if first.held => "The next prompt is being edited.",
        _ if pause(card).is_some() => return None,
        _ => "Claude is working.",
    };
    Some(why.to_owned())
}
