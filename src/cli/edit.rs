//! `andon pin`, `unpin`, `rename`, `move`, `archive` and `restore`.

use super::output::{self, Format, Outcome};
use super::{Launcher, connect};
use crate::board::{Column, Edit};

#[derive(clap::Args)]
pub struct Target {
    pub card: String,
    #[command(flatten)]
    pub format: Format,
}

/// Takes `in_review`, `in-review` and `"In Review"` alike.
pub fn parse_column(text: &str) -> Result<Column, String> {
    let letters = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
    let found = Column::ALL.into_iter().find(|column| letters(column.label()) == letters(text));
    found.ok_or_else(|| "the columns are backlog, in_progress, waiting, in_review, done and archive".to_owned())
}

pub async fn run(target: Target, edit: Edit, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let card = client.edit(&target.card, &edit).await?;
        if card.blocked && matches!(edit, Edit::Move { .. } | Edit::Archive) {
            output::warn(
                "It stays in Waiting while it is blocked",
                "Answer it in Claude Code, and the move takes effect.",
            );
        }
        let news = match edit {
            Edit::Pin => "is pinned".to_owned(),
            Edit::Unpin => "is not pinned".to_owned(),
            Edit::Rename { .. } => "is its title now".to_owned(),
            _ => format!("is in {}", card.column.label()),
        };
        target.format.print(&card, |out| writeln!(out, "“{}” {news}.", output::clean(&card.title)))
    })
    .await
}
