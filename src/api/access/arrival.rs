//! Whether a request came to this machine's own address or to the public one. Any other name is DNS rebinding.

use std::net::IpAddr;

use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;

use super::text;
use crate::api::network::{Addresses, Connection};
use crate::error::{Error, ErrorKind, Result};

const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"];

#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Local,
    Public,
}

pub fn judge(headers: &HeaderMap, connection: &Connection, addresses: &Addresses) -> Result<Arrival> {
    let refuse = |message: &str, hint: &str| Err(Error::new(ErrorKind::Forbidden, message, hint));
    let own_link = "Open the link that `andon` prints.";
    let host = text(headers, HOST).filter(|host| !host.contains('@')).unwrap_or_default();
    let authority = host.parse::<Authority>().ok();
    let (name, port) = authority.map(|host| (host.host().to_lowercase(), host.port_u16())).unwrap_or_default();
    // Any port is fine, so that an SSH tunnel works.
    let is_loopback = matches!(name.as_str(), "127.0.0.1" | "localhost" | "[::1]");
    let is_proxied = PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
    let origins = headers.get_all(ORIGIN);

    let (arrival, own_origin) = match &addresses.public {
        None if is_loopback && !is_proxied => (Arrival::Local, format!("http://{host}")),
        None => {
            let hint =
                "Open the link that `andon` prints. Behind a proxy, set public_url to the proxy's https address.";
            return refuse("This server answers only as 127.0.0.1 or localhost, and through no proxy", hint);
        }
        Some(public) => {
            if connection.is_outer && addresses.has_tls && !connection.is_encrypted {
                return refuse("This address needs https", &format!("Open {}.", public.origin));
            }
            // nginx's `$host` has no port.
            let names_public = name == public.host && port.is_none_or(|port| port == public.port);
            // Left to its defaults, nginx sends the address that it forwards to.
            let names_socket = !connection.is_encrypted && host == connection.own.to_string();
            if !(names_public || names_socket || (is_loopback && !connection.is_encrypted)) {
                return refuse("This server does not answer under that name", "Set public_url to the address in use.");
            }
            let is_public = connection.is_outer
                || connection.is_encrypted
                || is_proxied
                || (names_public && !(is_loopback && port == Some(addresses.port)))
                || origins.iter().any(|origin| origin == public.origin.as_str());
            if is_public {
                (Arrival::Public, public.origin.clone())
            } else {
                (Arrival::Local, format!("http://{host}"))
            }
        }
    };
    if origins.iter().any(|origin| origin != own_origin.as_str()) {
        return refuse("Requests from other sites are refused", own_link);
    }
    Ok(arrival)
}

/// A proxy adds the address that it saw to the end of the list. What comes before is the client's own word.
pub fn client_address(headers: &HeaderMap, connection: &Connection) -> IpAddr {
    let forwarded = || headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?.rsplit(',').next();
    let forwarded = forwarded().filter(|_| !connection.is_encrypted).and_then(|address| address.trim().parse().ok());
    forwarded.unwrap_or(connection.peer.ip())
}
