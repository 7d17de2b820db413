//! Routes for the team's people and machines, and for what they add to cards.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::Routes;
use super::guard::Gate;
use crate::api::routes::IdempotencyKey;
use crate::api::wire::Card;
use crate::api::wire::team::{Assignment, Comment, Machine, NewComment, Person, RoleChange, Team};
use crate::error::{Error, Result};
use crate::hub::Shared;
use crate::hub::machines::Attempt;
use crate::hub::people::Caller;

pub fn add(all: Routes) -> Routes {
    all.own(Gate::VIEWER, routes!(get_team))
        .own(Gate::ADMIN, routes!(change_role, remove_person))
        .own(Gate::MEMBER, routes!(remove_machine))
        .own(Gate::MEMBER, routes!(assign_card))
        .own(Gate::VIEWER, routes!(list_comments))
        .own(Gate::MEMBER, routes!(add_comment))
        .own(Gate::MEMBER, routes!(delete_comment))
}

/// Get the team's people and machines
#[utoipa::path(get, path = "/api/team",
    responses((status = OK, body = Team, description = "The team"), (status = "default", body = Error, description = "A failure")))]
async fn get_team(State(hub): State<Shared>, by: Caller) -> Result<Json<Team>> {
    hub.catch_up().await?;
    let people = hub.people().await?;
    let has_password = people.iter().any(|person| person.name == by.name && person.has_password);
    let board = hub.mirror.board();
    let workloads = board.workloads();
    let machines = board.present_machines().into_iter().map(|machine| Machine {
        id: machine.id.clone(),
        name: machine.name.clone(),
        owner: machine.owner.clone(),
        sharing: machine.sharing.clone(),
        offline_since: machine.offline_since(),
        version: machine.andon_version.clone(),
        repositories: machine.checkouts.iter().map(|checkout| checkout.repository.clone()).collect(),
        working: workloads.get(machine.id.as_str()).copied().unwrap_or(0),
        may_be_controlled: machine.sharing.is_controlled_by(&machine.teammate(&by)),
    });
    Ok(Json(Team { machines: machines.collect(), people, me: Person { name: by.name, role: by.role, has_password } }))
}

/// Change a person's role
#[utoipa::path(post, path = "/api/team/people/{person}", request_body = RoleChange,
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn change_role(
    State(hub): State<Shared>,
    Path(person): Path<String>,
    by: Caller,
    Json(change): Json<RoleChange>,
) -> Result<StatusCode> {
    hub.change_person(&by, &person, Some(change.role)).await.map(|()| StatusCode::NO_CONTENT)
}

/// Remove a person, with their sessions, tokens and machines
#[utoipa::path(delete, path = "/api/team/people/{person}",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn remove_person(State(hub): State<Shared>, Path(person): Path<String>, by: Caller) -> Result<StatusCode> {
    hub.change_person(&by, &person, None).await.map(|()| StatusCode::NO_CONTENT)
}

/// Remove a machine of yours or, as an admin, anyone's
///
/// Its cards stay in the archive, with only their status.
#[utoipa::path(delete, path = "/api/team/machines/{machine}",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn remove_machine(State(hub): State<Shared>, Path(machine): Path<String>, by: Caller) -> Result<StatusCode> {
    hub.catch_up().await?;
    let machine = hub.mirror.board().machine_called(&machine)?;
    by.must_be_admin_or(machine.owner.as_deref())?;
    hub.dismiss(&by, &machine).await.map(|()| StatusCode::NO_CONTENT)
}

/// Give a card to a person
#[utoipa::path(post, path = "/api/team/cards/{card}/assignee", request_body = Assignment,
    responses((status = OK, body = Card, description = "The card now"), (status = "default", body = Error, description = "A failure")))]
async fn assign_card(
    State(hub): State<Shared>,
    Path(card): Path<String>,
    by: Caller,
    Json(to): Json<Assignment>,
) -> Result<Json<Card>> {
    let entry = hub.find(&card).await?;
    hub.assign(&by, &entry, to.person.as_deref()).await?;
    hub.show(entry.id(), &by).await.map(Json)
}

/// List a card's comments
#[utoipa::path(get, path = "/api/team/cards/{card}/comments",
    responses((status = OK, body = Vec<Comment>, description = "Oldest first"), (status = "default", body = Error, description = "A failure")))]
async fn list_comments(State(hub): State<Shared>, Path(card): Path<String>) -> Result<Json<Vec<Comment>>> {
    hub.comments(&*hub.find(&card).await?).await.map(Json)
}

/// Comment on a card
///
/// It is for people. Claude does not get it.
#[utoipa::path(post, path = "/api/team/cards/{card}/comments", request_body = NewComment, params(IdempotencyKey),
    responses((status = OK, body = Vec<Comment>, description = "All its comments"), (status = "default", body = Error, description = "A failure")))]
async fn add_comment(
    State(hub): State<Shared>,
    Path(card): Path<String>,
    attempt: Attempt,
    Json(new): Json<NewComment>,
) -> Result<Json<Vec<Comment>>> {
    let entry = hub.find(&card).await?;
    hub.comment(&attempt, &entry, &new.text).await?;
    hub.comments(&entry).await.map(Json)
}

/// Delete a comment of yours or, as an admin, anyone's
#[utoipa::path(delete, path = "/api/team/cards/{card}/comments/{comment}",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn delete_comment(
    State(hub): State<Shared>,
    Path((card, comment)): Path<(String, String)>,
    by: Caller,
) -> Result<StatusCode> {
    hub.delete_comment(&by, &*hub.find(&card).await?, &comment).await.map(|()| StatusCode::NO_CONTENT)
}
