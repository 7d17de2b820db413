//! Does what the hub asks, as far as the owner allows. The hub's own checks count for nothing here.

use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::{mpsc, oneshot};

use super::scope::Scope;
use super::terminal;
use crate::api::backend::{Asks, Drive, Search, Terminals};
use crate::api::wire::drive::{NewCard, NewPrompt};
use crate::api::wire::link::{
    Call, FromMachine, MAX_MESSAGE_BYTES, Order, Receipt, Response, TerminalInput, View, Wish, encode,
};
use crate::api::wire::search::{SearchQuery, SearchResult};
use crate::api::{Backend, Client};
use crate::board::team::{Grant, Teammate};
use crate::board::text::one_line;
use crate::board::{CardId, PermissionMode, Request};
use crate::engine::now;
use crate::error::{Error, ErrorKind, Result};

/// As many as one search gives, since some will be of cards that are left out.
const CANDIDATES: usize = 200;

pub struct Desk {
    pub scope: Arc<Scope>,
    pub machine: String,
    pub out: mpsc::Sender<String>,
    pub flush: mpsc::Sender<oneshot::Sender<()>>,
}

impl Desk {
    pub async fn take(self: Arc<Self>, call: Call, inputs: mpsc::Receiver<TerminalInput>) {
        if let Err(refusal) = self.admit(&call) {
            return self.respond(&call.id, Err(refusal)).await;
        }
        let outcome = match call.wish {
            Wish::Order { key, order } => {
                let (desk, request) = (self.clone(), request_of(&call.sender, &key));
                // To its end, even if the link goes.
                let Ok(outcome) = tokio::spawn(async move { desk.carry_out(*order, request).await }).await else {
                    return;
                };
                let (flushed, wait) = oneshot::channel();
                _ = self.flush.send(flushed).await;
                _ = wait.await;
                outcome.map(|receipt| raw(&receipt)).map_err(|error| self.discreet(error))
            }
            Wish::Look { card, view, part, query } => self.look(&card, view, &part, &query).await,
            Wish::Search { q, limit } => self.search(q, limit).await.map(|results| raw(&results)),
            Wish::Terminal { card, terminal, size } => {
                let opening = async {
                    self.scope.handle.view(self.scope.find(&card).await?.0.id.to_string(), terminal, size).await
                };
                match opening.await {
                    Ok(viewer) => {
                        self.respond(&call.id, Ok(raw(&()))).await;
                        return terminal::carry(&self, &call.id, viewer, inputs).await;
                    }
                    Err(error) => Err(error),
                }
            }
        };
        self.respond(&call.id, outcome).await;
    }

    fn admit(&self, call: &Call) -> Result<()> {
        let only_here = || ("That cannot be done from the hub".to_owned(), format!("Do it on {}.", self.machine));
        let objection = |grant| self.scope.sharing.objection(grant, &call.sender, &self.machine);
        if let Some((message, hint)) = call.wish.grant().map_or_else(|| Some(only_here()), objection) {
            return Err(Error::new(ErrorKind::Forbidden, message, hint));
        }
        if now() > call.expires_at {
            let message = format!("It had expired when it reached {}, and nothing was done", self.machine);
            return Err(Error::new(ErrorKind::Unavailable, message, "Try again."));
        }
        Ok(())
    }

    pub async fn respond(&self, call: &str, outcome: Result<Box<RawValue>>) {
        let response = match outcome {
            Ok(json) if json.get().len() + 1000 > MAX_MESSAGE_BYTES => {
                Response::Failed(Error::new(ErrorKind::TooLarge, "That is larger than 32 MiB", "Ask for a part of it."))
            }
            outcome => outcome.map_or_else(Response::Failed, Response::Done),
        };
        self.send(call, response).await;
    }

    pub async fn send(&self, call: &str, response: Response) {
        _ = self.out.send(encode(&FromMachine::Response { call: call.to_owned(), response })).await;
    }

    /// When a program fails, the message may quote its command line or its screen.
    fn discreet(&self, error: Error) -> Error {
        if error.kind != ErrorKind::Unavailable || self.scope.sharing.has(Grant::Content) {
            return error;
        }
        Error::new(error.kind, format!("It failed on {}", self.machine), "The board on that machine shows the cause.")
    }

