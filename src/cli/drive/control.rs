//! `andon start`, `resume`, `interrupt`, `stop`, `take-over`, and a move to In Progress.

use super::{driving, see_through};
use crate::api::wire::Card;
use crate::api::wire::drive::Command;
use crate::board::{Column, Edit};
use crate::cli::edit::Target;
use crate::cli::output::{self, Format, Outcome};
use crate::cli::{Launcher, connect};

pub async fn run(target: Target, command: Command, launcher: &dyn Launcher) -> Outcome {
    let news = match command {
        Command::Start => "was started",
        Command::Resume => "was resumed",
        Command::TakeOver => "now runs in tmux",
        Command::Interrupt => "was interrupted",
        Command::Stop => "was stopped",
    };
    if matches!(command, Command::Interrupt | Command::Stop) {
        return connect::with_watching_client(launcher, async |client| {
            print(&target.format, &client.command(&target.card, command).await?, news)
        })
        .await;
    }
    driving(launcher, async |client| {
        let card = see_through(client, client.command(&target.card, command).await?).await?;
        print(&target.format, &card, news).map(|()| card)
    })
    .await
}

pub async fn move_into_progress(target: Target, launcher: &dyn Launcher) -> Outcome {
    driving(launcher, async |client| {
        let card = client.edit(&target.card, &Edit::Move { column: Column::InProgress }).await?;
        let card = see_through(client, card).await?;
        print(&target.format, &card, "is running").map(|()| card)
    })
    .await
}

pub fn print(format: &Format, card: &Card, news: &str) -> Outcome {
    let standing = output::standing(card.column, card.reason);
    format
        .print(card, |out| writeln!(out, "“{}” {news}. It is in {standing}.\n{}", output::clean(&card.title), card.id))
}
