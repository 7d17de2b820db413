//! `andon github`.

use std::io::{self, Write};

use crate::api::wire::Warning;
use crate::api::wire::github::{GitHubHost, GitHubReport};
use crate::cli::doctor::finding;
use crate::cli::output::{self, Format, Outcome, counted};
use crate::cli::{Launcher, connect};
use crate::error::{Error, ErrorKind};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Ask about all pull requests and issues now
    Refresh,
}

pub async fn run(Arguments { action, json }: Arguments, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let report = if action.is_some() { client.refresh_github().await? } else { client.github().await? };
        Format { json }.print(&report, |out| describe(out, &report))?;
        let problem = report.problem.or_else(|| report.hosts.into_iter().find_map(|host| host.problem));
        match problem.filter(|_| action.is_some()) {
            Some(Warning { message, hint }) => Err(Error::new(ErrorKind::Unavailable, message, hint).into()),
            None => Ok(()),
        }
    })
    .await
}

pub fn describe(out: &mut dyn Write, report: &GitHubReport) -> io::Result<()> {
    let said = |Warning { message, hint }: &Warning| format!("{}. {hint}", message.trim_end_matches('.'));
    if let Some(problem) = &report.problem {
        finding(out, false, &said(problem))?;
    }
    for host in &report.hosts {
        match &host.problem {
            Some(problem) => finding(out, false, &format!("{}: {}", host.host, said(problem)))?,
            None => finding(out, host.paused_until.is_none(), &describe_host(host))?,
        }
    }
    let told: Vec<_> = report.hosts.iter().flat_map(|host| &host.problem).chain(&report.problem).collect();
    for repository in &report.repositories {
        let name = &repository.name;
        match (&repository.problem, repository.checked_at) {
            (Some(problem), _) if told.contains(&problem) => finding(out, false, &format!("{name}: not asked"))?,
            (Some(problem), _) => finding(out, false, &format!("{name}: {}", said(problem)))?,
            (None, at) => {
                let asked = at.map(|at| format!(", asked {} ago", output::age(at))).unwrap_or_default();
                finding(
                    out,
                    true,
                    &format!("{name}: following {}{asked}", counted(repository.pull_requests as u64, "pull request")),
                )?;
            }
        }
        if let Some(problem) = repository.issues_problem.as_ref().filter(|problem| !told.contains(problem)) {
            finding(out, false, &format!("{name}, issues: {}", said(problem)))?;
        }
    }
    Ok(())
}

fn describe_host(host: &GitHubHost) -> String {
    let login = host.login.as_ref().map(|login| format!(" as {login}")).unwrap_or_default();
    let spent = format!("andon used {} in the last hour", counted(host.points_spent, "point"));
    let quota = host.quota.as_ref().map(|quota| format!(", and {} of {} are left", quota.remaining, quota.limit));
    let pause = host.paused_until.map(|until| format!(". Polling rests until {}", output::local_time(until)));
    format!("{}: logged in{login}. {spent}{}{}", host.host, quota.unwrap_or_default(), pause.unwrap_or_default())
}
