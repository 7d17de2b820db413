//! `andon checkpoint`.

use crate::api::wire::lineage::NewCheckpoint;
use crate::cli::output::{Format, Outcome, clean};
use crate::cli::{Launcher, drive};

#[derive(clap::Args)]
#[group(id = "place", required = true, multiple = false, args = ["at_turn", "undo"])]
pub struct Arguments {
    card: String,
    /// Keep the first N turns. `andon transcript` numbers them
    #[arg(long, value_name = "N")]
    at_turn: Option<u32>,
    /// Bring back the conversation as it was before the last checkpoint
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { card, at_turn, format, .. } = arguments;
    drive::driving(launcher, async |client| {
        let card = match at_turn {
            Some(_) => client.checkpoint(&card, &NewCheckpoint { at_turn, at_entry: None }).await?,
            None => client.undo_checkpoint(&card).await?,
        };
        let card = if card.operation.is_some() { drive::see_through(client, card).await? } else { card };
        let (id, title) = (&card.id, clean(&card.title));
        format.print(&card, |out| match at_turn {
            Some(turn) => writeln!(
                out,
                "“{title}” is back at turn {turn}. No file was changed.\n`andon checkpoint {id} --undo` brings the later turns back."
            ),
            None => writeln!(out, "“{title}” is as it was before the checkpoint. No file was changed."),
        })?;
        Ok(card)
    })
    .await
}
