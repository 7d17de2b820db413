//! `andon capture`.

use crate::api::wire::terminals::{CLAUDE, ScreenQuery};
use crate::board::text::printable;
use crate::cli::output::{Format, Outcome};
use crate::cli::{Launcher, connect};

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// claude, or a shell such as shell-1
    #[arg(long, default_value = CLAUDE)]
    terminal: String,
    /// Add up to this many lines of scrollback
    #[arg(long, value_name = "LINES")]
    scrollback: Option<u32>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Arguments { card, terminal, scrollback, format }: Arguments, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let screen = client.screen(&card, &terminal, &ScreenQuery { scrollback }).await?;
        format.print(&screen, |out| writeln!(out, "{}", printable(&screen.text)))
    })
    .await
}
