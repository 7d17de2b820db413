//! Takes a prompt from the queue to Claude Code. It leaves the queue only when Claude Code's own files show that it came.

use std::time::Duration;

use super::{images, pane, typing};
use crate::api::backend::Drive;
use crate::api::wire::drive::{Command, Delivery, NewPrompt};
use crate::board::prompt::slash_command;
use crate::board::queue::QueueEdit;
use crate::board::{Action, Card, CardId, Edit, GOAL_PROMPT, Holder, QueuedPrompt, Request, Step, queue};
use crate::claude::command_line;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::tmux::Target;

/// Within the time for which a client waits.
const ANSWER_LIMIT: Duration = Duration::from_secs(50);
const HEARING_LIMIT: Duration = Duration::from_secs(30);
/// How far a session's status may lag behind its transcript.
const STATUS_LIMIT: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(4));

/// Answers once the prompt is sent, or is known to wait.
pub async fn send(handle: &Handle, card: String, new: NewPrompt, request: Request) -> Result<Delivery> {
    handle.wait_for_local_scan().await?;
    let card = handle.find(card).await?;
    images::paths(&handle.places, &new.images)?;
    let seat = &card.facts.seat;
    let is_closed = seat.holder == Holder::Nobody && seat.resumable.is_some() && card.current_operation().is_none();
    // From the request, so that a retry finds the same prompt.
    let id = format!("{:08x}", xxhash_rust::xxh3::xxh3_64(request.id.as_bytes()) >> 32);
    let NewPrompt { text, images, now } = new;
    let prompt = QueuedPrompt { id: id.clone(), text, images, now: now || is_closed, ..QueuedPrompt::default() };
    let [resume, withdrawal] =
        ["resume", "withdraw"].map(|part| Request { id: format!("{}/{part}", request.id), ..request.clone() });
    if !handle.step(&card.id, Step::Queued(prompt), Some(request)).await?.is_retry && is_closed {
        // It is refused only if someone else was quicker, and the prompt is stored either way.
        _ = handle.command(card.id.to_string(), Command::Resume, resume).await;
    }
    // A task of its own, since a client that goes away must not leave half a prompt in the box.
    let outcome = tokio::spawn(see_off(handle.clone(), card.id.clone(), id.clone()));
    _ = tokio::time::timeout(ANSWER_LIMIT, outcome).await;

    let card = handle.show(&card.id).await?;
    // Its sender is still here to be told, and must not be left with a paused queue.
    if let [only] = &card.queue.prompts[..]
        && let Some(error) = slash_command(&only.text).map(no_such_command)
        && only.id == id
        && card.queue.paused == Some(in_words(&error))
    {
        let edit = Edit::Queue { edit: QueueEdit::Remove { prompt: id } };
        handle.act(Action::Edited { card: card.id, edit, request: withdrawal }).await?;
        return Err(error);
    }
    let (queue, place) = (&card.queue, card.queue.prompts.iter().position(|prompt| prompt.id == id));
    let why = place.map(|place| {
        let failure = card.launch_error.as_ref().filter(|_| is_closed).map(|cause| cause.message.clone());
        let paused = queue.paused.as_ref().map(|why| format!("The queue is paused. {why}"));
        let otherwise = if place > 0 { "Earlier prompts go first." } else { "It is being typed." };
        failure.or_else(|| queue.waiting.clone()).or(paused).unwrap_or_else(|| otherwise.to_owned())
    });
    Ok(Delivery { sent: place.is_none(), why, card })
}

/// Returns when the prompt has gone or must wait. With no server to do it, this sends it, and no other.
async fn see_off(handle: Handle, card: CardId, prompt: String) -> Result<()> {
    let serves = handle.read(|engine| engine.options.serves).await?;
    let is_due = |card: &Card| queue::due(card).is_some_and(|due| due.id == prompt);
    let is_settled = |card: &Card| !queue::is_imminent(card, &prompt) || (!serves && is_due(card));
    match handle.wait_until(&card, ANSWER_LIMIT, is_settled).await? {
        Some(card) if !serves && is_due(&card) => deliver(&handle, &card).await,
        _ => Ok(()),
    }
}

