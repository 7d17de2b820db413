//! The hub's end of one machine's connection.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use axum::extract::ws::{Message, WebSocket};
use futures_util::stream::SplitStream;
use futures_util::{SinkExt, StreamExt};
use sqlx::Row;
use sqlx::any::AnyRow;
use tokio::sync::mpsc;
use tokio::time::{Instant, interval_at, timeout};

use super::Machine;
use super::membership::check_protocol;
use super::switchboard::Link;
use crate::api::access::hash;
use crate::api::wire::link::{FromMachine, Hello, PING_INTERVAL, SILENCE_LIMIT, ToMachine, Welcome, encode};
use crate::board::Time;
use crate::board::team::Grant;
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::Cells;
use crate::hub::{Hub, Shared, new_id, now};

const OUTBOX: usize = 512;
const MAX_HELLO_BYTES: usize = 100_000;

pub async fn attend_link(hub: Shared, machine: String, token: String, socket: WebSocket) {
    let (mut sink, mut stream) = socket.split();
    let (outbox, mut outgoing) = mpsc::channel(OUTBOX);
    let link = Link { id: new_id("link"), outbox };
    let Err(error) = async {
        let FromMachine::Hello(hello) = receive(&mut stream).await? else {
            return Err(broke("it must begin with hello"));
        };
        // It was read before this clock is, so a slow message makes calls expire early, and never late.
        let lead = AtomicI64::new(hello.now.millis() - now().millis());
        check_protocol(hello.protocol)?;
        hub.switchboard.plug(&machine, link.clone());
        let welcome = hub.open_link(&machine, &token, &link.id, hello).await?;
        sink.send(Message::text(encode(&ToMachine::Welcome(welcome)))).await.map_err(|_| gone())?;
        let writing = async {
            let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
            loop {
                let mut message = tokio::select! {
                    Some(message) = outgoing.recv() => message,
                    _ = pings.tick() => ToMachine::Ping,
                };
                if let ToMachine::Call(call) = &mut message {
                    call.expires_at = Time::from_millis(call.expires_at.millis() + lead.load(Ordering::Relaxed));
                }
                sink.send(Message::text(encode(&message))).await.map_err(|_| gone())?;
            }
        };
        let mut stopping = hub.is_stopping.subscribe();
        tokio::select! {
            ended = read(&hub, &machine, &link, &mut stream, &lead) => ended,
            ended = writing => ended,
            () = hub.mirror.link_ended(&machine, &link.id) => Err(gone()),
            () = async { _ = stopping.wait_for(|is_stopping| *is_stopping).await } => Err(gone()),
        }
    }
    .await;
    hub.switchboard.unplug(&machine, &link.id);
    // If this fails, upkeep does it.
    _ = hub.close_link(&link.id, now()).await;
    if error.kind != ErrorKind::Unavailable {
        _ = timeout(PING_INTERVAL, sink.send(Message::text(encode(&ToMachine::Refused(error))))).await;
    }
}

async fn read(
    hub: &Hub,
    machine: &str,
    link: &Link,
    stream: &mut SplitStream<WebSocket>,
    lead: &AtomicI64,
) -> Result<Infallible> {
    let mut number = 0;
    loop {
        match receive(stream).await? {
            FromMachine::Changes(changes) => {
                number += 1;
                if changes.number != number {
                    return Err(broke("its changes are not numbered in order"));
                }
                hub.store_changes(machine, &link.id, changes).await?;
                link.outbox.send(ToMachine::Stored(number)).await.map_err(|_| gone())?;
            }
            FromMachine::Response { call, response } => hub.pass_response(machine, call, response),
            FromMachine::Pong(theirs) => lead.store(theirs.millis() - now().millis(), Ordering::Relaxed),
            FromMachine::Hello(_) => return Err(broke("it said hello twice")),
        }
    }
}

async fn receive(stream: &mut SplitStream<WebSocket>) -> Result<FromMachine> {
    loop {
        match timeout(SILENCE_LIMIT, stream.next()).await {
            Ok(Some(Ok(Message::Text(text)))) => return serde_json::from_str(&text).map_err(broke),
            Ok(Some(Ok(_))) => {}
            _ => return Err(gone()),
        }
    }
}

/// The machine just dials again.
pub fn gone() -> Error {
    Error::new(ErrorKind::Unavailable, "The link has ended", "")
}

pub fn broke(cause: impl std::fmt::Display) -> Error {
    let message = format!("The hub does not understand this machine: {}", one_line(&cause.to_string(), 200));
    Error::new(ErrorKind::Conflict, message, "Run the same release of andon on both.")
}

impl Hub {
    /// From now on no earlier link of the machine can write, on whichever replica it is.
    async fn open_link(&self, machine: &str, token: &str, link: &str, hello: Hello) -> Result<Welcome> {
        let sharing = Some(encode(&hello.sharing)).filter(|json| json.len() < MAX_HELLO_BYTES);
        let is_less = |known: &Arc<Machine>| {
            [Grant::Content, Grant::Control].into_iter().any(|it| known.sharing.has(it) && !hello.sharing.has(it))
        };
        if self.mirror.board().machines.get(machine).is_some_and(is_less) {
            self.database.note_withdrawal();
        }
        let mut write = self.database.write().await?;
        let claim = sqlx::query_scalar(
            "UPDATE machines SET replica = $3, link = $4, sharing = $5, andon_version = $6, seen_at = $7, version = $8
             WHERE id = $1 AND token = $2 RETURNING audit_cursor",
        )
        .bind(machine)
        .bind(hash(token))
        .bind(&self.replica)
        .bind(link)
        .bind(sharing.ok_or_else(|| broke("it allows too many people"))?)
        .bind(one_line(&hello.version, 40))
        .bind(now().millis())
        .bind(write.version);
        let audit_cursor = claim.fetch_all(&mut *write).await?.pop().ok_or_else(gone)?;
        if !hello.sharing.has(Grant::Content) {
            write.withdraw_events(machine).await?;
        }
        write.commit().await?;
        self.catch_up().await?;
        let known = |row: AnyRow| {
            let digest: Option<String> = row.try_get("digest")?;
            Ok((row.try_get::<String, _>("local_id")?.into(), digest.unwrap_or_default(), row.time("since")?))
        };
        let query = sqlx::query("SELECT local_id, digest, since FROM cards WHERE machine_id = $1").bind(machine);
        Ok(Welcome { cards: query.try_map(known).fetch_all(&self.database.pool).await?, audit_cursor })
    }

    /// `holder` is the id of a link, or of a replica with all its links.
    pub async fn close_link(&self, holder: &str, seen_at: Time) -> Result<()> {
        let mut write = self.database.write().await?;
        let query = sqlx::query(
            "UPDATE machines SET replica = NULL, link = NULL, seen_at = $2, version = $3 WHERE $1 IN (link, replica)",
        );
        query.bind(holder).bind(seen_at.millis()).bind(write.version).execute(&mut *write).await?;
        write.commit().await
    }
}
