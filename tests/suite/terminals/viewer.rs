//! The page's end of a terminal's socket.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use crate::support::Server;

pub struct Viewer {
    socket: WebSocket<TcpStream>,
    output: Vec<u8>,
    pub acks: bool,
    pub received: usize,
}

impl Viewer {
    /// `terminal` is `CARD/terminals/ID`.
    pub fn connect(server: &Server, terminal: &str, headers: &[(&'static str, &str)]) -> Result<Self, String> {
        let address = format!("ws://{}/api/cards/{terminal}/socket?columns=100&rows=30", server.address);
        let mut request = address.into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(&server.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let (socket, _) = tungstenite::client(request, stream).map_err(|error| error.to_string())?;
        Ok(Self { socket, output: Vec::new(), acks: true, received: 0 })
    }

    pub fn open(server: &Server, terminal: &str) -> Self {
        Self::connect(server, terminal, &[("Authorization", &format!("Bearer {}", server.token))]).unwrap()
    }

    pub fn press(&mut self, keys: &str) {
        self.socket.send(Message::binary(keys.to_owned())).unwrap();
    }

    pub fn say(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    /// Takes one frame, and gives the ending if that is what it was.
    #[track_caller]
    pub fn read(&mut self) -> Option<Value> {
        let frame = self.socket.read();
        match frame.unwrap_or_else(|error| panic!("{error}, after {:?}", String::from_utf8_lossy(&self.output))) {
            Message::Text(ending) => return Some(serde_json::from_str(&ending).unwrap()),
            Message::Binary(output) => {
                self.received += output.len();
                self.output.drain(..self.output.len().saturating_sub(8192));
                self.output.extend_from_slice(&output);
                if self.acks {
                    self.say(json!({"type": "ack", "bytes": output.len()}));
                }
            }
            _ => {}
        }
        None
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) {
        while memchr::memmem::find(&self.output, text.as_bytes()).is_none() {
            assert_eq!(self.read(), None, "before {text:?}, in {:?}", String::from_utf8_lossy(&self.output));
        }
    }

    #[track_caller]
    pub fn ending(&mut self) -> Value {
        loop {
            if let Some(ending) = self.read() {
                return ending;
            }
        }
    }
}
