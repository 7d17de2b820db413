//! Who sent a request, and from where.

use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue};

use super::backend::Caller;
use super::wire::devices::Device;
use crate::error::{Error, ErrorKind};

const PID_HEADER: &str = "andon-pid";
const SESSION_HEADER: &str = "andon-inside-session";
const MCP_HEADER: &str = "andon-mcp";

static IS_MCP: AtomicBool = AtomicBool::new(false);

/// The guard puts this on each request that it lets in.
#[derive(Debug, Clone)]
pub enum Sender {
    /// A command that runs with no server.
    ThisProcess,
    /// Something on this machine that has its token.
    Local {
        peer: SocketAddr,
        own: SocketAddr,
    },
    Device {
        device: Device,
        address: IpAddr,
    },
    /// It has no token, and may only offer a pairing code.
    Stranger {
        address: IpAddr,
    },
}

impl Sender {
    pub fn of(parts: &Parts) -> Self {
        parts.extensions.get().cloned().unwrap_or(Self::ThisProcess)
    }

    /// `None` for a device: only a person can pair one, and its connection may be a proxy's.
    pub fn process(&self, headers: &HeaderMap) -> Option<Caller> {
        let connection = match self {
            Self::ThisProcess => None,
            Self::Local { peer, own } => Some((*peer, *own)),
            Self::Device { .. } | Self::Stranger { .. } => return None,
        };
        let pid = headers.get(PID_HEADER).and_then(|pid| pid.to_str().ok()?.parse().ok());
        Some(Caller { connection, pid, admits_session: headers.contains_key(SESSION_HEADER) })
    }

    /// In words for the audit trail.
    pub fn origin(&self, headers: &HeaderMap) -> String {
        match self {
            Self::Device { device, address } => format!("{} ({address})", device.name),
            Self::Stranger { address } => format!("new device ({address})"),
            _ if is_from_mcp(headers) => "MCP".to_owned(),
            _ if headers.contains_key(PID_HEADER) => "command line".to_owned(),
            _ if headers.contains_key(ORIGIN) => "browser".to_owned(),
            _ => "API".to_owned(),
        }
    }
}

/// What a command says of itself.
pub fn introduction() -> HeaderMap {
    let Caller { pid, admits_session, .. } = Caller::this_process();
    let mut headers = HeaderMap::new();
    if let Some(pid) = pid {
        headers.insert(PID_HEADER, pid.into());
    }
    if admits_session {
        headers.insert(SESSION_HEADER, HeaderValue::from_static("1"));
    }
    if IS_MCP.load(Ordering::Relaxed) {
        headers.insert(MCP_HEADER, HeaderValue::from_static("1"));
    }
    headers
}

/// From now on this process's requests are an agent's, whatever started it.
pub fn speak_for_mcp() {
    IS_MCP.store(true, Ordering::Relaxed);
}

pub fn is_from_mcp(headers: &HeaderMap) -> bool {
    headers.contains_key(MCP_HEADER)
}

pub fn refusal_of_agent() -> Error {
    Error::new(
        ErrorKind::Forbidden,
        "Only a person may do this, and the request came from inside a Claude Code session",
        "A person can do it on the board, or in a terminal that no session started.",
    )
}
