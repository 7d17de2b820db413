//! The team's hub. Any number of replicas share one database, which alone is the truth.

mod audit;
mod board;
mod database;
mod machines;
mod metrics;
mod people;
mod routes;
mod serve;
mod upkeep;

use std::sync::Arc;

use tokio::sync::watch;

use self::board::Mirror;
use self::database::Database;
use self::machines::{Intake, Switchboard};
use self::metrics::Metrics;
pub use self::routes::openapi;
pub use self::serve::start;
use crate::api::network::Addresses;
use crate::board::Time;
use crate::error::{Error, ErrorKind};

/// One replica.
struct Hub {
    replica: String,
    database: Database,
    addresses: Addresses,
    mirror: Mirror,
    intake: Intake,
    switchboard: Switchboard,
    metrics: Metrics,
    is_stopping: watch::Sender<bool>,
}

type Shared = Arc<Hub>;

impl Hub {
    /// What a link that is handed to a person begins with.
    fn url(&self) -> String {
        self.addresses.public.as_ref().map_or_else(|| self.addresses.local_url(), |public| public.origin.clone())
    }
}

fn now() -> Time {
    jiff::Timestamp::now().into()
}

fn new_id(kind: &str) -> String {
    format!("{kind}_{}", &crate::api::access::new_secret()[..24])
}

fn forbidden(message: impl std::fmt::Display, hint: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Forbidden, message, hint)
}

/// Runs to its end even if the caller goes away.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = crate::error::Result<T>> + Send + 'static,
) -> crate::error::Result<T> {
    tokio::spawn(work).await?
}