    async fn carry_out(&self, order: Order, request: Request) -> Result<Receipt> {
        let (handle, mut receipt) = (&self.scope.handle, Receipt::default());
        let shared = async |card: &CardId| Result::Ok(self.scope.find(card).await?.0.id.to_string());
        receipt.card = match order {
            Order::Answer { card, ask, answer } => {
                shared(&card).await?;
                let is_anothers =
                    handle.asks().await?.iter().any(|open| open.id.starts_with(&ask) && open.card_id != card);
                if is_anothers || crate::board::ask::id_start(&ask).as_ref() != Some(&ask) {
                    return Err(Error::new(
                        ErrorKind::NotFound,
                        "That card has no such ask",
                        "Look at the card again.",
                    ));
                }
                handle.answer(ask, answer, request).await.map(|_| card)?
            }
            Order::Command { card, command } => handle.command(shared(&card).await?, command, request).await?.id,
            Order::Edit { card, edit } => handle.edit(shared(&card).await?, edit, request).await?.id,
            Order::Send { card, text, now } => {
                let prompt = NewPrompt { text, images: Vec::new(), now };
                let delivery = handle.send(shared(&card).await?, prompt, request).await?;
                receipt.sent = delivery.sent;
                delivery.card.id
            }
            Order::OpenShell { card } => {
                receipt.terminal = handle.open_shell(shared(&card).await?).await?.id;
                card
            }
            Order::CloseShell { card, terminal } => {
                handle.close_shell(shared(&card).await?, terminal).await.map(|()| card)?
            }
            Order::Start { path, title, task, waits } => {
                let refuse = |message: String| {
                    Err(Error::new(ErrorKind::Forbidden, message, format!("Start it on {}.", self.machine)))
                };
                if task.permission_mode == Some(PermissionMode::BypassPermissions) {
                    return refuse("Permissions cannot be bypassed from the hub".to_owned());
                }
                if !self.scope.checkouts().await?.iter().any(|checkout| checkout.path == path) {
                    return refuse(format!("{} does not share that folder", self.machine));
                }
                let new = NewCard { project: path, title: Some(title), task, start: false, machine: None };
                let (card, handle) = (handle.create(new.clone(), request.clone()).await?, handle.clone());
                // The same request again only starts it. The hub shows the task twice until it hears of the card, so
                // that must not wait for a worktree.
                tokio::spawn(async move { handle.create(NewCard { start: !waits, ..new }, request).await });
                card.id
            }
        };
        Ok(receipt)
    }

    async fn look(&self, card: &CardId, view: View, part: &str, query: &str) -> Result<Box<RawValue>> {
        let (card, _) = self.scope.find(card).await?;
        let part = utf8_percent_encode(part, NON_ALPHANUMERIC).to_string();
        let path =
            view.route().replace("{card}", card.id.as_str()).replace("{entry}", &part).replace("{terminal}", &part);
        let json = Client::in_memory(Arc::new(self.scope.handle.clone())).read(format!("{path}?{query}")).await?;
        serde_json::from_slice(&json).map_err(|cause| Error::new(ErrorKind::Unavailable, cause, "Try again."))
    }

    async fn search(&self, q: String, limit: usize) -> Result<Vec<SearchResult>> {
        let mut shared = Vec::new();
        let limit = limit.min(CANDIDATES);
        for wanted in [limit, CANDIDATES] {
            let results =
                self.scope.handle.search(SearchQuery { q: q.clone(), limit: Some(wanted), offset: None }).await?;
            let is_all = results.len() < wanted;
            shared.clear();
            for result in results {
                if shared.len() < limit && self.scope.find(&result.card_id).await.is_ok() {
                    shared.push(result);
                }
            }
            if is_all || shared.len() == limit {
                break;
            }
        }
        Ok(shared)
    }
}

/// The origin tells a teammate apart from a login of the same name.
fn request_of(sender: &Teammate, key: &str) -> Request {
    Request { id: format!("hub/{}", one_line(key, 150)), actor: one_line(&sender.name, 64), origin: "hub".to_owned() }
}

fn raw(value: &impl serde::Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("it holds only plain data")
}
