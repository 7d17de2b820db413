//! What a backend does about its machine's tie to a hub.

use async_trait::async_trait;

use crate::api::wire::Card;
use crate::api::wire::remotes::Destination;
use crate::api::wire::team::{HubStatus, Joining, SharingChange};
use crate::board::Request;
use crate::config::Membership;
use crate::error::Result;

/// A change is on the disk, and in force, before its call returns.
#[async_trait]
pub trait Uplink {
    async fn hub(&self) -> Result<HubStatus>;
    async fn join_hub(&self, joining: Joining, request: Request) -> Result<HubStatus>;
    async fn change_sharing(&self, change: SharingChange, request: Request) -> Result<HubStatus>;
    /// With `force`, it leaves even if the hub cannot be told.
    async fn leave_hub(&self, force: bool, request: Request) -> Result<HubStatus>;
    /// As the hub gets them.
    async fn shared_cards(&self) -> Result<Vec<Card>>;
    /// Least busy first. None without a hub.
    async fn destinations(&self, project: String) -> Result<Vec<Destination>>;
    /// From now on, reports a source's cards as those of a machine of its own.
    fn report_source(&self, source: String, membership: Membership);
}
