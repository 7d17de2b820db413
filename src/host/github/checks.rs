//! Check runs and commit statuses, which GitHub lists together.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::board::Time;
use crate::board::github::CheckState;

/// What `state` and `latest` need. A query may ask for more of `Context`'s fields beside it.
pub const FRAGMENT: &str = "fragment check on StatusCheckRollupContext {
  ... on CheckRun {
    databaseId name status conclusion
    checkSuite { app { name } workflowRun { event workflow { databaseId name } } }
  }
  ... on StatusContext { context state }
}";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    #[serde(alias = "context")]
    pub name: String,
    /// Of a check run. For GitHub Actions it is also the id of the job.
    pub database_id: Option<u64>,
    pub status: Option<String>,
    /// A check run's conclusion, or a commit status's state.
    #[serde(alias = "state")]
    pub conclusion: Option<String>,
    pub check_suite: Option<Suite>,
    #[serde(alias = "targetUrl")]
    pub details_url: Option<String>,
    #[serde(alias = "description")]
    pub title: Option<String>,
    pub summary: Option<String>,
    pub is_required: bool,
    #[serde(alias = "createdAt")]
    pub started_at: Option<Time>,
    pub completed_at: Option<Time>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Suite {
    pub app: Option<Named>,
    pub workflow_run: Option<WorkflowRun>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct WorkflowRun {
    pub event: String,
    pub workflow: Named,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    /// Two workflows may have one name.
    pub database_id: Option<u64>,
    pub name: String,
}

impl Context {
    pub fn state(&self) -> CheckState {
        match self.conclusion.as_deref().filter(|_| self.status.as_deref().is_none_or(|status| status == "COMPLETED")) {
            Some("SUCCESS") => CheckState::Passed,
            Some("SKIPPED" | "NEUTRAL") => CheckState::Skipped,
            None | Some("PENDING" | "EXPECTED") => CheckState::Running,
            // A conclusion that GitHub adds later must not pass unseen.
            Some(_) => CheckState::Failed,
        }
    }

    pub fn workflow_run(&self) -> Option<&WorkflowRun> {
        self.check_suite.as_ref()?.workflow_run.as_ref()
    }

    /// The workflow or app that runs it.
    pub fn group(&self) -> Option<&str> {
        let workflow = self.workflow_run().map(|run| &run.workflow);
        Some(&workflow.or(self.check_suite.as_ref()?.app.as_ref())?.name)
    }
}

/// Without the runs that a later one replaced, which GitHub still lists. Ids grow, and a queued run has no time yet.
pub fn latest(all: Vec<Context>) -> Vec<Context> {
    let key = |check: &Context| {
        let event = check.workflow_run().map(|run| (run.workflow.database_id, run.event.clone()));
        (check.group().map(str::to_owned), check.name.clone(), event, check.status.is_some())
    };
    let mut newest = BTreeMap::new();
    for (index, check) in all.iter().enumerate() {
        let rank = newest.entry(key(check)).or_default();
        *rank = (check.database_id, index).max(*rank);
    }
    let is_newest = |(index, check): &(usize, Context)| newest[&key(check)].1 == *index;
    all.into_iter().enumerate().filter(is_newest).map(|(_, check)| check).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rerun_replaces_only_its_own_run() {
        let run = |id: u64, event: &str, status: &str, conclusion: Option<&str>| {
            let suite = json!({"workflowRun": {"event": event, "workflow": {"name": "CI"}}});
            json!({"databaseId": id, "name": "test", "status": status, "conclusion": conclusion, "checkSuite": suite})
        };
        let all = json!([
            run(3, "push", "QUEUED", None),
            run(1, "push", "COMPLETED", Some("CANCELLED")),
            run(2, "pull_request", "COMPLETED", Some("TIMED_OUT")),
            {"databaseId": 0, "name": "test", "status": "COMPLETED", "conclusion": "SKIPPED",
                "checkSuite": {"workflowRun": {"event": "push", "workflow": {"databaseId": 9, "name": "CI"}}}},
            {"context": "test", "state": "SUCCESS"},
            {"context": "deploy", "state": "EXPECTED"},
        ]);
        let states: Vec<_> = latest(serde_json::from_value(all).unwrap()).iter().map(Context::state).collect();
        assert_eq!(
            states,
            [CheckState::Running, CheckState::Failed, CheckState::Skipped, CheckState::Passed, CheckState::Running]
        );
    }
}
