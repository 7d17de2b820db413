//! `andon open`.

use super::attach::{can_enter, enter_after};
use crate::api::wire::terminals::EditorTarget;
use crate::cli::Launcher;
use crate::cli::output::{Format, Outcome, clean};

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// A file in the card's folder, relative to that folder
    path: Option<String>,
    /// Go to this line of the file
    #[arg(long, value_name = "N", requires = "path")]
    line: Option<u32>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Arguments { card, path, line, format }: Arguments, launcher: &dyn Launcher) -> Outcome {
    enter_after(launcher, async |client| {
        let opened = client.open_editor(&card, &EditorTarget { path, line }).await?;
        let place = match &opened.terminal {
            Some(terminal) if can_enter() && !format.json => {
                return Ok(Some(client.terminal_address(&card, terminal).await?));
            }
            Some(terminal) => format!(", in the card's terminal {terminal}"),
            None => String::new(),
        };
        format.print(&opened, |out| writeln!(out, "Opened in {}{place}.", clean(&opened.editor))).map(|()| None)
    })
    .await
}
