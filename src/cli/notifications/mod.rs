//! Commands for notifications.

mod channels;
mod settings;
mod values;

use super::output::{self, Format, Outcome};
use super::{Launcher, connect, edit};
use crate::board::Edit;
use crate::config::notifications::ChannelKind;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Choose where and when you are told that a card needs you
    #[command(subcommand)]
    Notify(Notify),
    /// Send no notifications for a card
    Mute(edit::Target),
    /// Send notifications for a card again
    Unmute(edit::Target),
}

#[derive(clap::Subcommand)]
pub enum Notify {
    /// List the channels, each with how its last message went
    List(Format),
    /// Add a channel. Its secrets are asked for, or read from standard input as lines of KEY=VALUE
    #[command(override_usage = "andon notify add <KIND> [--name <NAME>] [--json]\n       \
        echo topic=TOPIC | andon notify add ntfy", after_help = values::keys_by_kind())]
    Add {
        /// ntfy, pushover, slack, discord, webhook or desktop
        kind: ChannelKind,
        /// Without it, the channel is named after its kind
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Remove a channel, with its secrets
    Remove {
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Send a test through one channel, or through all
    Test {
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        name: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Show or change when notifications are sent. An empty value gives the default back
    Set(settings::Arguments),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Notify(Notify::List(format)) => channels::list(format, launcher).await,
        Command::Notify(Notify::Add { kind, name, format }) => channels::add(kind, name, format, launcher).await,
        Command::Notify(Notify::Remove { name, format }) => channels::remove(&name, format, launcher).await,
        Command::Notify(Notify::Test { name, format }) => channels::test(name, format, launcher).await,
        Command::Notify(Notify::Set(arguments)) => settings::run(arguments, launcher).await,
        Command::Mute(target) => mute(target, Edit::Mute, launcher).await,
        Command::Unmute(target) => mute(target, Edit::Unmute, launcher).await,
    }
}

async fn mute(target: edit::Target, edit: Edit, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let card = client.edit(&target.card, &edit).await?;
        let news = if card.muted { "is muted" } else { "is not muted" };
        target.format.print(&card, |out| writeln!(out, "“{}” {news}.", output::clean(&card.title)))
    })
    .await
}
