//! How devices other than this machine reach the server.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use reqwest::Url;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reach {
    pub listen: Option<Listen>,
    pub public_url: Option<PublicUrl>,
    pub tls_cert: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
}

impl Reach {
    pub fn or(self, other: Self) -> Self {
        Self {
            listen: self.listen.or(other.listen),
            public_url: self.public_url.or(other.public_url),
            tls_cert: self.tls_cert.or(other.tls_cert),
            tls_key: self.tls_key.or(other.tls_key),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Listen {
    pub ip: IpAddr,
    /// Without one, it is the port on 127.0.0.1.
    pub port: Option<u16>,
}

impl FromStr for Listen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = text.trim().to_lowercase().replace("localhost", &Ipv4Addr::LOCALHOST.to_string());
        let with_port =
            address.parse().map(|address: SocketAddr| Self { ip: address.ip(), port: Some(address.port()) });
        let bare = || address.trim_matches(['[', ']']).parse().map(|ip| Self { ip, port: None });
        with_port.or_else(|_| bare()).map_err(|_| {
            format!("listen is {text:?}, and should be an IP address such as \"0.0.0.0\" or \"192.168.1.20:8443\"")
        })
    }
}

/// An https origin, spelled as a browser spells it.
#[derive(Debug, Clone, PartialEq)]
pub struct PublicUrl {
    pub origin: String,
    pub host: String,
    pub port: u16,
}

impl FromStr for PublicUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text.trim()).ok().filter(|url| url.scheme() == "https");
        let url = url.ok_or("public_url must be an https address, such as \"https://laptop.example.com\"")?;
        let origin = url.origin().ascii_serialization();
        if url.as_str().trim_end_matches('/') != origin {
            return Err(format!("public_url must have no path, query or user name: write {origin:?}"));
        }
        Ok(Self { origin, host: url.host_str().unwrap_or_default().to_owned(), port: url.port().unwrap_or(443) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_however_it_is_spelled() {
        let origin = |text: &str| text.parse().map(|url: PublicUrl| url.origin);
        assert_eq!(origin(" HTTPS://Laptop.Example.com:443/ ").unwrap(), "https://laptop.example.com");
        assert_eq!(origin("https://bücher.example:8443").unwrap(), "https://xn--bcher-kva.example:8443");
        for wrong in ["laptop.example.com", "http://a.example", "https://a.example/andon", "https://me:pw@a.example"] {
            assert!(origin(wrong).is_err_and(|cause| !cause.contains("pw")), "{wrong}");
        }
        let listen = |text: &str| text.parse().map(|listen: Listen| (listen.ip.to_string(), listen.port));
        assert_eq!(listen(" 0.0.0.0 "), Ok(("0.0.0.0".to_owned(), None)));
        assert_eq!(listen("[::]"), Ok(("::".to_owned(), None)));
        assert_eq!(listen("[::1]:8443"), Ok(("::1".to_owned(), Some(8443))));
        assert_eq!(listen("LocalHost:80"), Ok(("127.0.0.1".to_owned(), Some(80))));
        assert!(listen("laptop").is_err() && listen("0.0.0.0:70000").is_err());
    }
}
