//! `andon pr checks` and `andon pr threads`.

use std::io::Write;

use super::actions::{Chosen, look, warn_of};
use crate::api::wire::pull_requests::{FeedbackKind, FeedbackQuery};
use crate::board::text::printable;
use crate::cli::consent::Consent;
use crate::cli::edit::Target;
use crate::cli::output::Outcome;
use crate::cli::{Launcher, drive};

#[derive(clap::Args)]
#[command(mut_arg("yes", |yes| yes.requires("send")))]
pub struct Arguments {
    #[command(flatten)]
    chosen: Chosen,
    /// Send it to the card's session, after showing it and asking
    #[arg(long)]
    send: bool,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(
    Arguments { chosen, send, consent }: Arguments,
    about: FeedbackKind,
    launcher: &dyn Launcher,
) -> Outcome {
    let Chosen { target, which } = chosen;
    let query = FeedbackQuery { which, about };
    let (card, feedback) = look(launcher, &target.card, async |client, id| client.feedback(id, &query).await).await?;
    if !send {
        target.format.print(&feedback, |out| writeln!(out, "{}", printable(&feedback.text)))?;
        warn_of(&feedback.warnings);
        return Ok(());
    }
    writeln!(anstream::stderr(), "{}\n", printable(&feedback.text))?;
    warn_of(&feedback.warnings);
    consent.obtain("Send this to Claude?", "Nothing was sent")?;
    drive::deliver(&Target { card, ..target }, feedback.text, &[], false, launcher).await
}
