//! An invented session's ask, which a person answers like any other.

use std::io::{self, BufRead, BufReader};
use std::os::unix::net::UnixStream;

use serde_json::Value;

use super::Hook;
use crate::board::Time;
use crate::board::ask::{AskContent, GateHold};
use crate::claude::hooks::ask::{self, Petition};
use crate::claude::hooks::{Event, Origin};

pub struct Asking(UnixStream);

impl Asking {
    pub fn begin(hook: &Hook, mut request: Value, gate: Option<GateHold>, pid: u32, at: Time) -> io::Result<Self> {
        request["hook_event_name"] = "PermissionRequest".into();
        let payload = request.to_string();
        let event = Event::from_payload(&payload, at, Origin { pid, scripted: false });
        let petition = event.and_then(|event| Petition::new(&payload, &event, || gate));
        let mut petition = petition.ok_or(io::ErrorKind::InvalidData)?;
        // There is no file to compare with.
        let texts = ["file_path", "old_string", "new_string"].map(|name| request["tool_input"][name].as_str());
        if let [Some(path), Some(old), Some(new)] = texts {
            petition.ask.content =
                AskContent::Edit { path: path.into(), diff: ask::diff(old, new), is_new_file: false };
        }
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        hook(petition, theirs);
        Ok(Self(ours))
    }

    /// `None` until the hook has ended.
    pub fn is_allowed(&self) -> Option<bool> {
        let mut line = String::new();
        BufReader::new(&self.0).read_line(&mut line).ok()?;
        let printed: Value = serde_json::from_str(&line).unwrap_or_default();
        Some(printed["hookSpecificOutput"]["decision"]["behavior"] == "allow")
    }
}
