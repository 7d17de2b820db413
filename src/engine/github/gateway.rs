//! The one way to GitHub, so that every request counts against the quota and obeys a pause.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::allowance::Allowance;
use super::locked;
use crate::api::wire::Warning;
use crate::api::wire::github::{GitHubHost, GitHubQuota};
use crate::board::Time;
use crate::board::github::Repo;
use crate::engine::{Handle, notes, now};
use crate::error::{Error, ErrorKind, Result};
use crate::host::github::{self, Answer, GhError};

/// A pause and a share of the quota hold across restarts, and for commands.
const QUOTA_FILE: &str = "github-quota.json";
const LIMITED: &str = "GitHub's rate limit was reached";
/// For this long, polling does not look again for a login that was not there.
const NO_LOGIN_KEPT: Duration = Duration::from_mins(2);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Asker {
    /// Polling, which must stay within andon's share of the quota.
    Background,
    /// Someone waits for the answer.
    Person,
}

#[derive(Default)]
pub struct Host {
    /// What gh said when it was last asked for its login.
    has_login: Option<(bool, Instant)>,
    login: Option<String>,
    allowance: Allowance,
    problem: Option<Error>,
    /// The last request ran out of time, here or at GitHub.
    is_struggling: bool,
    /// GitHub asks that requests are made one after another.
    turn: Arc<tokio::sync::Mutex<()>>,
}

pub type Hosts = BTreeMap<String, Host>;

fn with_host<T>(handle: &Handle, host: &str, work: impl FnOnce(&mut Host) -> T) -> T {
    work(locked(&handle.github.hosts).entry(host.to_owned()).or_default())
}

/// Fails if GitHub is switched off, or gh is missing.
pub async fn check_switch(handle: &Handle) -> Result<()> {
    let lack = handle.read(|engine| engine.state.settings().github_lack).await?;
    lack.map(|lack| lack.why()).map_or(Ok(()), |(message, hint)| Err(Error::new(ErrorKind::Unavailable, message, hint)))
}

/// No other host is ever asked, whatever a transcript or a remote names.
pub async fn has_login(handle: &Handle, asker: Asker, host: &str) -> Result<bool> {
    let recall = async || {
        let kept: BTreeMap<String, Allowance> = notes::recall(&handle.places.data_dir.join(QUOTA_FILE)).await;
        kept.into_iter().for_each(|(name, allowance)| with_host(handle, &name, |host| host.allowance = allowance));
    };
    handle.github.has_recalled.get_or_init(recall).await;
    match with_host(handle, host, |host| host.has_login) {
        Some((true, _)) => return Ok(true),
        Some((false, at)) if asker == Asker::Background && at.elapsed() < NO_LOGIN_KEPT => return Ok(false),
        _ => {}
    }
    let has_login = match github::check_login(host).await {
        Ok(()) => true,
        Err(GhError::LoggedOut) => false,
        Err(cause) => return Err(explained(host, cause)),
    };
    with_host(handle, host, |host| host.has_login = Some((has_login, Instant::now())));
    Ok(has_login)
}

/// Put `rateLimit { cost }` in a query that may cost more than one point.
pub async fn graphql(handle: &Handle, asker: Asker, repo: &Repo, query: &str, variables: Value) -> Result<Answer> {
    ask(handle, asker, repo.host(), query, variables).await
}

pub async fn ask(handle: &Handle, asker: Asker, host: &str, query: &str, variables: Value) -> Result<Answer> {
    let is_polling = asker == Asker::Background;
    let turn = with_host(handle, host, |host| host.turn.clone());
    let _turn = if is_polling { Some(turn.lock().await) } else { None };
    admit(handle, asker, host).await?;
    let wait = with_host(handle, host, |host| host.allowance.wait_before_polling(now()));
    if is_polling && !wait.is_zero() {
        tokio::time::sleep(wait).await;
        admit(handle, asker, host).await?;
    }
    let outcome = github::graphql(host, query, variables).await;
    with_host(handle, host, |host| match &outcome {
        Ok(Answer { data, quota, .. }) => {
            host.allowance.answered(*quota);
            host.allowance.spend(data["rateLimit"]["cost"].as_u64().unwrap_or(1), is_polling, now());
            host.login = data["viewer"]["login"].as_str().map(str::to_owned).or(host.login.take());
        }
        Err(GhError::TimedOut(_) | GhError::Refused { .. }) => host.allowance.spend(1, is_polling, now()),
        Err(_) => {}
    });
    conclude(handle, host, outcome).await
}

pub async fn rest(handle: &Handle, repo: &Repo, path: &str) -> Result<Vec<u8>> {
    admit(handle, Asker::Person, repo.host()).await?;
    conclude(handle, repo.host(), github::rest(repo.host(), path).await).await
}

