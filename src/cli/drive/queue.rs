//! `andon queue`.

use std::io::{self, Write};

use super::{driving, input};
use crate::api::wire::Queue;
use crate::board::text::one_line;
use crate::board::{Edit, QueueEdit};
use crate::cli::output::{self, DIM, Format, Outcome};
use crate::cli::{Launcher, connect};
use crate::error::{Error, ErrorKind, Result};

#[derive(clap::Args)]
#[command(after_help = "PROMPT is a number from the list, or an id from --json.")]
pub struct Arguments {
    card: String,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Replace a prompt's text
    Edit {
        prompt: String,
        /// Without it, or with `-`, it is read from standard input
        text: Vec<String>,
    },
    /// Take a prompt out
    Remove { prompt: String },
    /// Put a prompt just above another, or last
    Move {
        prompt: String,
        /// Just above this one
        #[arg(long, value_name = "PROMPT")]
        before: Option<String>,
    },
    /// Send a prompt now, even into a running turn
    Send { prompt: String },
    /// Send nothing until the queue is resumed
    Pause,
    /// Go on after a pause, an error, an interrupt or a question
    Resume,
}

pub async fn run(Arguments { card, json, change }: Arguments, launcher: &dyn Launcher) -> Outcome {
    let print = |queue: &Queue| Format { json }.print(queue, |out| list(out, queue));
    let Some(change) = change else {
        return connect::with_client(launcher, Vec::new(), async |client| print(&client.card(&card).await?.queue))
            .await;
    };
    let text = if let Change::Edit { text, .. } = &change { Some(input::prompt(text)?) } else { None };
    driving(launcher, async |client| {
        let card = client.card(&card).await?;
        let find = |prompt: &str| find(&card.queue, prompt);
        let edit = match &change {
            Change::Edit { prompt, .. } => QueueEdit::Release { prompt: find(prompt)?, text },
            Change::Remove { prompt } => QueueEdit::Remove { prompt: find(prompt)? },
            Change::Move { prompt, before } => {
                QueueEdit::Move { prompt: find(prompt)?, before: before.as_deref().map(find).transpose()? }
            }
            Change::Send { prompt } => QueueEdit::SendNow { prompt: find(prompt)? },
            Change::Pause => QueueEdit::Pause,
            Change::Resume => QueueEdit::Resume,
        };
        let card = client.edit(card.id.as_str(), &Edit::Queue { edit }).await?;
        print(&card.queue).map(|()| card)
    })
    .await
}

fn find(queue: &Queue, name: &str) -> Result<String> {
    let by_number = || queue.prompts.get(name.parse::<usize>().ok()?.checked_sub(1)?);
    let found = queue.prompts.iter().find(|prompt| prompt.id == name).or_else(by_number);
    found.map(|prompt| prompt.id.clone()).ok_or_else(|| {
        let message = format!("The queue has no prompt {}", one_line(name, 40));
        Error::new(ErrorKind::NotFound, message, "It may have been sent. `andon queue CARD` lists what is left.")
    })
}

fn list(out: &mut dyn Write, queue: &Queue) -> io::Result<()> {
    if queue.prompts.is_empty() {
        return writeln!(out, "No prompts are queued.");
    }
    for (index, prompt) in queue.prompts.iter().enumerate() {
        let marks = [
            (prompt.sending, " (being typed)"),
            (prompt.held, " (being edited)"),
            (prompt.now, " (goes first)"),
            (!prompt.images.is_empty(), " (with images)"),
        ];
        let marks: String = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark).collect();
        writeln!(out, "{:>2}  {}{DIM}{marks}{DIM:#}", index + 1, one_line(&prompt.text, 100))?;
    }
    match (&queue.paused, &queue.waiting) {
        (Some(why), _) => writeln!(out, "Paused. {} `andon queue CARD resume` goes on.", output::clean(why)),
        (None, Some(why)) => writeln!(out, "Waiting. {}", output::clean(why)),
        (None, None) => Ok(()),
    }
}
