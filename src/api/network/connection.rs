//! One connection: how it came in, and the means to cut it, whatever it carries by then.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use futures_util::task::AtomicWaker;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

#[derive(Debug, Clone)]
pub struct Connection {
    pub peer: SocketAddr,
    pub own: SocketAddr,
    /// It did not come from this machine to the port on 127.0.0.1.
    pub is_outer: bool,
    pub is_encrypted: bool,
    state: Arc<State>,
}

#[derive(Debug, Default)]
struct State {
    is_cut: AtomicBool,
    has_signed_in: AtomicBool,
    waker: AtomicWaker,
}

/// It keeps nothing open.
pub struct WeakConnection(Weak<State>);

pub(super) struct Stream {
    socket: TcpStream,
    state: Arc<State>,
}

impl Connection {
    /// Without `local`, the server has no public address and so no outer connections.
    pub(super) fn new(socket: TcpStream, local: Option<SocketAddr>) -> io::Result<(Stream, Self)> {
        // A socket on `::` shows IPv4 addresses in the form of IPv6.
        let canonical = |address: SocketAddr| SocketAddr::new(address.ip().to_canonical(), address.port());
        let (peer, own) = (canonical(socket.peer_addr()?), canonical(socket.local_addr()?));
        let is_outer = local.is_some_and(|local| own != local || !peer.ip().is_loopback());
        // Nagle's algorithm would hold a small push back for up to 40 ms.
        socket.set_nodelay(true)?;
        // A phone leaves the network without a word.
        rustix::net::sockopt::set_socket_keepalive(&socket, is_outer)?;
        let state = Arc::<State>::default();
        Ok((Stream { socket, state: state.clone() }, Self { peer, own, is_outer, is_encrypted: false, state }))
    }

    pub fn note_sign_in(&self) {
        self.state.has_signed_in.store(true, Ordering::Relaxed);
    }

    pub fn downgrade(&self) -> WeakConnection {
        WeakConnection(Arc::downgrade(&self.state))
    }
}

impl WeakConnection {
    pub fn is_open(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub(super) fn is_a_strangers(&self) -> bool {
        self.0.upgrade().is_some_and(|state| !state.has_signed_in.load(Ordering::Relaxed))
    }

    pub fn cut(&self) {
        if let Some(state) = self.0.upgrade() {
            state.is_cut.store(true, Ordering::SeqCst);
            state.waker.wake();
        }
    }
}

impl Stream {
    fn unless_cut(&mut self, context: &Context) -> io::Result<Pin<&mut TcpStream>> {
        self.state.waker.register(context.waker());
        if self.state.is_cut.load(Ordering::SeqCst) {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        Ok(Pin::new(&mut self.socket))
    }
}

impl AsyncRead for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.unless_cut(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.unless_cut(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.unless_cut(context)?.poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
