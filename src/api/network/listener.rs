//! Accepts connections on all of the server's sockets. One port serves both TLS and plain HTTP.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::connect_info::Connected;
use axum::serve::{self, IncomingStream};
use futures_util::future::select_all;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpListener;
use tokio::task::{JoinSet, spawn_blocking};

use super::connection::{Connection, Stream, WeakConnection};
use super::tls::Tls;

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// Connections that have shown no token. Past this the oldest is cut, so they never use up the open files.
const MAX_STRANGERS: usize = 128;
/// The first byte of a TLS connection.
const HANDSHAKE_RECORD: u8 = 0x16;

pub trait Duplex: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Duplex for T {}

type Accepted = (Box<dyn Duplex>, Connection);

pub struct Listener {
    sockets: Vec<TcpListener>,
    local: Option<SocketAddr>,
    tls: Option<Arc<Tls>>,
    handshakes: JoinSet<Option<Accepted>>,
    strangers: VecDeque<WeakConnection>,
    counts_loopback: bool,
}

impl Listener {
    pub(super) fn new(sockets: Vec<TcpListener>, local: Option<SocketAddr>, tls: Option<Tls>) -> Self {
        Self {
            sockets,
            local,
            tls: tls.map(Arc::new),
            handshakes: JoinSet::new(),
            strangers: VecDeque::new(),
            counts_loopback: false,
        }
    }

    /// Other users share loopback. A hub cannot do this, since behind a proxy all its machines dial from there at once.
    pub fn counting_loopback(self) -> Self {
        Self { counts_loopback: true, ..self }
    }

    fn make_room_for(&mut self, stranger: &Connection) {
        self.strangers.retain(WeakConnection::is_a_strangers);
        self.strangers.push_back(stranger.downgrade());
        if self.strangers.len() > MAX_STRANGERS {
            self.strangers.pop_front().inspect(WeakConnection::cut);
        }
    }
}

impl serve::Listener for Listener {
    type Io = Box<dyn Duplex>;
    type Addr = Connection;

    async fn accept(&mut self) -> Accepted {
        loop {
            let arrivals = self.sockets.iter_mut().map(|socket| Box::pin(serve::Listener::accept(socket)));
            let socket = tokio::select! {
                ((socket, _), ..) = select_all(arrivals) => socket,
                Some(ended) = self.handshakes.join_next() => match ended {
                    Ok(Some(accepted)) => return accepted,
                    _ => continue,
                },
            };
            let Ok((stream, connection)) = Connection::new(socket, self.local) else { continue };
            if connection.is_outer || self.counts_loopback {
                self.make_room_for(&connection);
            }
            let Some(tls) = self.tls.clone() else { return (Box::new(stream), connection) };
            let handshake = tokio::time::timeout(HANDSHAKE_LIMIT, shake_hands(stream, connection, tls));
            self.handshakes.spawn(async { handshake.await.ok()? });
        }
    }

    fn local_addr(&self) -> io::Result<Connection> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

async fn shake_hands(stream: Stream, mut connection: Connection, tls: Arc<Tls>) -> Option<Accepted> {
    let mut stream = BufReader::with_capacity(1, stream);
    if stream.fill_buf().await.ok()? != [HANDSHAKE_RECORD] {
        return Some((Box::new(stream), connection));
    }
    let acceptor = spawn_blocking(move || tls.acceptor()).await.ok()?;
    connection.is_encrypted = true;
    Some((Box::new(acceptor.accept(stream).await.ok()?), connection))
}

impl Connected<IncomingStream<'_, Listener>> for Connection {
    fn connect_info(stream: IncomingStream<'_, Listener>) -> Self {
        stream.remote_addr().clone()
    }
}
