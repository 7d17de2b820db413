//! A device's end of a connection, and certificates for it to trust.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use tungstenite::WebSocket;
use tungstenite::client::IntoClientRequest;

use crate::support::Response;

type Tls = StreamOwned<ClientConnection, TcpStream>;

/// Writes `NAME.crt` and `NAME.key`, for laptop.test.
pub fn certify(folder: &Path, name: &str) {
    certify_for(folder, name, "DNS:laptop.test");
}

pub fn certify_for(folder: &Path, name: &str, host: &str) {
    std::fs::create_dir_all(folder).unwrap();
    let request = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -out {name}.crt -keyout {name}.key \
         -addext subjectAltName={host} -addext basicConstraints=CA:FALSE"
    );
    let output = Command::new("openssl").args(request.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

pub struct Phone {
    address: String,
    host: String,
    config: Arc<ClientConfig>,
    pub cookie: String,
}

impl Phone {
    pub fn trusting(certificate: &Path, ip: &str, port: &str) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(certificate).unwrap()).unwrap();
        let builder = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let config = builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        let (address, host) = (format!("{ip}:{port}"), format!("laptop.test:{port}"));
        Self { address, host, config: Arc::new(config.with_no_client_auth()), cookie: "none=".to_owned() }
    }

    fn connect(&self) -> Tls {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        StreamOwned::new(ClientConnection::new(self.config.clone(), "laptop.test".try_into().unwrap()).unwrap(), socket)
    }

    #[track_caller]
    pub fn send(&self, request_line: &str, headers: &[&str], body: Value) -> Response {
        let cookie = format!("Cookie: {}", self.cookie);
        let headers = [headers, &[&cookie, "Content-Type: application/json"]].concat();
        Response::to(self.connect(), &self.host, request_line, &headers, &body.to_string())
    }

    #[track_caller]
    pub fn status(&self, request_line: &str, headers: &[&str]) -> u16 {
        self.send(request_line, headers, json!({})).status
    }

    pub fn pair(&mut self, code: &Value, name: &str) -> Response {
        let response = self.send("POST /api/devices", &[], json!({"code": code, "name": name}));
        if let Some(cookie) = cookie_in(&response) {
            self.cookie = cookie;
        }
        response
    }

    /// After its first message.
    pub fn follow_board(&self) -> WebSocket<impl Read + Write + use<>> {
        let mut request = format!("wss://{}/api/live", self.host).into_client_request().unwrap();
        request.headers_mut().insert("cookie", self.cookie.parse().unwrap());
        request.headers_mut().insert("origin", format!("https://{}", self.host).parse().unwrap());
        let mut socket = tungstenite::client(request, self.connect()).unwrap().0;
        assert!(socket.read().unwrap().to_text().unwrap().contains("snapshot"));
        socket
    }
}

/// As a browser would send it back.
pub fn cookie_in(response: &Response) -> Option<String> {
    let cookie = response.head.lines().find_map(|line| line.strip_prefix("set-cookie: "))?;
    Some(cookie.split(';').next()?.replace("__host", "__Host"))
}
