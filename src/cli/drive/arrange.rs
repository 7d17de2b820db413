//! `andon reorder`, `split` and `combine`.

use super::control::print;
use crate::api::wire::CardQuery;
use crate::board::{Column, Edit};
use crate::cli::edit::Target;
use crate::cli::output::Outcome;
use crate::cli::{Launcher, connect};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("place").required(true))]
pub struct Reorder {
    #[command(flatten)]
    target: Target,
    /// Just above this card
    #[arg(long, value_name = "CARD", group = "place")]
    before: Option<String>,
    /// At the top
    #[arg(long, group = "place")]
    first: bool,
    /// At the bottom
    #[arg(long, group = "place")]
    last: bool,
}

#[derive(clap::Args)]
pub struct Split {
    #[command(flatten)]
    target: Target,
    /// The session's id, from `andon show CARD`
    session: String,
}

#[derive(clap::Args)]
pub struct Combine {
    #[command(flatten)]
    target: Target,
    /// The card that it takes in, whose id then finds the first
    other: String,
}

pub async fn reorder(arguments: Reorder, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let id = client.card(&arguments.target.card).await?.id;
        let before = match &arguments.before {
            Some(other) => Some(client.card(other).await?.id),
            None if arguments.last => None,
            None => {
                let backlog = CardQuery { all: Some(true), column: Some(Column::Backlog), ..CardQuery::default() };
                let others = client.cards(&backlog).await?.into_iter().filter(|other| other.id != id);
                others.map(|other| (other.order, other.id)).min().map(|(_, id)| id)
            }
        };
        print(&arguments.target.format, &client.edit(id.as_str(), &Edit::Reorder { before }).await?, "has its place")
    })
    .await
}

/// Prints the new card.
pub async fn split(Split { target, session }: Split, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        client.edit(&target.card, &Edit::Split { session: session.clone() }).await?;
        print(&target.format, &client.card(&session).await?, "is a card of its own")
    })
    .await
}

pub async fn combine(Combine { target, other }: Combine, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let edit = Edit::Combine { other: client.card(&other).await?.id };
        print(&target.format, &client.edit(&target.card, &edit).await?, "holds the work of both")
    })
    .await
}
