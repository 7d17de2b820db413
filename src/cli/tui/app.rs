//! All that the terminal board knows, and the requests that it has on their way.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use ratatui::layout::Rect;
use tokio::task::{AbortHandle, JoinError, JoinSet};
use tokio::time::Instant;

use super::answer::Sight;
use super::dialogs::{Dialog, TaskForm};
use super::keys::Target;
use super::lanes::Lanes;
use super::preview::Preview;
use crate::api::wire::Card;
use crate::api::wire::terminals::TerminalAddress;
use crate::api::{Client, LiveBoard};
use crate::board::{CardId, Edit};
use crate::error::{Error, ErrorKind, Result};

const NEWS_TIME: Duration = Duration::from_secs(5);
/// Ages are in minutes.
const AGE_INTERVAL: Duration = Duration::from_secs(20);

/// What to do with the state once a request has ended.
type Sequel = Box<dyn FnOnce(&mut App) + Send>;

/// What only the loop can do, since it has the terminal.
pub enum Wish {
    Quit,
    Suspend,
    Repaint,
    Visit(TerminalAddress),
}

/// It goes with the next key. News also goes by itself.
pub struct Notice {
    pub message: String,
    pub hint: String,
    pub failed: bool,
    at: Instant,
}

/// A request that is dropped with whatever wanted it.
pub struct Reading(AbortHandle);

impl Drop for Reading {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct App {
    pub live: LiveBoard,
    pub lanes: Lanes,
    /// The card that fills the screen. It may be in the archive.
    pub opened: Option<CardId>,
    pub preview: Preview,
    pub sight: Option<Sight>,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    pub wish: Option<Wish>,
    /// What was typed for each card, and not sent.
    pub drafts: BTreeMap<CardId, String>,
    pub task_drafts: Vec<TaskForm>,
    /// The edits that take back each archiving, oldest first.
    pub undo: Vec<(CardId, Edit)>,
    /// What a click means in the last frame. Later ones lie on top.
    pub targets: Vec<(Rect, Target)>,
    pub is_too_small: bool,
    /// The ticket of a request after which keys will mean something else.
    pub holding_keys: Option<u64>,
    pub reads: JoinSet<Sequel>,
    pub changes: JoinSet<Sequel>,
    /// Typed text that the server has not confirmed yet.
    underway: HashMap<u64, String>,
    last_ticket: u64,
    is_arranged: bool,
}

impl App {
    pub fn new(live: LiveBoard) -> Self {
        Self {
            lanes: Lanes::new(&live.cards),
            live,
            opened: None,
            preview: Preview::default(),
            sight: None,
            dialog: None,
            notice: None,
            wish: None,
            drafts: BTreeMap::new(),
            task_drafts: Vec::new(),
            undo: Vec::new(),
            targets: Vec::new(),
            is_too_small: false,
            holding_keys: None,
            reads: JoinSet::new(),
            changes: JoinSet::new(),
            underway: HashMap::new(),
            last_ticket: 0,
            is_arranged: true,
        }
    }

    /// The one that keys act on.
    pub fn card(&self) -> Option<&Card> {
        self.live.cards.get(self.opened.as_ref().or(self.lanes.selected())?)
    }

    pub fn board_changed(&mut self) {
        self.is_arranged = false;
    }

    /// Brings all that is derived up to date, for a frame.
    pub fn settle(&mut self) {
        if !std::mem::replace(&mut self.is_arranged, true) {
            self.lanes.arrange(&self.live.cards);
        }
        self.opened.take_if(|id| !self.live.cards.contains_key(id));
        self.notice.take_if(|notice| !notice.failed && notice.at.elapsed() >= NEWS_TIME);
        self.follow_selection();
    }

    /// When the screen would next look different with no input.
    pub fn next_change(&self) -> Instant {
        let news = self.notice.as_ref().filter(|notice| !notice.failed).map(|notice| notice.at + NEWS_TIME);
        let ask = self.sight.as_ref().and_then(Sight::ready_at);
        news.into_iter().chain(ask).fold(Instant::now() + AGE_INTERVAL, Instant::min)
    }

