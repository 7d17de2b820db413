//! Follows pull requests and issues on GitHub, and acts on them.

mod gateway;
mod issues;
mod links;
mod pull_requests;
mod remotes;
mod watch;

pub use self::issues::Searches;
use super::Handle;

/// Runs for as long as a server does.
pub async fn attend(handle: Handle) {
    tokio::join!(watch::attend(&handle), issues::attend(&handle));
}
