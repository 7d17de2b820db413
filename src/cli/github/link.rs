//! `andon pr link` and `andon pr dismiss`.

use crate::api::wire::pull_requests::PullRequestName;
use crate::cli::output::{Format, Outcome, clean};
use crate::cli::{Launcher, connect};

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// Its address, `owner/name#42`, or `42`
    pull_request: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, links: bool, launcher: &dyn Launcher) -> Outcome {
    let Arguments { card, pull_request, format } = arguments;
    let name = PullRequestName { which: pull_request };
    connect::with_client(launcher, Vec::new(), async |client| {
        let card = match links {
            true => client.link_pull_request(&card, &name).await?,
            false => client.dismiss_pull_request(&card, &name).await?,
        };
        format.print(&card, |out| {
            let (done, has) = (if links { "Linked" } else { "Dismissed" }, &card.pull_requests);
            writeln!(
                out,
                "{done}. “{}” {}",
                clean(&card.title),
                if has.is_empty() { "has no pull request." } else { "has:" }
            )?;
            has.iter().try_for_each(|pr| writeln!(out, "  {}  {}", clean(&pr.label()), pr.summary()))
        })
    })
    .await
}
