//! Every request to a hub. Each goes out from the machine, which so needs no open port.

use std::error::Error as _;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{CONNECTION, CONTENT_TYPE, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use reqwest::{Certificate, Method, RequestBuilder, Response, Upgraded, Url};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::api::access::hash;
use crate::api::wire::Card;
use crate::api::wire::link::{Admission, Handover, INVITATION_PAGE, JoinRequest, MAX_MESSAGE_BYTES, Peer, encode};
use crate::board::text::one_line;
use crate::config::Membership;
use crate::error::{Error, ErrorKind, Result};

const TIME_LIMIT: Duration = Duration::from_secs(15);
const TOO_SLOW: &str = "it took too long";
const MAX_ANSWER_BYTES: usize = 8 << 20;

pub type Socket = WebSocketStream<Upgraded>;

/// The hub's origin, and the code.
pub fn read_invitation(typed: &str) -> Result<(String, String)> {
    let refuse = |message: &str, hint: &str| Err(Error::new(ErrorKind::Invalid, message, hint));
    // Mail and chat put these around a link.
    let url = Url::parse(typed.trim_matches(|c: char| c.is_whitespace() || "<>\"'`.,".contains(c)));
    let url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == INVITATION_PAGE);
    let Some((url, code)) = url.as_ref().and_then(|url| Some((url, url.fragment().filter(|code| !code.is_empty())?)))
    else {
        let hint = "Give the whole link that `andon hub invite` prints, in quotes: 'https://HOST/join#CODE'.";
        return refuse("That is not an invitation", hint);
    };
    if url.scheme() == "http" && !is_loopback(url) {
        return refuse(
            "Plain HTTP would send your cards over the network unencrypted",
            "Give the hub TLS, or an https proxy.",
        );
    }
    Ok((url.origin().ascii_serialization(), code.to_owned()))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub async fn join(membership: &Membership, asking: &JoinRequest) -> Result<Admission> {
    let request = request(membership, Method::POST, "/api/link")?.header(CONTENT_TYPE, "application/json");
    answer_to(membership, request.body(encode(asking))).await
}

pub async fn peers(membership: &Membership) -> Result<Vec<Peer>> {
    answer_to(membership, request(membership, Method::GET, "/api/link/peers")?.bearer_auth(&membership.token)).await
}

pub async fn hand_over(membership: &Membership, handover: &Handover, key: &str) -> Result<Card> {
    let request = request(membership, Method::POST, "/api/link/cards")?.bearer_auth(&membership.token);
    let request = request.header(CONTENT_TYPE, "application/json").header("idempotency-key", hash(key));
    answer_to(membership, request.body(encode(handover))).await.map_err(|error| {
        match error.message.ends_with(TOO_SLOW) {
            true => Error { hint: "It may have been done. Look at the hub before you repeat it.".to_owned(), ..error },
            false => error,
        }
    })
}

async fn answer_to<T: DeserializeOwned>(membership: &Membership, request: RequestBuilder) -> Result<T> {
    let answer = body_of(send(membership, request).await?).await;
    serde_json::from_slice(&answer).map_err(|_| unreachable(membership, "it does not answer as a hub does"))
}

pub async fn leave(membership: &Membership) -> Result<()> {
    send(membership, request(membership, Method::DELETE, "/api/link")?.bearer_auth(&membership.token)).await.map(drop)
}

pub async fn open(membership: &Membership) -> Result<Socket> {
    let request = request(membership, Method::GET, "/api/link")?.bearer_auth(&membership.token);
    let request = request.header(CONNECTION, "upgrade").header(UPGRADE, "websocket");
    let request = request.header(SEC_WEBSOCKET_VERSION, "13").header(SEC_WEBSOCKET_KEY, generate_key());
    let upgraded = send(membership, request).await?.upgrade().await;
    let upgraded =
        upgraded.map_err(|_| unreachable(membership, "a proxy in front of it may not pass WebSockets on"))?;
    let config = WebSocketConfig::default().read_buffer_size(4096).write_buffer_size(0);
    let config = config.max_message_size(Some(MAX_MESSAGE_BYTES)).max_frame_size(Some(MAX_MESSAGE_BYTES));
    Ok(WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(config)).await)
}

fn request(membership: &Membership, method: Method, path: &str) -> Result<RequestBuilder> {
    let url = Url::parse(&format!("{}{path}", membership.url)).map_err(|cause| unreachable(membership, cause))?;
    let mut client = reqwest::Client::builder().http1_only().redirect(reqwest::redirect::Policy::none());
    if is_loopback(&url) {
        client = client.no_proxy();
    }
    if let Some(pem) = &membership.ca_cert {
        let certificates = Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|all| !all.is_empty());
        let hint = "Give the PEM file of the authority that signed the hub's certificate.";
        let unusable = || Error::new(ErrorKind::Invalid, "--ca-cert holds no certificate", hint);
        client = client.tls_certs_only(certificates.ok_or_else(unusable)?);
    } else if url.scheme() == "http" {
        client = client.tls_certs_only([]);
    }
    Ok(client.build().map_err(|cause| unreachable(membership, cause))?.request(method, url))
}

async fn send(membership: &Membership, request: RequestBuilder) -> Result<Response> {
    let sent = timeout(TIME_LIMIT, request.send()).await.map_err(|_| unreachable(membership, TOO_SLOW))?;
    let response = sent.map_err(|error| {
        let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        unreachable(membership, root.unwrap_or(&error))
    })?;
    let status = response.status();
    if status.is_success() || status.is_informational() {
        return Ok(response);
    }
    Err(serde_json::from_slice(&body_of(response).await).unwrap_or_else(|_| unreachable(membership, status)))
}

async fn body_of(mut response: Response) -> Vec<u8> {
    let mut body = Vec::new();
    let read = async {
        while let Ok(Some(chunk)) = response.chunk().await
            && body.len() < MAX_ANSWER_BYTES
        {
            body.extend(chunk);
        }
    };
    _ = timeout(TIME_LIMIT, read).await;
    body
}

pub fn unreachable(membership: &Membership, cause: impl std::fmt::Display) -> Error {
    let cause = one_line(&cause.to_string(), 200);
    let hint = match cause.contains("certificate") {
        true => "If its certificate is from an authority of your own, join with --ca-cert FILE.",
        false => "Check that it runs, and that this machine can reach it.",
    };
    Error::new(ErrorKind::Unavailable, format!("The hub at {} cannot be reached: {cause}", membership.url), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_read_as_it_is_pasted_and_plain_http_stays_on_loopback() {
        let read = |typed| read_invitation(typed).ok().map(|(origin, code)| format!("{origin} {code}"));
        assert_eq!(read(" <HTTPS://Hub.Example:443/join#abc>.\n").as_deref(), Some("https://hub.example abc"));
        assert_eq!(read("http://[::1]:9/join#abc").as_deref(), Some("http://[::1]:9 abc"));
        for wrong in ["https://hub.example/join", "https://hub.example/#abc", "hub", "http://127.0.0.1.example/join#a"]
        {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
