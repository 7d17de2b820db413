//! The board as a long-lived client sees it: kept current over the live socket, across restarts of the server.

use std::time::Duration;

use futures_util::StreamExt;
use indexmap::IndexMap;
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::ClientRequestBuilder;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::{Client, no_answer};
use crate::api::ServerFile;
use crate::api::wire::{BoardStatus, Card, LiveMessage};
use crate::board::CardId;
use crate::config::Places;
use crate::error::{Error, ErrorKind, Result};

const OPEN_LIMIT: Duration = Duration::from_secs(10);
/// The server gives a sign of life every 15 seconds.
const SILENCE_LIMIT: Duration = Duration::from_secs(25);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

type Socket = WebSocketStream<TcpStream>;

pub struct LiveBoard {
    /// A card that went to the archive stays here until the next snapshot.
    pub cards: IndexMap<CardId, Card>,
    pub status: BoardStatus,
    /// It was lost because it stopped answering, so it may still be running.
    pub fell_silent: bool,
    server: ServerFile,
    places: Places,
    socket: Option<Socket>,
    /// When to give the socket up, or to try for a new one.
    deadline: Instant,
}

impl LiveBoard {
    pub async fn open(places: &Places, server: ServerFile) -> Result<Self> {
        let opening = async {
            let mut socket = dial(&server).await?;
            match receive(&mut socket).await {
                Some(LiveMessage::Snapshot { cards, status }) => Ok((socket, cards, status)),
                _ => Err(no_answer("it sent no cards")),
            }
        };
        let (socket, cards, status) =
            timeout(OPEN_LIMIT, opening).await.map_err(|_| no_answer("it took too long"))??;
        let deadline = Instant::now() + SILENCE_LIMIT;
        Ok(Self {
            cards: by_id(cards).collect(),
            status,
            fell_silent: false,
            server,
            places: places.clone(),
            socket: Some(socket),
            deadline,
        })
    }

    /// While it is not, the cards are the last that were known.
    pub fn is_connected(&self) -> bool {
        self.socket.is_some()
    }

    /// Whether the cards are as they are now. A server that has just started shows what it had stored.
    pub fn is_current(&self) -> bool {
        self.is_connected() && !self.status.is_scanning()
    }

    /// Refused while it is lost, since its port may be a stranger's by now.
    pub fn server(&self) -> Result<&ServerFile> {
        let lost = || Error::new(ErrorKind::Unavailable, "The server does not answer", "`andon serve` starts it.");
        self.is_connected().then_some(&self.server).ok_or_else(lost)
    }

    /// Ask anew for each request, since a new server may have another port.
    pub fn client(&self) -> Result<Client> {
        Client::remote(self.server()?.clone())
    }

    /// Returns when the cards, the status or the connection may have changed. It can be cancelled with no loss.
    pub async fn changed(&mut self) {
        let Some(socket) = &mut self.socket else { return self.reopen().await };
        let received = timeout_at(self.deadline, receive(socket)).await;
        self.fell_silent = received.is_err();
        let Ok(Some(message)) = received else {
            (self.socket, self.deadline) = (None, Instant::now());
            return;
        };
        self.deadline = Instant::now() + SILENCE_LIMIT;
        match message {
            LiveMessage::Snapshot { cards, status } => (self.cards, self.status) = (by_id(cards).collect(), status),
            LiveMessage::Change { cards, removed } => {
                self.cards.extend(by_id(cards));
                removed.iter().for_each(|id| _ = self.cards.swap_remove(id));
            }
            LiveMessage::Status { status } => self.status = status,
            LiveMessage::Notice { .. } | LiveMessage::Part { .. } => {}
        }
    }

    async fn reopen(&mut self) {
        loop {
            sleep_until(self.deadline).await;
            self.deadline = Instant::now() + RETRY_PAUSE;
            if let Some(server) = ServerFile::of_running(&self.places)
                && let Ok(board) = Self::open(&self.places, server).await
            {
                return *self = board;
            }
        }
    }
}

fn by_id(cards: Vec<Card>) -> impl Iterator<Item = (CardId, Card)> {
    cards.into_iter().map(|card| (card.id.clone(), card))
}

async fn dial(server: &ServerFile) -> Result<Socket> {
    let address = server.url.trim_start_matches("http://");
    let request = ClientRequestBuilder::new(format!("ws://{address}/api/live").parse().map_err(no_answer)?)
        .with_header("Authorization", format!("Bearer {}", server.token));
    let stream = TcpStream::connect(address).await.map_err(no_answer)?;
    // A snapshot is one frame, however many cards there are.
    let config = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
    Ok(tokio_tungstenite::client_async_with_config(request, stream, Some(config)).await.map_err(no_answer)?.0)
}

/// Passes over the kinds of message that a later release has added.
async fn receive(socket: &mut Socket) -> Option<LiveMessage> {
    loop {
        if let Message::Text(text) = socket.next().await?.ok()?
            && let Ok(message) = serde_json::from_str(&text)
        {
            return Some(message);
        }
    }
}
