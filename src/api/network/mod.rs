//! The sockets that the server listens on, and the address under which devices know it.

mod connection;
mod listener;
mod tls;

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use tokio::net::TcpListener;

pub use self::connection::{Connection, WeakConnection};
pub use self::listener::Listener;
use self::tls::Tls;
use crate::config::{Listen, PublicUrl, Reach};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_PORT: u16 = 2636;
const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

#[derive(Clone)]
pub struct Addresses {
    /// On 127.0.0.1, where plain HTTP is always served.
    pub port: u16,
    pub public: Option<PublicUrl>,
    pub has_tls: bool,
}

impl Addresses {
    pub fn local_url(&self) -> String {
        format!("http://{LOOPBACK}:{}", self.port)
    }
}

/// With no port it takes the default one or, if that is in use and no device counts on it, a free one.
pub async fn listen(port: Option<u16>, reach: Reach) -> Result<(Listener, Addresses)> {
    let tls = Tls::load(reach.tls_cert, reach.tls_key)?;
    let Listen { ip, port: outer_port } = reach.listen.unwrap_or(Listen { ip: LOOPBACK, port: None });
    let is_public = tls.is_some() || reach.public_url.is_some();
    if !is_public && ip != LOOPBACK && ip != Ipv6Addr::LOCALHOST {
        let message = format!("Listening on {ip} would send your sessions over the network unencrypted");
        let hint =
            "Set tls_cert and tls_key, or set public_url to the https address of a proxy such as Tailscale Serve.";
        return Err(Error::new(ErrorKind::Invalid, message, hint));
    }

    let wanted = port.unwrap_or(DEFAULT_PORT);
    let is_one_socket = (ip == LOOPBACK || ip.is_unspecified()) && outer_port.is_none_or(|outer| outer == wanted);
    let inner_ip = if is_one_socket { ip } else { LOOPBACK };
    let (inner, port) = match bind(inner_ip, wanted).await {
        Err(_) if port.is_none() && !is_public => bind(inner_ip, 0).await,
        bound => bound,
    }?;
    let (mut sockets, mut public_port) = (vec![inner], port);
    if !is_one_socket {
        let (outer, port) = bind(ip, outer_port.unwrap_or(port)).await?;
        sockets.push(outer);
        public_port = port;
    }

    let public = match (reach.public_url, &tls) {
        (None, Some(tls)) => Some(address_in_certificate(tls, ip, public_port)?),
        (Some(url), Some(tls)) if !tls.is_for(&url.host) => {
            tracing::warn!("The certificate in tls_cert is not for {}, so browsers will refuse it", url.host);
            Some(url)
        }
        (url, _) => url,
    };
    let addresses = Addresses { port, public, has_tls: tls.is_some() };
    let local = is_public.then_some(SocketAddr::new(LOOPBACK, port));
    Ok((Listener::new(sockets, local, tls), addresses))
}

async fn bind(ip: IpAddr, port: u16) -> Result<(TcpListener, u16)> {
    let bound = async {
        let listener = TcpListener::bind((ip, port)).await?;
        let port = listener.local_addr()?.port();
        io::Result::Ok((listener, port))
    };
    bound.await.map_err(|cause| {
        let hint = match cause.kind() {
            io::ErrorKind::AddrNotAvailable => "Set listen to an address that this machine has, or to 0.0.0.0.",
            _ => "Choose another with --port, or let --port 0 pick a free one.",
        };
        Error::new(ErrorKind::Unavailable, format!("Could not listen on port {port} of {ip}: {cause}"), hint)
    })
}

fn address_in_certificate(tls: &Tls, ip: IpAddr, port: u16) -> Result<PublicUrl> {
    let by_number = (!ip.is_unspecified()).then(|| if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() });
    let host = by_number.clone().filter(|host| tls.is_for(host)).or_else(|| tls.first_name()).or(by_number);
    host.and_then(|host| format!("https://{host}:{port}").parse().ok()).ok_or_else(|| {
        let hint =
            format!("Set public_url to the address that devices open, such as https://laptop.example.com:{port}.");
        Error::new(ErrorKind::Invalid, "Neither listen nor the certificate names this machine", hint)
    })
}
