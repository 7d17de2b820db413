//! Routes for reading, opening and merging pull requests.

use axum::Json;
use axum::extract::{Path, Query, State};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{IdempotencyKey, Person};
use crate::api::backend::SharedBackend;
use crate::api::wire::pull_requests::{
    Feedback, FeedbackQuery, MergeOrder, Merged, NewPullRequest, Opened, Proposal, ProposalQuery, PullRequestDetail,
    PullRequestQuery,
};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(get_pull_request, open_pull_request))
        .routes(routes!(get_proposal))
        .routes(routes!(get_feedback))
        .routes(routes!(merge_pull_request))
}

/// Get a card's pull request in full
///
/// GitHub is asked now, and what it says also updates the card.
#[utoipa::path(get, path = "/api/cards/{card}/pull-request", params(PullRequestQuery),
    responses((status = OK, body = PullRequestDetail, description = "Its description, checks, reviews and threads"), (status = "default", body = Error, description = "A failure")))]
async fn get_pull_request(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Query(query): Query<PullRequestQuery>,
) -> Result<Json<PullRequestDetail>> {
    backend.pull_request(card, query).await.map(Json)
}

/// See what opening a pull request would do
#[utoipa::path(get, path = "/api/cards/{card}/pull-request/proposal", params(ProposalQuery),
    responses((status = OK, body = Proposal, description = "What would be pushed, and where"), (status = "default", body = Error, description = "A failure")))]
async fn get_proposal(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Query(query): Query<ProposalQuery>,
) -> Result<Json<Proposal>> {
    backend.proposal(card, query).await.map(Json)
}

/// Push a card's branch and open a pull request
///
/// If the branch has an open pull request, it is only pushed. Nothing is committed or forced. A request from inside a
/// Claude Code session is refused.
#[utoipa::path(post, path = "/api/cards/{card}/pull-request", request_body = NewPullRequest, params(IdempotencyKey),
    responses((status = OK, body = Opened, description = "The pull request"), (status = "default", body = Error, description = "A failure")))]
async fn open_pull_request(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Person(request): Person,
    Json(new): Json<NewPullRequest>,
) -> Result<Json<Opened>> {
    backend.open_pull_request(card, new, request).await.map(Json)
}

/// Write a prompt from failing checks or unresolved threads
///
/// Nothing is sent. Show it to the person, and send it as any other prompt. With nothing to tell, the answer is 409.
#[utoipa::path(get, path = "/api/cards/{card}/pull-request/feedback", params(FeedbackQuery),
    responses((status = OK, body = Feedback, description = "The prompt"), (status = "default", body = Error, description = "A failure")))]
async fn get_feedback(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Query(query): Query<FeedbackQuery>,
) -> Result<Json<Feedback>> {
    backend.feedback(card, query).await.map(Json)
}

/// Merge a card's pull request
///
/// Only if its head is still `head_commit`. A request from inside a Claude Code session is refused.
#[utoipa::path(post, path = "/api/cards/{card}/pull-request/merge", request_body = MergeOrder, params(IdempotencyKey),
    responses((status = OK, body = Merged, description = "It was merged, or is in the merge queue"), (status = "default", body = Error, description = "A failure")))]
async fn merge_pull_request(
    State(backend): State<SharedBackend>,
    Path(card): Path<String>,
    Person(request): Person,
    Json(order): Json<MergeOrder>,
) -> Result<Json<Merged>> {
    backend.merge(card, order, request).await.map(Json)
}