/// The goal is a part of its launch, so it goes out even with no server.
pub async fn send_goal(handle: &Handle, card: &CardId) -> Result<()> {
    let is_reached = |card: &Card| card.choices.queue.prompts.is_empty() || queue::due(card).is_some();
    handle.wait_until(card, STATUS_LIMIT, is_reached).await?;
    see_off(handle.clone(), card.clone(), GOAL_PROMPT.to_owned()).await
}

pub async fn send_while_due(handle: Handle, id: CardId) -> CardId {
    let mut pause = RETRY_INTERVAL.0;
    while let Ok(card) = handle.find(id.to_string()).await {
        if queue::due(&card).is_none() {
            _ = handle.step(&card.id, Step::Hindered(None), None).await;
            break;
        }
        _ = deliver(&handle, &card).await;
        // Nothing announces that a draft or a menu has gone.
        _ = handle.wait_until(&id, pause, |card| card.choices.queue.hindrance.is_none()).await;
        pause = (pause * 2).min(RETRY_INTERVAL.1);
    }
    id
}

/// Tries to send the prompt that is due. What becomes of it shows in the card's queue.
async fn deliver(handle: &Handle, card: &Card) -> Result<()> {
    let tried = pane::with_keyboard(handle, card, async |pane| deliver_to(handle, &card.id, pane).await).await;
    let hindrance = tried.unwrap_or_else(|error| Some(in_words(&error)));
    handle.step(&card.id, Step::Hindered(hindrance), None).await.map(drop)
}

/// Gives what kept it from being typed, if anything.
async fn deliver_to(handle: &Handle, id: &CardId, pane: &Target) -> Result<Option<String>> {
    let found = match typing::survey(handle, pane).await? {
        Ok(found) => found,
        Err(hindrance) => return Ok(Some(hindrance.to_owned())),
    };
    let Some(due) = queue::due(&*handle.find(id.to_string()).await?).map(|due| due.id.clone()) else { return Ok(None) };
    if handle.step(id, Step::Sending(due.clone()), None).await.is_err() {
        return Ok(None);
    }
    // Read again, now that it can no longer be edited.
    let before = handle.find(id.to_string()).await?;
    let Some(prompt) = before.choices.queue.prompts.iter().find(|prompt| prompt.id == due) else { return Ok(None) };
    let sent = async {
        let text = command_line::as_input(&prompt.text, &images::paths(&handle.places, &prompt.images)?);
        let shown = pane.capture(&[]).await.map_err(pane::tmux_error)?;
        let send = async {
            typing::submit(handle, &before, pane, &found, &text).await?;
            // Many commands leave no trace in a transcript, so the screen must do.
            match slash_command(&prompt.text) {
                Some(command) if typing::rejects(pane, &shown, command).await => Err(no_such_command(command)),
                Some(_) => Ok(()),
                None => confirm(handle, &before).await,
            }
        };
        handle.audit_prompt(id, prompt, &text, send).await
    };
    let step = match sent.await {
        Ok(()) => Step::Sent(due),
        Err(error) => Step::NotSent(due, in_words(&error)),
    };
    handle.step(id, step, None).await.map(|_| None)
}

fn no_such_command(command: &str) -> Error {
    let hint = "Correct its name or, if it is meant as text, put a word before it.";
    Error::new(ErrorKind::Invalid, format!("Claude Code has no command {command}"), hint)
}

fn in_words(error: &Error) -> String {
    format!("{error}. {}", error.hint)
}

async fn confirm(handle: &Handle, before: &Card) -> Result<()> {
    let is_heard = |card: &Card| card.facts.seat.heard_at > before.facts.seat.heard_at;
    let known = handle.wait_until(&before.id, HEARING_LIMIT, |card| is_heard(card) || !card.facts.live).await?;
    known.filter(|card| is_heard(card)).ok_or_else(|| {
        let hint = "See in its terminal whether it arrived, and then remove it or resume the queue.";
        Error::new(ErrorKind::Unavailable, "A prompt was typed, but its transcript does not show it", hint)
    })?;
    // Or the next prompt would take the session for idle.
    let has_turned = |card: &Card| {
        let seat = &card.facts.seat;
        before.facts.seat.is_busy || seat.is_busy || seat.at_dialog || card.choices.ending != before.choices.ending
    };
    handle.wait_until(&before.id, STATUS_LIMIT, has_turned).await.map(drop)
}
