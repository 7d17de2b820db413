//! Carries a terminal over a WebSocket, no faster than its viewer draws.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::response::Response;
use tokio::time::{Instant, interval_at, timeout};

use crate::api::backend::{SharedBackend, Viewer, ViewerInput};
use crate::api::routes::request::Person;
use crate::api::wire::terminals::{TerminalEnding, TerminalSize, ViewerMessage};
use crate::error::{Error, ErrorKind};

const MAX_FRAME_BYTES: usize = 64 << 10;
/// All of this is drawn before the echo of a Ctrl+C, so it is the page's greatest lag.
const MAX_UNDRAWN_BYTES: usize = 128 << 10;
const PING_INTERVAL: Duration = Duration::from_secs(20);
/// A viewer that takes nothing, or says nothing, for this long is dropped.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);

/// Watch a terminal and type in it
///
/// A WebSocket. Binary frames are the terminal's output one way, and keys the other, at most 64 KiB a frame. The
/// client's text frames are `ViewerMessage`s: output stops while 128 KiB have had no `ack`. The server's last frame is
/// a `TerminalEnding`.
#[utoipa::path(get, path = "/api/cards/{card}/terminals/{terminal}/socket", params(TerminalSize),
    responses((status = 101, description = "The socket is open"), (status = "default", body = Error, description = "A failure")))]
pub async fn view_terminal(
    State(backend): State<SharedBackend>,
    Path((card, terminal)): Path<(String, String)>,
    Query(size): Query<TerminalSize>,
    // A keyboard can answer a dialog.
    person: Result<Person, Error>,
    upgrade: WebSocketUpgrade,
) -> Response {
    serve_viewer(upgrade, async move {
        person?;
        backend.view(card, terminal, size).await
    })
}

pub fn serve_viewer(
    upgrade: WebSocketUpgrade,
    viewer: impl Future<Output = Result<Viewer, Error>> + Send + 'static,
) -> Response {
    let upgrade = upgrade.read_buffer_size(4096).max_message_size(MAX_FRAME_BYTES).max_frame_size(MAX_FRAME_BYTES);
    // A browser hides the body of a refused upgrade, so a failure is told over the socket.
    upgrade.on_upgrade(async move |mut socket| {
        let ending = match viewer.await {
            Ok(viewer) => relay(&mut socket, viewer).await,
            Err(error) => Some(TerminalEnding::Failed { error }),
        };
        if let Some(ending) = ending {
            _ = timeout(SILENCE_LIMIT, say_goodbye(socket, &ending)).await;
        }
    })
}

/// `None` if the viewer has gone.
async fn relay(socket: &mut WebSocket, mut viewer: Viewer) -> Option<TerminalEnding> {
    let (mut undrawn, mut heard_at) = (0, Instant::now());
    let mut pings = interval_at(heard_at + PING_INTERVAL, PING_INTERVAL);
    loop {
        tokio::select! {
            output = viewer.output.recv(), if undrawn < MAX_UNDRAWN_BYTES => {
                let Some(output) = output else { return Some(TerminalEnding::Ended) };
                undrawn += output.len();
                send(socket, Message::Binary(output)).await?;
            }
            received = socket.recv() => {
                heard_at = Instant::now();
                let input = match received? {
                    Ok(Message::Binary(keys)) => ViewerInput::Keys(keys),
                    Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                        Ok(ViewerMessage::Resize(size)) => ViewerInput::Resize(size),
                        Ok(ViewerMessage::Ack { bytes }) => {
                            undrawn = undrawn.saturating_sub(bytes);
                            continue;
                        }
                        Err(cause) => return Some(bad_frame(cause)),
                    },
                    Ok(_) => continue,
                    Err(cause) => return Some(bad_frame(cause)),
                };
                if timeout(SILENCE_LIMIT, viewer.input.send(input)).await.ok()?.is_err() {
                    return Some(TerminalEnding::Ended);
                }
            }
            _ = pings.tick() => {
                if heard_at.elapsed() > SILENCE_LIMIT {
                    return None;
                }
                send(socket, Message::Ping(Bytes::new())).await?;
            }
        }
    }
}

fn bad_frame(cause: impl std::fmt::Display) -> TerminalEnding {
    let hint = "Keys go in binary frames of at most 64 KiB. A text frame is a ViewerMessage: see /api/openapi.json.";
    let error = Error::new(ErrorKind::Invalid, format!("A frame could not be read: {cause}"), hint);
    TerminalEnding::Failed { error }
}

async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    timeout(SILENCE_LIMIT, socket.send(message)).await.ok()?.ok()
}

/// Reads to the end, since closing over unread acks would reset the connection and lose the last frame.
async fn say_goodbye(mut socket: WebSocket, ending: &TerminalEnding) -> Result<(), axum::Error> {
    socket.send(Message::text(serde_json::to_string(ending).expect("it holds only plain data"))).await?;
    socket.send(Message::Close(None)).await?;
    while socket.recv().await.transpose()?.is_some() {}
    Ok(())
}
