//! `andon send`.

use std::path::PathBuf;

use super::{driving, input, see_through};
use crate::api::wire::drive::NewPrompt;
use crate::cli::Launcher;
use crate::cli::edit::Target;
use crate::cli::output::{self, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Steer a running turn, and do not wait for it to end
    #[arg(long)]
    now: bool,
    /// Add a PNG, JPEG, GIF or WebP file
    #[arg(long = "image", value_name = "FILE")]
    images: Vec<PathBuf>,
    /// Without it, or with `-`, it is read from standard input
    text: Vec<String>,
}

pub async fn run(Arguments { target, now, images, text }: Arguments, launcher: &dyn Launcher) -> Outcome {
    deliver(&target, input::prompt(&text)?, &images, now, launcher).await
}

pub async fn deliver(target: &Target, text: String, images: &[PathBuf], now: bool, launcher: &dyn Launcher) -> Outcome {
    driving(launcher, async |client| {
        let before = client.card(&target.card).await?;
        let images = input::images(client, images).await?;
        let mut delivery = client.send_prompt(before.id.as_str(), &NewPrompt { text, images, now }).await?;
        // A closed session is resumed for it.
        if !before.live && !before.session_ids.is_empty() {
            delivery.card = see_through(client, delivery.card).await?;
        }
        let title = output::clean(&delivery.card.title);
        target.format.print(&delivery, |out| match &delivery.why {
            None => writeln!(out, "Sent to “{title}”."),
            Some(why) => writeln!(out, "Queued for “{title}”. {}", output::clean(why)),
        })?;
        Ok(delivery.card)
    })
    .await
}
