//! The engine's side of starting, steering and stopping work.

mod follow;
mod images;
mod launch;
mod pane;
mod prompts;
mod stop;
mod typing;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use axum::body::Bytes;
use tokio::sync::broadcast::error::RecvError;
use tokio::task::JoinSet;

pub(super) use self::images::{folder as images_folder, id_of as image_id, on_cards as images_on_cards};
pub(super) use self::launch::{launch, stage};
pub(super) use self::pane::{claude, launches_folder, only_attaches, open_session, pane_of, path_for, tmux_error};
pub(super) use self::stop::end_session;
use super::audit::Occasion;
use super::{Engine, Handle, remotes, uplink, worktrees};
use crate::api::backend::Drive;
use crate::api::wire;
use crate::api::wire::drive::{Command, Delivery, Image, NewCard, NewPrompt};
use crate::board::{
    self, Action, Card, CardAction, CardId, Column, Edit, NewTask, Operation, Request, Setback, Step, Task, queue,
};
use crate::config::{LOCAL, project_path};
use crate::error::{Error, ErrorKind, Result};

#[async_trait]
impl Drive for Handle {
    async fn create(&self, new: NewCard, request: Request) -> Result<wire::Card> {
        let (project, dir) = locate(&new.project).await?;
        if new.machine.is_some() {
            return uplink::hand_over(self, new, &project, &request).await;
        }
        check_remote(self, &new.task).await?;
        images::paths(&self.places, &new.task.images)?;
        let start = Request { id: format!("{}/start", request.id), ..request.clone() };
        let task = NewTask { machine: LOCAL.to_owned(), project, dir, title: new.title, task: new.task };
        let made = self.act(Action::Created { task, request: request.clone() }).await?;
        if request.actor == Request::AGENT && !made.is_retry {
            self.audit_task(&made.card, &request).await?;
        }
        if new.start
            && let Err(error) = self.command(made.card.to_string(), Command::Start, start).await
        {
            self.step(&made.card, Step::NotLaunched(setback(error)), None).await?;
        }
        self.show(&made.card).await
    }

    async fn command(&self, card: String, command: Command, request: Request) -> Result<wire::Card> {
        let id = self.find(card).await?.id.clone();
        if !self.has_done(&id, &request).await? {
            // Until then a card shows what was stored, and its session may be running again.
            self.wait_for_local_scan().await?;
            self.operate(id.to_string(), guard(command), move |handle, card| carry_out(handle, card, command, request))
                .await?;
        }
        self.show(&id).await
    }

    async fn send(&self, card: String, prompt: NewPrompt, request: Request) -> Result<Delivery> {
        prompts::send(self, card, prompt, request).await
    }

    async fn add_image(&self, bytes: Bytes) -> Result<Image> {
        images::add(&self.places, &bytes)
    }

    async fn image(&self, id: String) -> Result<(&'static str, Bytes)> {
        images::read(&self.places, &id).await
    }
}

fn guard(command: Command) -> (CardAction, Operation) {
    match command {
        Command::Start => (CardAction::Start, Operation::Starting),
        Command::Resume => (CardAction::Resume, Operation::Resuming),
        Command::Interrupt => (CardAction::Interrupt, Operation::Interrupting),
        Command::Stop => (CardAction::Stop, Operation::Stopping),
        Command::TakeOver => (CardAction::TakeOver, Operation::Resuming),
    }
}

async fn carry_out(handle: Handle, card: Arc<Card>, command: Command, request: Request) -> Result<()> {
    let note = match command {
        Command::Start if card.has_reworded_issue() => {
            handle.step(&card.id, Step::WarnedOfRewording, Some(request)).await?;
            let message = "The issue was edited on GitHub, so the prompt may not be the one that you read";
            return Err(Error::new(ErrorKind::Conflict, message, "Read it, and then start the card again."));
        }
        Command::Start | Command::Resume => return launch(&handle, &card.id, request, Occasion::Asked).await,
        Command::TakeOver => {
            end_session(&handle, &card.id).await?;
            return launch(&handle, &card.id, request, Occasion::TakeOver).await;
        }
        Command::Interrupt => stop::interrupt(&handle, &card).await.map(|()| "Interrupted.")?,
        Command::Stop => end_session(&handle, &card.id).await.map(|()| "Stopped.")?,
    };
    handle.step(&card.id, Step::Noted(note.to_owned()), Some(request)).await.map(drop)
}

