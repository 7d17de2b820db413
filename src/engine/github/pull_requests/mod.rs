//! What a person reads of a pull request, and does to it.

mod asking;
mod branch;
mod checks;
mod detail;
mod feedback;
mod job_log;
mod landed;
mod leftovers;
mod merge;
mod obstacle;
mod open;
mod prompt;
mod proposal;
mod reviews;
mod unpushed;
mod wording;

pub(in crate::engine) use self::landed::landed_commits;
use crate::api::backend::PullRequests;
use crate::api::wire::Warning;
use crate::api::wire::pull_requests::{
    Feedback, FeedbackQuery, MergeOrder, Merged, NewPullRequest, Opened, Proposal, ProposalQuery, PullRequestDetail,
    PullRequestQuery,
};
use crate::board::text::counted;
use crate::board::{CardAction, CardId, Request, Step};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};

#[async_trait::async_trait]
impl PullRequests for Handle {
    async fn pull_request(&self, card: String, query: PullRequestQuery) -> Result<PullRequestDetail> {
        detail::read(self, &*self.find(card).await?, query.which.as_deref()).await
    }

    async fn proposal(&self, card: String, query: ProposalQuery) -> Result<Proposal> {
        let card = self.permit(card, CardAction::OpenPullRequest).await?;
        proposal::Plan::new(self, &card, query.base.as_deref()).await?.shown(self).await
    }

    async fn open_pull_request(&self, card: String, new: NewPullRequest, request: Request) -> Result<Opened> {
        open::open(self, card, new, request).await
    }

    async fn feedback(&self, card: String, query: FeedbackQuery) -> Result<Feedback> {
        feedback::write(self, &*self.find(card).await?, query).await
    }

    async fn merge(&self, card: String, order: MergeOrder, request: Request) -> Result<Merged> {
        merge::merge(self, card, order, request).await
    }
}

fn warning(message: impl Into<String>, hint: impl Into<String>) -> Warning {
    Warning { message: message.into(), hint: hint.into() }
}

fn conflict(message: impl std::fmt::Display, hint: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Conflict, message, hint)
}

fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn short(commit: &str) -> &str {
    crate::board::text::prefix(commit, 7)
}

/// A further line on the timeline. What it tells of has happened, so failing to store it fails nothing.
async fn note(handle: &Handle, card: &CardId, request: &Request, text: String) {
    let request = Request { id: uuid::Uuid::new_v4().to_string(), ..request.clone() };
    _ = handle.step(card, Step::Noted(text), Some(request)).await;
}
