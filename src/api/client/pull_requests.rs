//! Calls for reading, opening and merging pull requests.

use super::{Client, card_path};
use crate::api::wire::pull_requests::{
    Feedback, FeedbackQuery, MergeOrder, Merged, NewPullRequest, Opened, Proposal, ProposalQuery, PullRequestDetail,
    PullRequestQuery,
};
use crate::error::Result;

impl Client {
    pub async fn pull_request(&self, card: &str, query: &PullRequestQuery) -> Result<PullRequestDetail> {
        self.patient()?.get(&card_path(card, "/pull-request")?, query).await
    }

    pub async fn proposal(&self, card: &str, query: &ProposalQuery) -> Result<Proposal> {
        self.patient()?.get(&card_path(card, "/pull-request/proposal")?, query).await
    }

    pub async fn open_pull_request(&self, card: &str, new: &NewPullRequest) -> Result<Opened> {
        self.patient()?.post(card_path(card, "/pull-request")?, new).await
    }

    pub async fn feedback(&self, card: &str, query: &FeedbackQuery) -> Result<Feedback> {
        self.patient()?.get(&card_path(card, "/pull-request/feedback")?, query).await
    }

    pub async fn merge(&self, card: &str, order: &MergeOrder) -> Result<Merged> {
        self.patient()?.post(card_path(card, "/pull-request/merge")?, order).await
    }
}
