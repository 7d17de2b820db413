//! Pushes changes over a WebSocket. Event streams would not do: a browser allows only six to one host.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use tokio::sync::broadcast::error::RecvError;

use crate::api::backend::SharedBackend;
use crate::api::wire::LiveReport;
use crate::api::{LiveFrame, Subscription};
use crate::error::Error;

/// A viewer that takes no data for this long is dropped.
const SEND_LIMIT: Duration = Duration::from_secs(30);

static VIEWERS: AtomicU64 = AtomicU64::new(0);

/// Follow the board
///
/// A WebSocket. Each text frame is a `LiveMessage`. The client may send `LiveReport`s.
#[utoipa::path(get, path = "/api/live",
    responses((status = 101, description = "The socket is open"), (status = "default", body = Error, description = "A failure")))]
pub async fn live(State(backend): State<SharedBackend>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.read_buffer_size(1024).max_message_size(1024).max_frame_size(1024).on_upgrade(async move |socket| {
        let viewer = VIEWERS.fetch_add(1, Ordering::Relaxed);
        push(socket, &backend, viewer).await;
        backend.look(viewer, None);
    })
}

/// Ends when either side does.
async fn push(mut socket: WebSocket, backend: &SharedBackend, viewer: u64) -> Option<()> {
    loop {
        let Subscription { snapshot, mut changes } = backend.subscribe().await.ok()?;
        send(&mut socket, snapshot).await?;
        loop {
            tokio::select! {
                change = changes.recv() => match change {
                    Ok(frame) => send(&mut socket, frame).await?,
                    Err(RecvError::Lagged(_)) => break,
                    Err(RecvError::Closed) => return None,
                },
                received = socket.recv() => {
                    if let Ok(LiveReport::Looking { card }) = serde_json::from_slice(&received?.ok()?.into_data()) {
                        backend.look(viewer, card);
                    }
                }
            }
        }
    }
}

pub async fn send(socket: &mut WebSocket, frame: LiveFrame) -> Option<()> {
    tokio::time::timeout(SEND_LIMIT, socket.send(Message::Text(frame.0))).await.ok()?.ok()
}
