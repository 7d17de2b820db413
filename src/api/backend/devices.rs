//! What a backend knows of those who call it: paired devices, and processes on its machine.

use std::net::SocketAddr;

use async_trait::async_trait;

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

#[async_trait]
pub trait Devices {
    async fn is_inside_session(&self, caller: Caller) -> Result<bool>;
}
