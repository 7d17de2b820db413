//! One connection to the hub, from the greeting to its end.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use futures_util::stream::SplitStream;
use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use super::calls::Desk;
use super::dial::{self, Socket};
use super::reporter::Reporter;
use super::scope::Scope;
use crate::api::wire::link::{FromMachine, Hello, PROTOCOL, SILENCE_LIMIT, ToMachine, Wish, encode};
use crate::config::Membership;
use crate::engine::{Handle, now};
use crate::error::{Error, ErrorKind, Result};

const MAX_CALLS: usize = 64;
/// Keys that a terminal has not taken yet. Past this, its view ends.
const MAX_INPUTS: usize = 256;

pub async fn run(handle: &Handle, source: &str, membership: &Membership) -> Result<Infallible> {
    // Until then, a card that is missing may only be unread.
    handle.wait_for_scan_of(|status| status.name == source).await?;
    let lost = |cause: &str| dial::unreachable(membership, cause);
    let (mut sink, mut stream) = dial::open(membership).await?.split();
    let version = env!("CARGO_PKG_VERSION").to_owned();
    let hello =
        FromMachine::Hello(Hello { protocol: PROTOCOL, version, sharing: membership.sharing.clone(), now: now() });
    sink.send(Message::text(encode(&hello))).await.map_err(|_| lost("it hung up"))?;
    let ToMachine::Welcome(welcome) = receive(&mut stream, membership).await? else {
        return Err(lost("it sent no greeting"));
    };

    let scope = Arc::new(Scope::new(handle, source, membership));
    let ((out, mut outgoing), (acknowledge, stored), (flush, flushes)) =
        (mpsc::channel(16), mpsc::channel(1), mpsc::channel(1));
    let desk = Arc::new(Desk { scope: scope.clone(), machine: membership.machine.clone(), out: out.clone(), flush });
    let reporting = Reporter::new(scope, welcome, out.clone(), stored).run(flushes);
    let writing = async {
        while let Some(text) = outgoing.recv().await
            && sink.send(Message::text(text)).await.is_ok()
        {}
        Err(lost("it hung up"))
    };
    let reading = async {
        let (mut calls, mut terminals) = (JoinSet::new(), HashMap::new());
        loop {
            match receive(&mut stream, membership).await? {
                ToMachine::Stored(number) => _ = acknowledge.try_send(number),
                ToMachine::Ping => _ = out.try_send(encode(&FromMachine::Pong(now()))),
                ToMachine::Call(call) => {
                    while calls.try_join_next().is_some() {}
                    if calls.len() >= MAX_CALLS {
                        let busy =
                            Error::new(ErrorKind::TooMany, format!("{} is busy", membership.machine), "Try again.");
                        desk.respond(&call.id, Err(busy)).await;
                        continue;
                    }
                    let (input, inputs) = mpsc::channel(MAX_INPUTS);
                    if matches!(call.wish, Wish::Terminal { .. }) {
                        terminals.retain(|_, open: &mut mpsc::Sender<_>| !open.is_closed());
                        terminals.insert(call.id.clone(), input);
                    }
                    calls.spawn(desk.clone().take(*call, inputs));
                }
                ToMachine::Terminal { call, input } => {
                    if terminals.get(&call).is_some_and(|open| open.try_send(input).is_err()) {
                        terminals.remove(&call);
                    }
                }
                ToMachine::Welcome(_) | ToMachine::Refused(_) => return Err(lost("it greeted twice")),
            }
        }
    };
    tokio::select! {
        ended = reading => ended,
        ended = writing => ended,
        ended = reporting => ended,
    }
}

/// Passes over the kinds of message that a later release has added.
async fn receive(stream: &mut SplitStream<Socket>, membership: &Membership) -> Result<ToMachine> {
    loop {
        let received = timeout(SILENCE_LIMIT, stream.next()).await;
        let received = received.map_err(|_| dial::unreachable(membership, "it has fallen silent"))?;
        let message =
            received.and_then(|message| message.ok()).ok_or_else(|| dial::unreachable(membership, "it hung up"))?;
        match serde_json::from_slice(&message.into_data()) {
            Ok(ToMachine::Refused(error)) => return Err(error),
            Ok(message) => return Ok(message),
            Err(_) => {}
        }
    }
}
