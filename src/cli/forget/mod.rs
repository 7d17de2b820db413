//! `andon forget`.

use std::io::{self, Write};

use super::consent::Consent;
use super::output::{Format, Outcome, clean};
use super::{Launcher, connect};
use crate::api::wire::Card;
use crate::board::CardAction;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Remove all that andon holds about a card, for good. Claude Code's own files and the worktree stay
    Forget {
        card: String,
        #[command(flatten)]
        consent: Consent,
        #[command(flatten)]
        format: Format,
    },
}

pub async fn run(Command::Forget { mut card, consent, format }: Command, launcher: &dyn Launcher) -> Outcome {
    if !consent.yes {
        // On a connection of its own, so that no lock is held while the person thinks.
        let found = connect::with_client(launcher, Vec::new(), async |client| Ok(client.card(&card).await?)).await?;
        describe(&mut io::stderr(), &found)?;
        if !found.actions.contains(&CardAction::Forget) {
            writeln!(io::stderr(), "It is in use, and is refused until that ends. `andon stop CARD` stops it.")?;
        }
        consent.obtain("Forget it? This cannot be undone.", "Nothing was forgotten")?;
        // By now its title may be another card's.
        card = found.id.to_string();
    }
    connect::with_client(launcher, Vec::new(), async |client| {
        let forgotten = client.forget(&card).await?;
        format.print(&forgotten, |out| writeln!(out, "Forgot {}.", forgotten.card_id))
    })
    .await
}

fn describe(out: &mut dyn Write, card: &Card) -> io::Result<()> {
    writeln!(out, "{}", clean(&card.title))?;
    writeln!(out, "  Goes: the card with its timeline, queue and images, andon's copy of its conversation,")?;
    writeln!(out, "        its search entries, and its text in the audit trail")?;
    match card.kept {
        true => writeln!(out, "  That copy is the only one: Claude Code's own transcript is gone.\n  Stays: any fork")?,
        false => writeln!(out, "  Stays: Claude Code's own files, and any fork")?,
    }
    card.worktree.iter().try_for_each(|worktree| writeln!(out, "  Stays: the worktree {}", clean(worktree)))
}
