//! `andon export`.

mod board;
mod colours;
mod file;
mod html;
mod images;
mod inert;
mod markdown;
mod part;
mod steps;
mod tool;
mod walk;

use std::path::{Path, PathBuf};

use self::walk::Walk;
use super::output::{self, Outcome, counted};
use super::{Launcher, Sources, connect};
use crate::board::secrets::Masker;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required_unless_present = "board")]
    card: Option<String>,
    /// Export the whole board as JSON, which `andon import board` restores. Nothing is masked
    #[arg(long, conflicts_with_all = ["card", "format", "no_mask", "sources"])]
    board: bool,
    /// Without it, html if the output's name ends in .html, and otherwise markdown
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write this new file, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave likely secrets as they are
    #[arg(long)]
    no_mask: bool,
    #[command(flatten)]
    sources: Sources,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    Html,
}

impl Format {
    fn of(file: Option<&Path>) -> Self {
        let ending = file.and_then(Path::extension).unwrap_or_default().to_ascii_lowercase();
        if ending == "html" || ending == "htm" { Self::Html } else { Self::Markdown }
    }
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { card, board, format, output, no_mask, sources } = arguments;
    let Some(card) = card.filter(|_| !board) else { return board::run(output.as_deref(), launcher).await };
    let format = format.unwrap_or_else(|| Format::of(output.as_deref()));
    let mut masker = if no_mask { Masker::off() } else { Masker::default() };
    let mut images = images::Album::default();
    file::write(output.as_deref(), async |out| {
        connect::with_client(launcher, sources.sources, async |client| {
            let card = client.card(&card).await?;
            Walk::new(client, &card, format, &mut masker, &mut images, out).write().await
        })
        .await
    })
    .await?;
    if images.left_out > 0 {
        let message = format!("{} did not fit in {} MiB", counted(images.left_out, "image"), images::MAX_BYTES >> 20);
        output::warn(&message, "Each is marked where it would be.");
    }
    if !no_mask {
        let unmasked = match images.embedded {
            0 => String::new(),
            count => format!(". Images are not masked, and the file has {count}"),
        };
        let message = format!("Masked {}{unmasked}", counted(masker.count() as u64, "likely secret"));
        output::note(&message, "Only secrets of a known form are found, so read it before you share it.");
    }
    Ok(())
}
