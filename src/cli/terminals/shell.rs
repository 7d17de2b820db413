//! `andon shell`.

use super::attach::{can_enter, enter_after};
use crate::cli::Launcher;
use crate::cli::output::{Format, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// Print its name, and do not attach. That is also what happens outside a terminal
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Arguments { card, detach, format }: Arguments, launcher: &dyn Launcher) -> Outcome {
    enter_after(launcher, async |client| {
        let shell = client.open_shell(&card).await?;
        if can_enter() && !detach && !format.json {
            return Ok(Some(client.terminal_address(&card, &shell.id).await?));
        }
        format.print(&shell, |out| writeln!(out, "{}", shell.id)).map(|()| None)
    })
    .await
}
