//! What a person reads of a pull request, and does to it.

use crate::api::backend::PullRequests;
use crate::api::wire::pull_requests::{
    Feedback, FeedbackQuery, MergeOrder, Merged, NewPullRequest, Opened, Proposal, ProposalQuery, PullRequestDetail,
    PullRequestQuery,
};
use crate::board::Request;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};

fn unbuilt<T>() -> Result<T> {
    Err(Error::new(ErrorKind::Unavailable, "This is not built yet", "Use GitHub's own page."))
}

#[async_trait::async_trait]
impl PullRequests for Handle {
    async fn pull_request(&self, _: String, _: PullRequestQuery) -> Result<PullRequestDetail> {
        unbuilt()
    }

    async fn proposal(&self, _: String, _: ProposalQuery) -> Result<Proposal> {
        unbuilt()
    }

    async fn open_pull_request(&self, _: String, _: NewPullRequest, _: Request) -> Result<Opened> {
        unbuilt()
    }

    async fn feedback(&self, _: String, _: FeedbackQuery) -> Result<Feedback> {
        unbuilt()
    }

    async fn merge(&self, _: String, _: MergeOrder, _: Request) -> Result<Merged> {
        unbuilt()
    }
}