    pub fn tell(&mut self, message: impl Into<String>, hint: &str) {
        self.notice = Some(Notice { message: message.into(), hint: hint.into(), failed: false, at: Instant::now() });
    }

    pub fn fail(&mut self, Error { message, hint, .. }: Error) {
        self.notice = Some(Notice { message, hint, failed: true, at: Instant::now() });
    }

    pub fn ticket(&mut self) -> u64 {
        self.last_ticket += 1;
        self.last_ticket
    }

    pub fn read<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &mut self,
        request: impl FnOnce(Client) -> F,
        then: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) -> Reading {
        let task = task(self.client().map(request), then);
        Reading(self.reads.spawn(task))
    }

    /// A request that is seen through, and whose failure is shown.
    pub fn change<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &mut self,
        request: impl FnOnce(Client) -> F,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.send(String::new(), request, |app, result| match result {
            Ok(value) => then(app, value),
            Err(error) => app.fail(error),
        });
    }

    /// A request that leads elsewhere. What is typed meanwhile is meant for that place, so the board drops it.
    pub fn go<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &mut self,
        request: impl FnOnce(Client) -> F,
        arrive: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let ticket = self.ticket();
        self.holding_keys = Some(ticket);
        self.send(String::new(), request, move |app, result| {
            if app.holding_keys.take_if(|held| *held == ticket).is_some() {
                result.map(|value| arrive(app, value)).unwrap_or_else(|error| app.fail(error));
            }
        });
    }

    /// A request that carries what a person `typed`.
    pub fn send<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &mut self,
        typed: String,
        request: impl FnOnce(Client) -> F,
        then: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        let ticket = self.ticket();
        self.underway.insert(ticket, typed);
        let task = task(self.client().map(request), move |app, result| {
            app.underway.remove(&ticket);
            then(app, result);
        });
        self.changes.spawn(task);
    }

    /// Whoever has a lost server's port now must not get the token.
    fn client(&self) -> Result<Client> {
        if !self.live.is_connected() {
            return Err(Error::new(ErrorKind::Unavailable, "No server answers", "Run `andon serve`."));
        }
        self.live.client()
    }

    pub fn conclude(&mut self, done: std::result::Result<Sequel, JoinError>) {
        match done.map_err(JoinError::try_into_panic) {
            Ok(sequel) => sequel(self),
            // The terminal has been given back, so the loop must not go on.
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_cancelled)) => {}
        }
    }

    pub async fn finish_changes(&mut self) {
        if let Some(dialog) = self.dialog.take() {
            dialog.close(self);
        }
        self.notice = None;
        while let Some(done) = self.changes.join_next().await {
            self.conclude(done);
        }
    }

    /// It goes before whatever has been typed for the card since.
    pub fn keep_draft(&mut self, card: &CardId, text: &str) {
        if !text.trim().is_empty() {
            let later = self.drafts.remove(card).map(|later| format!("\n{later}")).unwrap_or_default();
            self.drafts.insert(card.clone(), format!("{text}{later}"));
        }
    }

    /// For text that the server did not take.
    pub fn fail_with_draft(&mut self, error: Error, card: &CardId, text: &str) {
        self.keep_draft(card, text);
        let kept = if text.trim().is_empty() { "" } else { " Your text is kept: c brings it back." };
        self.fail(Error { hint: format!("{}{kept}", error.hint), ..error });
    }

    pub fn unsent(&self) -> impl Iterator<Item = &str> {
        let texts = self.drafts.values().chain(self.underway.values()).map(String::as_str);
        texts.chain(self.task_drafts.iter().map(TaskForm::prompt)).filter(|text| !text.trim().is_empty())
    }
}

async fn task<T: Send + 'static>(
    request: Result<impl Future<Output = Result<T>>>,
    then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
) -> Sequel {
    let result = async { request?.await }.await;
    Box::new(move |app| then(app, result))
}