/// Brings the next round for this repository forward, after something was changed there.
pub fn hurry(handle: &Handle, repo: &Repo) {
    locked(&handle.github.schedule).hurry(repo, now());
    handle.github.hurried.notify_one();
}

async fn admit(handle: &Handle, asker: Asker, host: &str) -> Result<()> {
    check_switch(handle).await?;
    if !has_login(handle, asker, host).await? {
        return Err(logged_out(host));
    }
    with_host(handle, host, |host| match (host.allowance.pause(now()), host.allowance.polling_pause(now())) {
        (Some(until), _) => Err(paused(LIMITED, until)),
        (_, Some(until)) if asker == Asker::Background => {
            Err(paused("Less than a tenth of your GitHub quota is left", until))
        }
        _ => Ok(()),
    })
}

async fn conclude<T>(handle: &Handle, name: &str, outcome: std::result::Result<T, GhError>) -> Result<T> {
    let outcome = with_host(handle, name, |host| {
        let is_passing = matches!(outcome, Err(GhError::Refused { status: ..500, .. } | GhError::RateLimited { .. }));
        host.is_struggling = matches!(outcome, Err(GhError::TimedOut(_) | GhError::Refused { status: 502 | 504, .. }));
        let outcome = outcome.map_err(|cause| match cause {
            GhError::RateLimited { until } => paused(LIMITED, host.allowance.limited(until, now())),
            GhError::LoggedOut => {
                (host.has_login, host.login) = (None, None);
                explained(name, cause)
            }
            _ => explained(name, cause),
        });
        host.problem = outcome.as_ref().err().filter(|_| !is_passing).cloned();
        outcome
    });
    if handle.read(|engine| engine.options.lock.is_some()).await == Ok(true) {
        let _turn = handle.github.keeping.lock().await;
        let all: BTreeMap<_, _> =
            locked(&handle.github.hosts).iter().map(|(name, host)| (name.clone(), host.allowance.clone())).collect();
        _ = notes::keep(&handle.places.data_dir.join(QUOTA_FILE), &all).await;
    }
    outcome
}

pub fn logged_out(host: &str) -> Error {
    let flag = if host == "github.com" { String::new() } else { format!(" --hostname {host}") };
    Error::new(ErrorKind::Unavailable, format!("gh is not logged in to {host}"), format!("Run `gh auth login{flag}`."))
}

fn paused(message: &str, until: Time) -> Error {
    let local = until.timestamp().to_zoned_datetime(jiff::tz::TimeZone::system());
    Error::new(ErrorKind::Unavailable, message, format!("The pause ends at {}.", local.strftime("%H:%M:%S")))
}

fn explained(host: &str, cause: GhError) -> Error {
    let (kind, hint) = match cause {
        GhError::LoggedOut => return logged_out(host),
        GhError::Missing => (ErrorKind::Unavailable, crate::board::github::Lack::NoProgram.why().1),
        GhError::Refused { status: 404 | 410, .. } => (ErrorKind::NotFound, "It is gone, or your login cannot see it."),
        GhError::Refused { status: ..500, .. } => {
            (ErrorKind::Conflict, "See what your login may do: `gh auth status`.")
        }
        _ => (ErrorKind::Unavailable, "Check the network, and `gh auth status`."),
    };
    Error::new(kind, cause, hint)
}

pub fn is_struggling(handle: &Handle, host: &str) -> bool {
    with_host(handle, host, |host| host.is_struggling)
}

pub fn polling_pause(handle: &Handle, host: &str) -> Option<Time> {
    with_host(handle, host, |host| host.allowance.polling_pause(now()))
}

/// The hosts that gh is logged in to, or was.
pub fn describe(handle: &Handle) -> Vec<GitHubHost> {
    let describe = |(name, host): (&String, &Host)| GitHubHost {
        host: name.clone(),
        login: host.login.clone(),
        quota: host.allowance.quota.map(|quota| GitHubQuota {
            limit: quota.limit,
            remaining: quota.remaining,
            resets_at: quota.resets_at,
        }),
        points_spent: host.allowance.spent_in_the_last_hour(now()),
        paused_until: host.allowance.polling_pause(now()),
        problem: host
            .allowance
            .pause(now())
            .map(|until| paused(LIMITED, until))
            .or(host.problem.clone())
            .map(Warning::from),
    };
    let is_used = |(_, host): &(&String, &Host)| matches!(host.has_login, Some((true, _))) || host.problem.is_some();
    locked(&handle.github.hosts).iter().filter(is_used).map(describe).collect()
}
