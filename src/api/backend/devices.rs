//! What a backend knows of those who call it: paired devices, and processes on its machine.

use std::net::SocketAddr;

use async_trait::async_trait;

use crate::api::wire::devices::Device;
use crate::board::Request;
use crate::error::Result;

/// A process on this machine that sent a request.
#[derive(Debug, Clone, Copy)]
pub struct Caller {
    /// Its end and the server's.
    pub connection: Option<(SocketAddr, SocketAddr)>,
    /// Its own word, for when the connection does not tell.
    pub pid: Option<u32>,
    /// It says that `CLAUDECODE` is set.
    pub admits_session: bool,
}

impl Caller {
    pub fn this_process() -> Self {
        let admits_session = std::env::var_os("CLAUDECODE").is_some_and(|value| !value.is_empty());
        Self { connection: None, pid: Some(std::process::id()), admits_session }
    }
}

/// `device` is an id or a name. A change is on the disk before its call returns.
#[async_trait]
pub trait Devices {
    async fn is_inside_session(&self, caller: Caller) -> Result<bool>;
    async fn devices(&self) -> Result<Vec<Device>>;
    /// The device that has this token, which now counts as seen.
    async fn visit_of_device(&self, token_sha256: String) -> Result<Option<Device>>;
    async fn add_device(&self, name: String, token_sha256: String, request: Request) -> Result<Device>;
    async fn rename_device(&self, device: String, name: String, request: Request) -> Result<Device>;
    async fn revoke_device(&self, device: String, request: Request) -> Result<Device>;
}
