//! Types one prompt into Claude Code's input box. Enter is pressed only on a screen that shows that prompt in the box,
//! since at a dialog it would say Yes.

use std::time::{Duration, Instant};

use super::pane::tmux_error;
use crate::board::Card;
use crate::board::prompt::slash_command;
use crate::claude::command_line;
use crate::claude::keybindings::Keys;
use crate::claude::screen::{self, InputBox};
use crate::engine::{Handle, aside};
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
/// An Enter can be dropped: under load, and by old versions while they still list the files that a path may mean.
const ENTER_AGAIN: Duration = Duration::from_millis(1500);
/// A screen can be caught half drawn, so one look does not show that something has left it.
pub const REDRAW: Duration = Duration::from_millis(500);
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

/// Waits for a new pane to show an input box or a dialog, and says whether it did.
pub async fn await_drawing(pane: &Target, limit: Duration) -> Result<bool> {
    let started = Instant::now();
    while !screen::is_drawn(&pane.capture(&[]).await.map_err(tmux_error)?) {
        if started.elapsed() > limit {
            return Ok(false);
        }
        tokio::time::sleep(INTERVAL).await;
    }
    Ok(true)
}

/// An input box that a prompt can be typed into.
pub struct Opening {
    input: InputBox,
    submit_key: String,
    /// Only if there is a draft.
    stash_key: Option<String>,
}

/// Whether a prompt can be typed now without harm to what a person is doing. Otherwise, what is in the way.
pub async fn survey(handle: &Handle, pane: &Target) -> Result<std::result::Result<Opening, &'static str>> {
    let claude_dir = handle.places.claude_dir.clone();
    let Keys { submit, stash } = aside(move || Ok(Keys::read(&claude_dir))).await?;
    let Some(submit_key) = submit else {
        return Ok(Err(
            "Claude Code's keybindings.json has chat:submit on no key that andon can press. Add meta+enter.",
        ));
    };
    if !await_drawing(pane, DRAW_LIMIT).await? {
        return Ok(Err("Its terminal shows no input box. andon cannot type in Claude Code's screen-reader mode."));
    }
    let Some(input) = look_until(pane, TYPING_PAUSE, |_| true).await? else {
        return Ok(Err("A dialog or a menu is open in its terminal."));
    };
    if input.text.is_empty() {
        return Ok(Ok(Opening { input, submit_key, stash_key: None }));
    }
    if stash.is_none() {
        return Ok(Err("Its terminal has a draft, and no key is bound to chat:stash. Send or clear the draft."));
    }
    if input.has_stash {
        return Ok(Err("Its terminal has a draft, and another in the stash. Send or clear one of them."));
    }
    tokio::time::sleep(TYPING_PAUSE).await;
    let unchanged = look(pane).await?.filter(|later| *later == input);
    Ok(unchanged
        .map(|input| Opening { input, submit_key, stash_key: stash })
        .ok_or("Someone is typing in its terminal."))
}

/// Returns once the box has let go of the text. `card` is from before it was typed.
pub async fn submit(handle: &Handle, card: &Card, pane: &Target, opening: &Opening, text: &str) -> Result<()> {
    let Opening { input: found, submit_key, stash_key } = opening;
    if let Some(key) = stash_key {
        // Claude Code brings a stashed draft back by itself, after the next prompt.
        pane.press(key).await.map_err(tmux_error)?;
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
    let is_exact = |input: &InputBox| input.shows_end_of(text) && !input.holds_more_than(text);
    let typed = await_paste(handle, card, pane, |input| input.shows_end_of(text)).await?;
    if !is_exact(&typed) && look_until(pane, REDRAW, is_exact).await?.is_none() {
        return Err(stuck("Something else was typed in its terminal along with the prompt, so neither was sent"));
    }
    // A command may open a menu, and leave no other trace.
    let patience = if slash_command(text).is_some() { ENTER_AGAIN } else { DRAW_LIMIT };
    for _ in 0..ENTERS {
        pane.press(submit_key).await.map_err(tmux_error)?;
        // A draft that came back must not be submitted.
        if lets_go(handle, card, pane, patience, |input| is_exact(input) && input.text != found.text).await? {
            return Ok(());
        }
    }
    Err(stuck("Claude Code did not take the prompt from its input box"))
}

/// False only straight after a look at a box that still holds the prompt. `patience` is for a screen with no box.
async fn lets_go(
    handle: &Handle,
    before: &Card,
    pane: &Target,
    patience: Duration,
    holds: impl Fn(&InputBox) -> bool,
) -> Result<bool> {
    let pressed = Instant::now();
    let (mut held_at, mut free_since) = (pressed, None);
    loop {
        tokio::time::sleep(INTERVAL).await;
        let input = look(pane).await.ok().flatten();
        if input.as_ref().is_some_and(&holds) {
            if pressed.elapsed() > ENTER_AGAIN {
                return Ok(false);
            }
            (held_at, free_since) = (Instant::now(), None);
            continue;
        }
        free_since = input.map(|_| free_since.unwrap_or_else(Instant::now));
        let card = handle.find(before.id.to_string()).await?;
        // A session that has ended took the prompt, as it does `/exit`.
        let has_acted = card.facts.seat.heard_at > before.facts.seat.heard_at || !card.facts.live;
        if has_acted || free_since.map_or(held_at.elapsed() > patience, |since| since.elapsed() > REDRAW) {
            return Ok(true);
        }
    }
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
