//! Calls for a machine's tie to a hub, and to a hub itself.

use axum::body::Bytes;
use axum::http::Method;

use super::Client;
use crate::api::wire::Card;
use crate::api::wire::team::{HubStatus, InvitationLink, Joining, NewInvitation, SharingChange, Team};
use crate::error::Result;

impl Client {
    pub async fn hub(&self) -> Result<HubStatus> {
        self.get("/api/hub", ()).await
    }

    pub async fn join_hub(&self, joining: &Joining) -> Result<HubStatus> {
        self.post("/api/hub".to_owned(), joining).await
    }

    pub async fn leave_hub(&self, force: bool) -> Result<HubStatus> {
        self.call(Method::DELETE, format!("/api/hub?force={force}"), Vec::new()).await
    }

    pub async fn change_sharing(&self, change: &SharingChange) -> Result<HubStatus> {
        self.post("/api/hub/sharing".to_owned(), change).await
    }

    pub async fn shared_cards(&self) -> Result<Vec<Card>> {
        self.get("/api/hub/cards", ()).await
    }

    pub async fn team(&self) -> Result<Team> {
        self.get("/api/team", ()).await
    }

    pub async fn invite(&self, new: &NewInvitation) -> Result<InvitationLink> {
        self.post("/api/team/invitations".to_owned(), new).await
    }

    /// Whatever the route gives, not decoded.
    pub async fn read(&self, path_and_query: String) -> Result<Bytes> {
        self.send(Method::GET, path_and_query, Vec::new()).await
    }
}
