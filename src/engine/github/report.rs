//! How andon stands with GitHub: the logins, the quota, and what is wrong with any repository.

use std::collections::BTreeMap;
use std::time::Duration;

use super::gateway::{self, Asker, check_switch};
use super::{issues, locked, watch};
use crate::api::backend::GitHub;
use crate::api::wire::Warning;
use crate::api::wire::github::{GitHubReport, GitHubRepository};
use crate::engine::Handle;
use crate::error::Result;

const LOGIN_LIMIT: Duration = Duration::from_secs(10);

#[async_trait::async_trait]
impl GitHub for Handle {
    async fn github(&self) -> Result<GitHubReport> {
        if let Err(error) = check_switch(self).await {
            return Ok(GitHubReport { problem: Some(Warning::from(error)), ..GitHubReport::default() });
        }
        let plan = watch::plan(self, Asker::Background).await?;
        let mut repositories = BTreeMap::<String, GitHubRepository>::new();
        let blank = |name: &String| GitHubRepository { name: name.clone(), ..GitHubRepository::default() };
        for (repo, wants) in &plan.repos {
            let (name, (checked_at, problem)) = (repo.to_string(), locked(&self.github.schedule).health(repo));
            let (pull_requests, problem) = (wants.numbers().len(), problem.map(Warning::from));
            repositories.insert(name.clone(), GitHubRepository { pull_requests, checked_at, problem, ..blank(&name) });
        }
        for (folder, error) in plan.problems {
            repositories.entry(folder).or_insert_with_key(blank).problem = Some(Warning::from(error));
        }
        for (name, problem) in issues::problems(self) {
            let repository = repositories.entry(name).or_insert_with_key(blank);
            repository.issues_problem = Some(problem).filter(|problem| repository.problem.as_ref() != Some(problem));
        }
        // It may be the only host, and no card need have named it yet.
        _ = gateway::has_login(self, Asker::Background, &usual_host()).await;
        let hosts = gateway::describe(self);
        let problem = hosts.is_empty().then(|| Warning::from(gateway::logged_out(&usual_host())));
        Ok(GitHubReport { problem, hosts, repositories: repositories.into_values().collect() })
    }

    async fn refresh_github(&self) -> Result<GitHubReport> {
        if !self.read(|engine| engine.options.demo).await? {
            watch::refresh(self).await?;
            issues::refresh(self).await;
        }
        examine(self).await
    }
}

/// The report, after each host that has not answered yet was asked who is logged in.
pub async fn examine(handle: &Handle) -> Result<GitHubReport> {
    if check_switch(handle).await.is_ok() {
        _ = gateway::has_login(handle, Asker::Person, &usual_host()).await;
    }
    let silent = handle.github().await?.hosts.into_iter().filter(|host| host.login.is_none() && host.problem.is_none());
    let ask = |host: String| async move {
        gateway::ask(handle, Asker::Person, &host, "query Login { viewer { login } }", serde_json::json!({})).await
    };
    _ = tokio::time::timeout(LOGIN_LIMIT, futures_util::future::join_all(silent.map(|host| ask(host.host)))).await;
    handle.github().await
}

fn usual_host() -> String {
    std::env::var("GH_HOST")
        .ok()
        .filter(|host| !host.is_empty())
        .map_or_else(|| "github.com".to_owned(), |host| host.to_lowercase())
}
