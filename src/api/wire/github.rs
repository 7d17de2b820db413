//! How andon stands with GitHub.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Warning;
use crate::board::Time;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GitHubReport {
    /// Why nothing is asked at all: it is switched off, or `gh` is missing or has no login.
    #[schema(required)]
    pub problem: Option<Warning>,
    pub hosts: Vec<GitHubHost>,
    pub repositories: Vec<GitHubRepository>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GitHubHost {
    pub host: String,
    #[schema(required)]
    pub login: Option<String>,
    /// The login's GraphQL points, which its other programs spend too.
    #[schema(required)]
    pub quota: Option<GitHubQuota>,
    /// The points that this server has spent in the last hour.
    pub points_spent: u64,
    #[schema(required)]
    pub paused_until: Option<Time>,
    #[schema(required)]
    pub problem: Option<Warning>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GitHubQuota {
    pub limit: u64,
    pub remaining: u64,
    pub resets_at: Time,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GitHubRepository {
    /// `owner/name`, after its host if that is not github.com. For a project with no remote on GitHub, its folder.
    pub name: String,
    /// How many are being followed.
    pub pull_requests: usize,
    /// When GitHub last answered.
    #[schema(required)]
    pub checked_at: Option<Time>,
    #[schema(required)]
    pub problem: Option<Warning>,
    /// Why its issues could not be searched.
    #[schema(required)]
    pub issues_problem: Option<Warning>,
}
