use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tungstenite::client::IntoClientRequest;

use super::{Running, eventually, includes};

pub struct Server {
    pub address: String,
    pub token: String,
    pub process: Running,
    pub log: PathBuf,
}

pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

pub struct Socket(tungstenite::WebSocket<TcpStream>);

impl Server {
    /// Returns once it listens, which may be before its scan ends.
    pub fn listen(command: Command, home: &Path) -> Self {
        Self::announced_in(command, &home.join("server.json"))
    }

    pub fn announced_in(command: Command, file: &Path) -> Self {
        Self::logging_to(command, file, file.parent().unwrap().with_extension("log"))
    }

    pub fn logging_to(mut command: Command, file: &Path, log: PathBuf) -> Self {
        let mut process = Running(command.stdout(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap());
        let file: Value = eventually(|| {
            assert!(process.0.try_wait().unwrap().is_none(), "{}", std::fs::read_to_string(&log).unwrap());
            let file = std::fs::read(file).ok().and_then(|json| serde_json::from_slice(&json).ok());
            file.filter(|file: &Value| file["pid"] == process.0.id()).ok_or("no server.json".to_owned())
        });
        let address = file["url"].as_str().unwrap().strip_prefix("http://").unwrap().to_owned();
        Self { address, token: file["token"].as_str().unwrap().to_owned(), process, log }
    }

    pub fn start(command: Command, home: &Path) -> Self {
        let server = Self::listen(command, home);
        eventually(|| {
            let status = server.get("/api/status").to_string();
            if status.contains("\"scanning\"") { Err(status) } else { Ok(()) }
        });
        server
    }

    /// By hand, since a client library would not send a wrong Host.
    pub fn raw(&self, request_line: &str, headers: &[&str], body: &str) -> Response {
        Response::to(TcpStream::connect(&self.address).unwrap(), &self.address, request_line, headers, body)
    }

    pub fn bearer(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let response = self.raw(&format!("GET {path}"), &[&self.bearer()], "");
        assert_eq!(response.status, 200, "{path}: {}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    pub fn edit(&self, card: &str, edit: Value, key: Option<&str>) -> Response {
        self.post(&format!("/api/cards/{card}/edits"), edit, key)
    }

    pub fn post(&self, path: &str, body: Value, key: Option<&str>) -> Response {
        let (bearer, key) = (self.bearer(), key.map(|key| format!("Idempotency-Key: {key}")));
        let headers: Vec<&str> =
            [&bearer, "Content-Type: application/json"].into_iter().chain(key.as_deref()).collect();
        self.raw(&format!("POST {path}"), &headers, &body.to_string())
    }

    #[track_caller]
    pub fn wait_for(&self, path: &str, expected: Value) -> Value {
        eventually(|| {
            let body = self.raw(&format!("GET {path}"), &[&self.bearer()], "").body;
            let actual: Value = serde_json::from_str(&body).unwrap();
            if includes(&actual, &expected) {
                Ok(actual)
            } else {
                Err(format!("expected {expected}\nbut got {actual}"))
            }
        })
    }

    /// Waits until these are all the cards, the archive included.
    #[track_caller]
    pub fn wait_for_cards(&self, expected: Value) -> Value {
        self.wait_for("/api/cards?all=true", expected)
    }

    #[track_caller]
    pub fn wait_for_card(&self, name: &str, expected: Value) -> Value {
        self.wait_for(&format!("/api/cards/{name}"), expected)
    }

    /// Each column and reason that the card has been in.
    pub fn moves(&self, name: &str) -> Vec<String> {
        let timeline = self.get(&format!("/api/cards/{name}/timeline"));
        let moves = timeline.as_array().unwrap().iter().filter(|entry| entry["kind"] == "moved");
        moves.map(|entry| entry["reason"].as_str().or(entry["column"].as_str()).unwrap().to_owned()).collect()
    }

    pub fn socket(&self, headers: &[(&'static str, &str)]) -> Result<Socket, String> {
        let mut request = format!("ws://{}/api/live", self.address).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        tungstenite::client(request, stream).map(|(socket, _)| Socket(socket)).map_err(|error| error.to_string())
    }
}

impl Response {
    /// `host` is for when the headers name none.
    pub fn to(stream: impl Read + Write, host: &str, request_line: &str, headers: &[&str], body: &str) -> Self {
        Self::if_any(stream, host, request_line, headers, body).unwrap()
    }

    pub fn if_any(
        mut stream: impl Read + Write,
        host: &str,
        request_line: &str,
        headers: &[&str],
        body: &str,
    ) -> Option<Self> {
        let has_host = headers.iter().any(|header| header.starts_with("Host:"));
        let host = if has_host { String::new() } else { format!("Host: {host}\r\n") };
        let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
        let request = format!("{request_line} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        // A refusal may come, and the connection close, before all of a large request is sent.
        _ = stream.write_all(request.as_bytes());
        let mut answer = Vec::new();
        _ = stream.read_to_end(&mut answer);
        let answer = String::from_utf8_lossy(&answer);
        let (head, body) = answer.split_once("\r\n\r\n")?;
        Some(Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.to_owned() })
    }

    /// The body of a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

impl Socket {
    /// The next message of this type.
    pub fn next(&mut self, kind: &str) -> Value {
        let messages =
            std::iter::repeat_with(|| serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap());
        messages.take(20).find(|message: &Value| message["type"] == kind).unwrap()
    }
}
