//! Routes for signing in and out, invitations, sessions and tokens.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use utoipa_axum::routes;

use super::Routes;
use super::guard::{Door, Gate};
use crate::api::wire::team::{
    Acceptance, Credential, Invitation, InvitationCode, InvitationLink, IssuedToken, NewInvitation, NewToken,
    PasswordChange, SignIn,
};
use crate::error::{Error, Result};
use crate::hub::Shared;
use crate::hub::people::Caller;

pub fn add(all: Routes) -> Routes {
    all.own(Gate::Anyone, routes!(sign_in))
        .own(Gate::Anyone, routes!(inspect_invitation))
        .own(Gate::Anyone, routes!(accept_invitation))
        .own(Gate::VIEWER, routes!(sign_out))
        .own(Gate::VIEWER, routes!(change_password))
        .own(Gate::VIEWER, routes!(list_credentials, issue_token))
        .own(Gate::VIEWER, routes!(revoke_credential))
        .own(Gate::MEMBER, routes!(list_invitations, invite))
        .own(Gate::MEMBER, routes!(withdraw_invitation))
}

/// Sign in
///
/// After 5 wrong passwords for a name from one address, the status is 429 for 15 minutes.
#[utoipa::path(post, path = "/api/team/sign-in", request_body = SignIn,
    responses((status = NO_CONTENT, description = "With a cookie"), (status = "default", body = Error, description = "A failure")))]
async fn sign_in(
    State(hub): State<Shared>,
    Extension(door): Extension<Door>,
    Json(offer): Json<SignIn>,
) -> Result<impl IntoResponse> {
    Ok((StatusCode::NO_CONTENT, door.cookie(&hub.sign_in(offer, door.address).await?)))
}

/// End this session
#[utoipa::path(post, path = "/api/team/sign-out",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn sign_out(
    State(hub): State<Shared>,
    Extension(door): Extension<Door>,
    by: Caller,
) -> Result<impl IntoResponse> {
    // A token that a link put in the cookie lives on.
    if by.credential.starts_with("session") {
        hub.revoke(&by, &by.credential).await?;
    }
    Ok((StatusCode::NO_CONTENT, door.cookie("")))
}

/// Change your password, and end your other sessions
#[utoipa::path(post, path = "/api/team/password", request_body = PasswordChange,
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn change_password(
    State(hub): State<Shared>,
    Extension(door): Extension<Door>,
    by: Caller,
    Json(change): Json<PasswordChange>,
) -> Result<StatusCode> {
    hub.change_password(&by, change, door.address).await.map(|()| StatusCode::NO_CONTENT)
}

/// List your sessions and tokens or, as an admin, everyone's
#[utoipa::path(get, path = "/api/team/credentials",
    responses((status = OK, body = Vec<Credential>, description = "By person"), (status = "default", body = Error, description = "A failure")))]
async fn list_credentials(State(hub): State<Shared>, by: Caller) -> Result<Json<Vec<Credential>>> {
    hub.credentials(&by).await.map(Json)
}

/// Make an API token that can do what you can
#[utoipa::path(post, path = "/api/team/credentials", request_body = NewToken,
    responses((status = OK, body = IssuedToken, description = "The token"), (status = "default", body = Error, description = "A failure")))]
async fn issue_token(State(hub): State<Shared>, by: Caller, Json(new): Json<NewToken>) -> Result<Json<IssuedToken>> {
    hub.issue_token(&by, &new.name).await.map(Json)
}

/// Revoke a session or a token, and cut its WebSockets
#[utoipa::path(delete, path = "/api/team/credentials/{credential}",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn revoke_credential(
    State(hub): State<Shared>,
    Path(credential): Path<String>,
    by: Caller,
) -> Result<StatusCode> {
    hub.revoke(&by, &credential).await.map(|()| StatusCode::NO_CONTENT)
}

/// List your open invitations or, as an admin, everyone's
#[utoipa::path(get, path = "/api/team/invitations",
    responses((status = OK, body = Vec<Invitation>, description = "Without their links"), (status = "default", body = Error, description = "A failure")))]
async fn list_invitations(State(hub): State<Shared>, by: Caller) -> Result<Json<Vec<Invitation>>> {
    hub.invitations(&by).await.map(Json)
}

/// Make an invitation
///
/// A member can make one only for a machine of their own.
#[utoipa::path(post, path = "/api/team/invitations", request_body = NewInvitation,
    responses((status = OK, body = InvitationLink, description = "Its link"), (status = "default", body = Error, description = "A failure")))]
async fn invite(State(hub): State<Shared>, by: Caller, Json(new): Json<NewInvitation>) -> Result<Json<InvitationLink>> {
    hub.invite(&by, new).await.map(Json)
}

/// Withdraw an invitation
#[utoipa::path(delete, path = "/api/team/invitations/{invitation}",
    responses((status = NO_CONTENT, description = "Done"), (status = "default", body = Error, description = "A failure")))]
async fn withdraw_invitation(
    State(hub): State<Shared>,
    Path(invitation): Path<String>,
    by: Caller,
) -> Result<StatusCode> {
    hub.withdraw_invitation(&by, &invitation).await.map(|()| StatusCode::NO_CONTENT)
}

/// See what an invitation is for, without using it
#[utoipa::path(post, path = "/api/team/inspect-invitation", request_body = InvitationCode,
    responses((status = OK, body = Invitation, description = "The invitation"), (status = "default", body = Error, description = "A failure")))]
async fn inspect_invitation(State(hub): State<Shared>, Json(offer): Json<InvitationCode>) -> Result<Json<Invitation>> {
    hub.inspect(&offer.code).await.map(Json)
}

/// Use an invitation, set a password and sign in
#[utoipa::path(post, path = "/api/team/accept-invitation", request_body = Acceptance,
    responses((status = NO_CONTENT, description = "With a cookie"), (status = "default", body = Error, description = "A failure")))]
async fn accept_invitation(
    State(hub): State<Shared>,
    Extension(door): Extension<Door>,
    Json(acceptance): Json<Acceptance>,
) -> Result<impl IntoResponse> {
    Ok((StatusCode::NO_CONTENT, door.cookie(&hub.accept(acceptance, door.address).await?)))
}
