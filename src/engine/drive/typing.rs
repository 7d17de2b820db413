//! Types one prompt into Claude Code's input box. Enter is pressed only on a screen that shows that prompt in the box,
//! since at a dialog it would say Yes.

use std::time::{Duration, Instant};

use super::pane::tmux_error;
use crate::board::Card;
use crate::claude::command_line;
use crate::claude::screen::{self, InputBox};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::tmux::Target;

const INTERVAL: Duration = Duration::from_millis(10);
/// How long Claude Code may take to draw what a key did.
const DRAW_LIMIT: Duration = Duration::from_secs(10);
const PASTE_LIMIT: Duration = Duration::from_secs(30);
/// For a paste that may show no change: blank lines, or more of the same lines in a box that is full.
const UNSEEN_LIMIT: Duration = Duration::from_millis(750);
/// Nothing shows that a command was taken: one that will be turned down is echoed too.
const REJECTION_LIMIT: Duration = Duration::from_millis(1500);
/// A draft that changes within this is being typed.
const TYPING_PAUSE: Duration = Duration::from_millis(700);
/// Under load an Enter can be dropped.
const ENTER_AGAIN: Duration = Duration::from_millis(1500);
const DIALOG_LOOK: Duration = Duration::from_secs(60);
const ENTERS: usize = 8;

/// `None` while a dialog or a menu takes its place.
pub async fn look(pane: &Target) -> Result<Option<InputBox>> {
    Ok(InputBox::find(&pane.capture(&["-e"]).await.map_err(tmux_error)?))
}

/// The input box once it meets the condition, or `None` if it has not within the limit.
pub async fn look_until(
    pane: &Target,
    limit: Duration,
    is_met: impl Fn(&InputBox) -> bool,
) -> Result<Option<InputBox>> {
    let started = Instant::now();
    loop {
        let input = look(pane).await?.filter(&is_met);
        if input.is_some() || started.elapsed() > limit {
            return Ok(input);
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// Waits for a new pane to show an input box or a dialog.
pub async fn await_drawing(pane: &Target, limit: Duration) -> Result<()> {
    let started = Instant::now();
    while started.elapsed() < limit && !screen::is_drawn(&pane.capture(&[]).await.map_err(tmux_error)?) {
        tokio::time::sleep(INTERVAL).await;
    }
    Ok(())
}

/// The box, if a prompt can be typed now without harm to what a person is doing. Otherwise, what is in the way.
pub async fn survey(pane: &Target) -> Result<std::result::Result<InputBox, &'static str>> {
    await_drawing(pane, DRAW_LIMIT).await?;
    let Some(input) = look_until(pane, TYPING_PAUSE, |_| true).await? else {
        return Ok(Err("A dialog or a menu is open in its terminal."));
    };
    if input.text.is_empty() {
        return Ok(Ok(input));
    }
    if input.has_stash {
        return Ok(Err("Its terminal has a draft, and another in the stash. Send or clear one of them."));
    }
    tokio::time::sleep(TYPING_PAUSE).await;
    Ok(look(pane).await?.filter(|later| *later == input).ok_or("Someone is typing in its terminal."))
}

/// Returns once the box has let go of the text. `found` is what `survey` gave.
pub async fn submit(handle: &Handle, card: &Card, pane: &Target, found: &InputBox, text: &str) -> Result<()> {
    if !found.text.is_empty() {
        // Claude Code brings a stashed draft back by itself, after the next prompt.
        pane.press("C-s").await.map_err(tmux_error)?;
        let emptied = look_until(pane, DRAW_LIMIT, |input| input.text.is_empty()).await?;
        emptied.ok_or_else(|| stuck("A draft in its terminal could not be put aside"))?;
    }
    let mut end = 0;
    // In step with Claude Code, which can lose a paste that comes before it has drawn the last.
    for piece in command_line::paste_pieces(text) {
        let before = past_dialogs(handle, card, pane).await?;
        pane.paste(piece).await.map_err(tmux_error)?;
        end += piece.len();
        let has_come = |input: &InputBox| {
            (&input.text, input.rows) != (&before.text, before.rows) && input.shows_end_of(&text[..end])
        };
        if before.may_look_the_same_with(&text[..end]) {
            look_until(pane, UNSEEN_LIMIT, has_come).await?;
        } else {
            await_paste(handle, card, pane, has_come).await?;
        }
    }
    let typed = await_paste(handle, card, pane, |input| input.shows_end_of(text)).await?;
    if typed.holds_more_than(text) {
        return Err(stuck("Something else was typed in its terminal along with the prompt, so neither was sent"));
    }
    for _ in 0..ENTERS {
        pane.press("Enter").await.map_err(tmux_error)?;
        let pressed = Instant::now();
        loop {
            tokio::time::sleep(INTERVAL).await;
            // A pane that is gone took the prompt, as it does `/exit`. A draft that came back must not be submitted.
            let is_kept = |now: &InputBox| {
                now.shows_end_of(text) && (now.text == typed.text || found.text.is_empty()) && now.text != found.text
            };
            if !look(pane).await.ok().flatten().is_some_and(|now| is_kept(&now)) {
                return Ok(());
            }
            if pressed.elapsed() > ENTER_AGAIN {
                break;
            }
        }
    }
    Err(stuck("Claude Code did not take the prompt from its input box"))
}

/// Time that is spent at a dialog does not count.
async fn await_paste(
    handle: &Handle,
    card: &Card,
    pane: &Target,
    shows: impl Fn(&InputBox) -> bool,
) -> Result<InputBox> {
    for _ in 0..PASTE_LIMIT.as_secs() {
        if let Some(input) = look_until(pane, Duration::from_secs(1), &shows).await? {
            return Ok(input);
        }
        past_dialogs(handle, card, pane).await?;
    }
    Err(stuck("The prompt did not show in its terminal"))
}

/// Whether Claude Code turned down a command that was just submitted. `before` is the screen from before it was typed.
pub async fn rejects(pane: &Target, before: &str, command: &str) -> bool {
    let (before, started) = (screen::rejections_of(before, command), Instant::now());
    // A pane that is gone took the command, as it does `/exit`.
    while let Ok(shown) = pane.capture(&[]).await {
        let is_rejected = screen::rejections_of(&shown, command) > before;
        if is_rejected || started.elapsed() > REJECTION_LIMIT {
            return is_rejected;
        }
        tokio::time::sleep(INTERVAL).await;
    }
    false
}

/// A running turn can open a dialog at any moment. What was typed is still in the box when it closes.
async fn past_dialogs(handle: &Handle, card: &Card, pane: &Target) -> Result<InputBox> {
    loop {
        if let Some(input) = look_until(pane, DRAW_LIMIT, |_| true).await? {
            return Ok(input);
        }
        if !handle.find(card.id.to_string()).await?.facts.seat.at_dialog {
            return look_until(pane, DRAW_LIMIT, |_| true)
                .await?
                .ok_or_else(|| stuck("The input box went away while a prompt was typed"));
        }
        handle.wait_until(&card.id, DIALOG_LOOK, |card| !card.facts.seat.at_dialog).await?;
    }
}

fn stuck(message: &str) -> Error {
    Error::new(ErrorKind::Unavailable, message, "Look at its terminal, and then resume the queue.")
}
