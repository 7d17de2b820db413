//! Answers asks. A key answers only the ask that the last frame showed, and allows only one that was shown to its end.

use std::time::Duration;

use crossterm::event::KeyCode::Char;
use tokio::time::Instant;

use super::app::App;
use super::dialogs::{Dialog, MessageBox, Questionnaire};
use super::keys::Hint;
use super::text::quoted;
use crate::board::CardAction;
use crate::board::ask::{Answer, Ask, AskContent};

/// A key that comes sooner was meant for what the screen showed before.
const READING_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Verdict {
    Yes,
    /// Always, or a plan with its edits.
    YesAndMore,
    No,
    NoBecause,
    Option(usize),
}

/// The ask that is on the screen.
pub struct Sight {
    ask: String,
    since: Instant,
    has_shown_start: bool,
    has_shown_end: bool,
    /// The last frame offered its keys.
    is_offered: bool,
}

impl Sight {
    /// For a frame that shows some of `ask`.
    pub fn of(ask: &Ask, earlier: Option<Self>, shows_start: bool, shows_end: bool) -> Self {
        let (since, has_shown_start, has_shown_end) = match earlier.filter(|sight| sight.ask == ask.id) {
            Some(sight) => (sight.since, sight.has_shown_start || shows_start, sight.has_shown_end || shows_end),
            None => (Instant::now(), shows_start, shows_end),
        };
        Self { ask: ask.id.clone(), since, has_shown_start, has_shown_end, is_offered: since.elapsed() >= READING_TIME }
    }

    pub fn ready_at(&self) -> Option<Instant> {
        (!self.is_offered).then(|| self.since + READING_TIME)
    }

    fn is_whole(&self) -> bool {
        self.has_shown_start && self.has_shown_end
    }

    pub fn hints(&self, ask: &Ask, is_open: bool) -> Vec<Hint> {
        let yes = match &ask.content {
            _ if !self.is_offered => return Vec::new(),
            AskContent::Questions { .. } => vec![(Char('y'), "answer")],
            _ if !self.is_whole() && is_open => vec![(Char('j'), "read on to allow")],
            _ if !self.is_whole() => vec![(Char('y'), "show all")],
            AskContent::Plan { .. } => vec![(Char('y'), "approve"), (Char('Y'), "with edits")],
            _ if ask.always.is_empty() => vec![(Char('y'), "allow")],
            _ => vec![(Char('y'), "allow"), (Char('Y'), "always")],
        };
        [yes, vec![(Char('N'), "deny"), (Char('M'), "deny, say why")]].concat()
    }
}

impl App {
    pub fn answer(&mut self, verdict: Verdict, pressed_at: Instant) {
        let Some(card) = self.card().cloned() else { return };
        let Some(ask) = card.asks.first() else { return self.refuse(&card, &[CardAction::Answer]) };
        let Some(sight) = self.sight.as_mut().filter(|sight| sight.ask == ask.id) else {
            self.preview.rest();
            return self.tell("That ask was not on the screen", "Read it, and press again.");
        };
        if !sight.is_offered || pressed_at < sight.since + READING_TIME {
            // The time starts again, so a key that is held down never gets through.
            sight.since = Instant::now();
            return self.tell("This ask has only just appeared", "Read it, and press again.");
        }
        let answer = match (verdict, &ask.content) {
            (Verdict::No, _) => Answer::Deny { message: None },
            (Verdict::NoBecause, _) => {
                return self.dialog = Some(Dialog::Message(MessageBox::denial(self, &card, ask)));
            }
            (_, AskContent::Questions { questions }) => {
                let choice = match verdict {
                    Verdict::Option(index) if sight.is_whole() => Some(index),
                    _ => None,
                };
                return self.dialog = Questionnaire::open(self, ask, questions, choice).map(Dialog::Questions);
            }
            (Verdict::Option(_), _) => return,
            _ if !sight.is_whole() && self.opened.is_some() => {
                return self.tell("You have not seen all of it", "Scroll with j and k, or Page Down.");
            }
            _ if !sight.is_whole() => {
                self.sight = None;
                self.preview.rest();
                return self.open();
            }
            (Verdict::Yes, _) => Answer::Allow { always: false, accept_edits: false },
            (Verdict::YesAndMore, content) => {
                let is_plan = matches!(content, AskContent::Plan { .. });
                Answer::Allow { always: !is_plan, accept_edits: is_plan }
            }
        };
        self.send_answer(ask, answer, String::new());
    }

    /// If it fails, what was `typed` becomes the card's draft.
    pub fn send_answer(&mut self, ask: &Ask, answer: Answer, typed: String) {
        let news = format!("{} was {}", quoted(&ask.detail), answer.verb());
        let (id, card) = (ask.id.clone(), ask.card_id.clone());
        let doubt = self.live.cards.get(&card).and_then(|card| card.caveat.clone()).unwrap_or_default();
        self.sight = None;
        self.send(
            typed.clone(),
            |client| async move { client.answer(&id, &answer).await },
            move |app, result| match result {
                Ok(_) => app.tell(news, &doubt),
                Err(error) => app.fail_with_draft(error, &card, &typed),
            },
        );
    }
}
