//! What a backend does about reading, opening and merging pull requests.

use async_trait::async_trait;

use crate::api::wire::pull_requests::{
    Feedback, FeedbackQuery, MergeOrder, Merged, NewPullRequest, Opened, Proposal, ProposalQuery, PullRequestDetail,
    PullRequestQuery,
};
use crate::board::Request;
use crate::error::Result;

#[async_trait]
pub trait PullRequests {
    async fn pull_request(&self, card: String, query: PullRequestQuery) -> Result<PullRequestDetail>;
    async fn proposal(&self, card: String, query: ProposalQuery) -> Result<Proposal>;
    async fn open_pull_request(&self, card: String, new: NewPullRequest, request: Request) -> Result<Opened>;
    async fn feedback(&self, card: String, query: FeedbackQuery) -> Result<Feedback>;
    async fn merge(&self, card: String, order: MergeOrder, request: Request) -> Result<Merged>;
}
