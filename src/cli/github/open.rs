//! `andon pr open`.

use std::io::{self, Write};

use super::actions::look;
use super::show::{indented, name};
use crate::api::wire::pull_requests::{NewPullRequest, Proposal, ProposalQuery};
use crate::cli::consent::Consent;
use crate::cli::edit::Target;
use crate::cli::output::{AMBER, BOLD, Outcome, clean, counted};
use crate::cli::{Launcher, connect};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Without it, the only commit's subject, or else the card's title
    #[arg(long)]
    title: Option<String>,
    /// The whole description. Without it, the repository's template, or else the commits
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// The branch to merge into
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// Open it as a draft
    #[arg(long)]
    draft: bool,
    /// Only say what would be done
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { target, title, body, base, draft, dry_run, consent } = arguments;
    let query = ProposalQuery { base };
    let (card, mut plan) = look(launcher, &target.card, async |client, id| client.proposal(id, &query).await).await?;
    (plan.title, plan.body) = (title.unwrap_or(plan.title), body.unwrap_or(plan.body));
    if dry_run {
        return target.format.print(&plan, |out| describe(out, &plan, draft));
    }
    describe(&mut anstream::stderr(), &plan, draft)?;
    consent
        .obtain(if plan.existing.is_some() { "Push it?" } else { "Push it and open this?" }, "Nothing was pushed")?;
    let Proposal { title, body, base, head_commit, .. } = plan;
    let new = NewPullRequest {
        title: Some(title),
        body: Some(body),
        base: Some(base),
        draft,
        head_commit: Some(head_commit),
    };
    connect::with_client(launcher, Vec::new(), async |client| {
        let opened = client.open_pull_request(&card, &new).await?;
        let (verb, it) = (if opened.is_new { "Opened" } else { "Pushed to" }, &opened.pull_request);
        target.format.print(&opened, |out| writeln!(out, "{verb} {}: {}", name(it), clean(&it.url)))
    })
    .await
}

fn describe(out: &mut dyn Write, plan: &Proposal, is_draft: bool) -> io::Result<()> {
    let [branch, remote, repo, base] = [&plan.branch, &plan.remote, &plan.repo, &plan.base].map(|it| clean(it));
    writeln!(out, "Push {BOLD}{branch}{BOLD:#} at {} to {remote}. It adds to {base}:", clean(&plan.head_commit))?;
    plan.commits.iter().try_for_each(|subject| writeln!(out, "  {}", clean(subject)))?;
    if plan.uncommitted_files > 0 {
        writeln!(out, "{AMBER}Left out:{AMBER:#} {}", counted(plan.uncommitted_files, "uncommitted file"))?;
    }
    if let Some(held) = &plan.merged_commits {
        writeln!(out, "{AMBER}{}.{AMBER:#} {}", clean(&held.message), clean(&held.hint))?;
    }
    if let Some(open) = &plan.existing {
        return writeln!(out, "\n{} is open already, and keeps its title and description.", name(open));
    }
    let kind = if is_draft { "a draft" } else { "a" };
    writeln!(out, "\nOpen {kind} pull request into {base} of {repo}:\n  {BOLD}{}{BOLD:#}", clean(&plan.title))?;
    indented(out, "  ", &plan.body)
}