/// An edit, which may start or resume the card if it is a move to In Progress.
pub(super) async fn edit(handle: &Handle, card: String, mut edit: Edit, request: Request) -> Result<wire::Card> {
    let card = handle.find(card).await?;
    let mut start_dir = None;
    match &mut edit {
        Edit::Move { column: Column::InProgress } => {
            if let Some(way) = board::way_into_progress(&card) {
                let command = if way == CardAction::Start { Command::Start } else { Command::Resume };
                return handle.command(card.id.to_string(), command, request).await;
            }
        }
        Edit::EditTask { task, project, .. } => {
            images::paths(&handle.places, &task.images)?;
            check_remote(handle, task).await?;
            // A form gives back the project that it was shown, which must not lose the folder within it.
            if let Some(written) = project.as_mut().filter(|written| card.links.project.as_ref() != Some(&**written)) {
                let (found, dir) = locate(written).await?;
                (*written, start_dir) = (found, Some(dir));
            }
        }
        _ => {}
    }
    let acted = handle.act(Action::Edited { card: card.id.clone(), edit, request }).await?;
    if let Some(dir) = start_dir.filter(|_| !acted.is_retry) {
        handle.step(&acted.card, Step::StartsIn(dir), None).await?;
    }
    handle.show(&acted.card).await
}

async fn check_remote(handle: &Handle, task: &Task) -> Result<()> {
    match task.remote.as_deref().filter(|name| !name.trim().is_empty()) {
        Some(name) => remotes::named(handle, name).await.map(drop),
        None => Ok(()),
    }
}

/// The project of a folder as a person wrote it, and the folder itself if that is another.
pub(super) async fn locate(written: &str) -> Result<(String, Option<String>)> {
    let refuse = |why: &dyn std::fmt::Display| {
        let message = format!("“{}” cannot be a project: {why}", board::text::one_line(written, 300));
        Error::new(ErrorKind::Invalid, message, "Give the path of a folder on the machine that andon runs on.")
    };
    if !written.trim().starts_with(['/', '~']) {
        return Err(refuse(&"it is not a whole path"));
    }
    match tokio::fs::canonicalize(project_path(written, Path::new("/"))).await {
        Ok(dir) if dir.is_dir() => Ok(worktrees::project_of(&dir)),
        Ok(_) => Err(refuse(&"it is not a folder")),
        Err(cause) => Err(refuse(&cause)),
    }
}

/// Takes up the launches that an earlier andon left and, in a server, prunes images and sends prompts as they fall due.
pub(super) async fn attend(handle: Handle) {
    let started_at = super::now();
    let work = async {
        handle.wait_for_local_scan().await?;
        let is_left = move |card: &Card| card.links.launch.as_ref().is_some_and(|launch| launch.at < started_at);
        for card in cards_where(&handle, is_left).await? {
            tokio::spawn(follow::recover(handle.clone(), card));
        }
        if !handle.read(|engine| engine.options.serves).await? {
            return Ok(());
        }
        let tidy = handle.clone();
        // What cannot be pruned now is kept.
        tokio::spawn(async move { images::prune(&tidy).await });
        send_queues(&handle).await
    };
    // It fails only when the engine has stopped.
    _ = work.await;
}

/// What became of a launch shows only in its pane, so a command that watches nothing must look there before it answers.
pub(super) async fn catch_up(handle: &Handle) -> Result<()> {
    let is_launching = |card: &Card| card.links.launch.is_some();
    if !cards_where(handle, is_launching).await?.is_empty() {
        handle.wait_for_local_scan().await?;
        for card in cards_where(handle, is_launching).await? {
            _ = follow::catch_up(handle, &card).await;
        }
    }
    Ok(())
}

async fn send_queues(handle: &Handle) -> Result<()> {
    let is_due = |card: &Card| queue::due(card).is_some();
    let (mut changes, mut senders, mut served) = (handle.changes.subscribe(), JoinSet::new(), HashSet::new());
    let mut due = cards_where(handle, is_due).await?;
    loop {
        for card in due.into_iter().filter(|card| served.insert(card.clone())) {
            senders.spawn(prompts::send_while_due(handle.clone(), card));
        }
        due = tokio::select! {
            change = changes.recv() => match change {
                Ok(change) => change.cards.iter().filter(|card| is_due(card)).map(|card| card.id.clone()).collect(),
                Err(RecvError::Lagged(_)) => cards_where(handle, is_due).await?,
                Err(RecvError::Closed) => return Ok(()),
            },
            Some(Ok(card)) = senders.join_next() => {
                served.remove(&card);
                cards_where(handle, is_due).await?
            }
        };
    }
}

async fn cards_where(handle: &Handle, test: impl Fn(&Card) -> bool + Send + 'static) -> Result<Vec<CardId>> {
    let look = move |engine: &Engine| {
        engine.state.cards().filter(|card| card.machine == LOCAL && test(card)).map(|card| card.id.clone()).collect()
    };
    handle.read(look).await
}

fn setback(error: Error) -> Setback {
    Setback::new(error.message, error.hint)
}
