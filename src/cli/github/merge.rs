//! `andon pr merge`.

use std::io::{self, Write};

use super::actions::{Chosen, look, warn_of};
use super::show::{heading, name};
use crate::api::wire::pull_requests::{MergeMethod, MergeOrder, Merged, PullRequestDetail, PullRequestQuery};
use crate::board::PullRequestState;
use crate::cli::consent::Consent;
use crate::cli::output::{Outcome, clean};
use crate::cli::{Launcher, connect};
use crate::error::{Error, ErrorKind};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    chosen: Chosen,
    /// merge, squash or rebase. Without it, your usual one in that repository
    #[arg(long, value_parser = parse_method)]
    method: Option<MergeMethod>,
    /// Merge only if the head is this commit, given in full. Without it, the one that is shown
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    /// Delete the branch on GitHub afterwards. The local one stays
    #[arg(long)]
    delete_branch: bool,
    #[command(flatten)]
    consent: Consent,
}

fn parse_method(text: &str) -> Result<MergeMethod, &'static str> {
    let found = MergeMethod::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(text));
    found.ok_or("the methods are merge, squash and rebase")
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { chosen: Chosen { target, which }, method, commit, delete_branch, consent } = arguments;
    let query = PullRequestQuery { which };
    let (card, detail) = look(launcher, &target.card, async |client, id| client.pull_request(id, &query).await).await?;
    let it = &detail.pull_request;
    if let Some(why) = &detail.merge_obstacle {
        let message = format!("{} cannot be merged. {}", name(it), why.message);
        return Err(Error::new(ErrorKind::Conflict, message, &why.hint).into());
    }
    let order = MergeOrder {
        which: Some(it.url.clone()),
        method: method.or(detail.merge_methods.first().copied()).unwrap_or(MergeMethod::Merge),
        head_commit: commit.or(it.standing.as_ref().map(|it| it.head_commit.clone())).unwrap_or_default(),
        delete_branch,
    };
    describe(&mut anstream::stderr(), &detail, &order)?;
    warn_of(&detail.warnings);
    consent.obtain("Go ahead?", "Nothing was merged")?;
    connect::with_client(launcher, Vec::new(), async |client| {
        let merged = client.merge(&card, &order).await?;
        target.format.print(&merged, |out| conclude(out, &merged))?;
        warn_of(&merged.warnings);
        Ok(())
    })
    .await
}

fn describe(out: &mut dyn Write, detail: &PullRequestDetail, order: &MergeOrder) -> io::Result<()> {
    heading(out, detail)?;
    let commit = clean(&order.head_commit);
    if detail.has_merge_queue {
        return writeln!(out, "\nPut {commit} in the merge queue.");
    }
    let and = if order.delete_branch { ", and delete the branch on GitHub" } else { "" };
    writeln!(out, "\nMerge {commit} by the method {}{and}.", order.method.name())
}

fn conclude(out: &mut dyn Write, Merged { pull_request, card, .. }: &Merged) -> io::Result<()> {
    if pull_request.state != PullRequestState::Merged {
        return writeln!(out, "{} is in the merge queue. Its card follows when it lands.", name(pull_request));
    }
    writeln!(out, "Merged {}. “{}” is in {}.", name(pull_request), clean(&card.title), card.column.label())?;
    if card.worktree.is_some() {
        let stop = if card.live { format!("After `andon stop {}`, ", card.id) } else { String::new() };
        writeln!(out, "{stop}`andon cleanup {}` removes its worktree.", card.id)?;
    }
    Ok(())
}
