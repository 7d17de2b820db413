//! A machine's side of asks and their answers. The hook decides which answer counts; this finds it, and tells the board.

mod denial;
mod feed;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

pub(super) use self::feed::AskFeed;
use super::{Engine, Handle, aside};
use crate::api::backend::Asks;
use crate::api::wire;
use crate::board::ask::{self, Answer, Ask};
use crate::board::{Card, Request, Step};
use crate::claude::hooks::ask::desk::{Desk, Message};
use crate::claude::hooks::ask::{Ending, Outcome};
use crate::config::login_name;
use crate::error::{Error, ErrorKind, Result};

const MOVING_ON: Duration = Duration::from_secs(2);
const SEE_ASKS: &str = "`andon asks` lists what is open.";

#[async_trait]
impl Asks for Handle {
    async fn asks(&self) -> Result<Vec<Ask>> {
        let mut asks: Vec<Ask> =
            self.read(|engine| engine.state.cards().flat_map(|card| card.asks()).collect()).await?;
        asks.sort_by_key(|ask| ask.asked_at);
        Ok(asks)
    }

    async fn answer(&self, name: String, answer: Answer, request: Request) -> Result<wire::Card> {
        let handle = self.clone();
        // To its end, even if the caller goes away.
        let whole = tokio::spawn(async move { handle.deliver(name, answer, request).await });
        whole.await.map_err(|cause| Error::new(ErrorKind::Unavailable, cause, SEE_ASKS))?
    }
}

impl Handle {
    async fn deliver(&self, name: String, answer: Answer, request: Request) -> Result<wire::Card> {
        let start = ask::id_start(&name).ok_or_else(|| no_such_ask(&name))?;
        let (open, passed) = self.read(|engine| (open_asks(engine), engine.state.passed_asks())).await?;
        let fitting: Vec<&Arc<Ask>> = open.iter().chain(&passed).filter(|ask| ask.id.starts_with(&start)).collect();
        let (ask, message) = match fitting[..] {
            [] => (None, None),
            [ask] if passed.contains(ask) => (Some(ask.clone()), Some(Message::Passed)),
            [ask] => (Some(ask.clone()), Some(Message::Answer { answer: answer.clone(), by: request.clone() })),
            _ => return Err(Error::new(ErrorKind::Invalid, format!("{name} fits several asks"), "Give the whole id.")),
        };
        let (desk, id) = (Desk::new(&self.places.data_dir), ask.as_ref().map_or(start, |ask| ask.id.clone()));
        let mut outcome = aside(move || exchange(&desk, &id, message)).await?.ok_or_else(|| no_such_ask(&name))?;
        if let Some(ask) = ask.clone() {
            let places = self.places.clone();
            outcome = aside(move || Ok(denial::verify(&places, &ask, outcome))).await?;
        }
        if !matches!(&outcome.ending, Ending::Answered { answer: taken, by } if by.id == request.id && *taken == answer)
        {
            let message = format!("That ask is no longer open: it was {}", outcome.in_words());
            return Err(Error::new(ErrorKind::Conflict, message, format!("Your answer did nothing. {SEE_ASKS}")));
        }

        // Claude has the answer, so nothing that follows may look like a failure. The hook has left the same event.
        let card = self.find(outcome.session.clone()).await?.id.clone();
        if let Some(ask) = ask {
            let mut event = outcome.for_audit(&ask, login_name());
            event.card_id = Some(card.clone());
            _ = self.audit(event).await;
            let note = format!("“{}” was {}.", ask.detail, outcome.in_words());
            _ = self.step(&card, Step::Noted(note), Some(request)).await;
            let is_gone = |card: &Card| card.facts.asks.iter().all(|held| held.ask.id != ask.id);
            _ = self.wait_until(&card, MOVING_ON, is_gone).await;
        }
        self.show(&card).await
    }
}

fn open_asks(engine: &Engine) -> Vec<Arc<Ask>> {
    engine.state.cards().flat_map(|card| &card.facts.asks).map(|held| held.ask.clone()).collect()
}

/// How the ask ended, by this message or before it.
fn exchange(desk: &Desk, id: &str, message: Option<Message>) -> Result<Option<Outcome>> {
    let fault = match message.map(|message| desk.tell(id, &message)) {
        Some(Ok(Ok(outcome))) => return Ok(Some(outcome)),
        Some(Ok(Err(misfit))) => return Err(Error::new(ErrorKind::Invalid, misfit.message, misfit.hint)),
        Some(Err(cause)) => Some(cause),
        None => None,
    };
    // In this order, since a hook leaves its outcome before it takes its ask away.
    let listed = desk.list().into_iter().find(|(listed, _)| listed.starts_with(id));
    match (desk.outcome(id), listed) {
        (None, Some((id, false))) => Ok(desk.read(&id).map(|record| record.outcome(Ending::Dropped, super::now()))),
        (None, Some((_, true))) => {
            let cause =
                fault.map_or_else(|| "the board has not read its session yet".to_owned(), |why| why.to_string());
            let message = format!("The answer did not reach the session: {cause}");
            Err(Error::new(ErrorKind::Unavailable, message, "Try again, or answer in its terminal."))
        }
        (outcome, _) => Ok(outcome),
    }
}

fn no_such_ask(name: &str) -> Error {
    let name = crate::board::text::one_line(name, 80);
    Error::new(ErrorKind::NotFound, format!("There is no ask “{name}”"), SEE_ASKS)
}

impl Engine {
    /// Yes in the terminal does not end a hook. Only what holds for a whole tick counts, since files can lag.
    pub(super) fn release_passed_hooks(&mut self) {
        let passed: Vec<String> = self.state.passed_asks().iter().map(|ask| ask.id.clone()).collect();
        for id in passed.iter().filter(|id| self.passed_asks.contains(id)) {
            let (desk, id) = (Desk::new(&self.options.places.data_dir), id.clone());
            tokio::task::spawn_blocking(move || desk.tell(&id, &Message::Passed));
        }
        self.passed_asks = passed;
    }
}
