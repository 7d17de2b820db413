//! Pushes the board to each viewer from a task of its own, so a slow one delays nobody.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::response::Response;
use tokio::sync::broadcast::error::{RecvError, TryRecvError};

use super::Routes;
use super::guard::Gate;
use crate::api::LiveFrame;
use crate::api::routes::send_live;
use crate::api::wire::link::encode;
use crate::hub::board::{Entry, Eyes, News};
use crate::hub::people::Caller;
use crate::hub::{Hub, Shared};

/// A socket keeps a buffer as large as its largest frame.
const CARDS_IN_FRAME: usize = 200;

pub fn add(all: Routes) -> Routes {
    all.like_machine(Gate::VIEWER, "GET /api/live", live)
}

async fn live(State(hub): State<Shared>, by: Caller, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.read_buffer_size(1024).write_buffer_size(0).max_message_size(1024).max_frame_size(1024);
    upgrade.on_upgrade(async move |socket| _ = push(socket, &hub, by.eyes()).await)
}

/// A `LiveMessage`, from cards that are encoded already. `rest` is its other fields.
fn frame(kind: &str, cards: &[Arc<Entry>], eyes: Eyes, rest: &str) -> LiveFrame {
    let cards: Vec<&str> = cards.iter().map(|entry| entry.json(eyes)).collect();
    LiveFrame(format!(r#"{{"type":"{kind}","cards":[{}]{rest}}}"#, cards.join(",")).into())
}

async fn push(mut socket: WebSocket, hub: &Hub, eyes: Eyes<'_>) -> Option<()> {
    loop {
        let (mut cards, status, mut changes) = hub.mirror.subscribe();
        while cards.len() > CARDS_IN_FRAME {
            send_live(&mut socket, frame("part", &cards.split_off(cards.len() - CARDS_IN_FRAME), eyes, "")).await?;
        }
        send_live(
            &mut socket,
            frame("snapshot", &std::mem::take(&mut cards), eyes, &format!(r#","status":{}"#, encode(&status))),
        )
        .await?;
        'following: loop {
            let mut next = tokio::select! {
                news = changes.recv() => news,
                received = socket.recv() => {
                    received?.ok()?;
                    continue;
                }
            };
            // A viewer that is behind gets only the newest state of each card.
            let mut latest = HashMap::new();
            loop {
                match next {
                    Ok(News::Change(change)) => {
                        latest.extend(change.1.iter().map(|id| (id.clone(), None)));
                        latest.extend(change.0.iter().map(|entry| (entry.id().clone(), Some(entry.clone()))));
                    }
                    Ok(News::Status(status)) => send_live(&mut socket, status).await?,
                    Ok(News::Reloaded) => break 'following,
                    Err(_) => {
                        hub.metrics.lagging_viewers.fetch_add(1, Ordering::Relaxed);
                        break 'following;
                    }
                }
                next = match changes.try_recv() {
                    Err(TryRecvError::Empty) => break,
                    news => news.map_err(|_| RecvError::Closed),
                };
            }
            let mut removed: Vec<_> = latest.extract_if(|_, entry| entry.is_none()).map(|(id, _)| id).collect();
            let mut cards: Vec<_> = latest.into_values().flatten().collect();
            while cards.len() + removed.len() > 0 {
                let some = cards.split_off(cards.len().saturating_sub(CARDS_IN_FRAME));
                let rest = format!(r#","removed":{}"#, encode(&std::mem::take(&mut removed)));
                send_live(&mut socket, frame("change", &some, eyes, &rest)).await?;
            }
        }
    }
}
