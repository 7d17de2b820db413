//! `andon wait`. The board says when a card's work has come to rest, and this makes an exit code of that.

use std::process::exit;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::background;
use super::edit::Target;
use super::output::{self, Outcome};
use crate::api::LiveBoard;
use crate::api::wire::Card;
use crate::board::{Column, WorkOutcome};
use crate::config;
use crate::error::{Error, ErrorKind, Result};

/// Claude Code is idle for a moment before a turn that it begins by itself, such as for a subagent's report.
const STEADY_FOR: Duration = Duration::from_millis(500);
const RETURN_LIMIT: Duration = Duration::from_secs(60);

const BLOCKED: i32 = 3;
const FAILED: i32 = 4;
/// As that of `timeout`.
const TIMED_OUT: i32 = 124;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 its turn or its session ended, 3 it needs an answer, \
    4 it went wrong or was interrupted, 124 the time ran out, 1 andon could not wait.")]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Give up after this long, such as 90s, 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

fn parse_timeout(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = config::duration(text).or_else(|| config::duration(&format!("{}s", text.trim())));
    duration.ok_or("give a number of seconds, or a duration such as 90s, 10m or 2h")
}

pub async fn run(Arguments { target, timeout: limit }: Arguments) -> Outcome {
    let started = Instant::now();
    let mut board = background::live_board().await?;
    catch_up(&mut board).await?;
    let mut card = board.client()?.card(&target.card).await?;
    if card.outcome.is_none()
        && (card.column == Column::Backlog || card.session_ids.is_empty() && card.job_id.is_none())
        && card.operation.is_none()
    {
        let hint = format!("This waits until it has run. `andon start {}` starts it.", card.id);
        output::note(&format!("“{}” is in {}", output::clean(&card.title), card.column.label()), &hint);
    }
    let time_left = limit.unwrap_or(Duration::MAX).saturating_sub(started.elapsed());
    timeout(time_left, follow(&mut board, &mut card)).await.unwrap_or(Ok(()))?;

    let outcome = card.outcome.filter(|_| board.is_current());
    let news = match outcome {
        None => "has not ended in time",
        Some(WorkOutcome::Finished) => "has finished",
        Some(WorkOutcome::Blocked) => "needs you",
        Some(WorkOutcome::Failed) => "has not finished",
    };
    let printed = target.format.print(&card, |out| {
        writeln!(out, "“{}” {news} ({}).", output::clean(&card.title), output::standing(card.column, card.reason))?;
        cause(&card).map_or(Ok(()), |cause| writeln!(out, "{}", output::clean(cause)))
    });
    // A closed pipe counts as success, which must not hide how the work ended.
    match outcome {
        Some(WorkOutcome::Finished) => printed,
        Some(WorkOutcome::Blocked) => exit(BLOCKED),
        Some(WorkOutcome::Failed) => exit(FAILED),
        None => exit(TIMED_OUT),
    }
}

/// Keeps `card` current until its work has come to rest.
async fn follow(board: &mut LiveBoard, card: &mut Card) -> Result<()> {
    let mut rests_since = None;
    loop {
        if !board.is_current() {
            (card.outcome, rests_since) = (None, None);
            catch_up(board).await?;
        }
        match look_up(board, card).await {
            Ok(newest) => *card = newest,
            Err(error) if error.kind == ErrorKind::NotFound => {
                let message = format!("“{}” no longer exists", output::clean(&card.title));
                return Err(Error::new(
                    error.kind,
                    message,
                    "It was forgotten, or its files or its source were removed.",
                ));
            }
            // The server is on its way out, which the socket is about to tell.
            Err(_) => card.outcome = None,
        }
        rests_since = card.outcome.map(|_| rests_since.unwrap_or_else(Instant::now));
        match rests_since {
            Some(since) if timeout_at(since + STEADY_FOR, board.changed()).await.is_err() => return Ok(()),
            Some(_) => {}
            None => board.changed().await,
        }
    }
}

/// The live board lacks the archive, hidden projects, and the ids that a card had before it was combined.
async fn look_up(board: &LiveBoard, card: &Card) -> Result<Card> {
    match board.cards.get(&card.id).filter(|known| known.seq >= card.seq) {
        Some(known) => Ok(known.clone()),
        None => board.client()?.card(card.id.as_str()).await,
    }
}

async fn catch_up(board: &mut LiveBoard) -> Result<()> {
    while !board.is_current() {
        if !board.is_connected() {
            output::warn("The server has gone", "This goes on if one starts within a minute.");
        }
        timeout(RETURN_LIMIT, board.changed()).await.map_err(|_| {
            Error::new(ErrorKind::Unavailable, "The server did not come back", "Wait again, which starts one.")
        })?;
    }
    Ok(())
}

/// What keeps it from going on, or else the last that it did.
fn cause(card: &Card) -> Option<&str> {
    let of_launch = card.launch_error.as_ref().filter(|_| !card.live).map(|cause| &cause.message);
    let is_held_up = card.outcome == Some(WorkOutcome::Blocked) && !card.blocked;
    let of_queue = card.queue.paused.as_ref().or(card.queue.waiting.as_ref()).filter(|_| is_held_up);
    of_launch.or(of_queue).or(card.detail.as_ref()).map(String::as_str)
}
