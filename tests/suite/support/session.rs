use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::machine::write;

/// Never the same twice, so that rows have an order.
fn tick() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let now = Timestamp::now().as_millisecond();
    LAST.fetch_max(now, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed)
}

pub fn ago(seconds: i64) -> String {
    Timestamp::from_millisecond(tick() - seconds * 1000).unwrap().to_string()
}

/// Writes one transcript, and the session file of whatever runs it.
#[derive(Clone)]
pub struct Session {
    pub id: String,
    pub path: PathBuf,
    claude: PathBuf,
    /// Put on every row.
    common: Value,
    age: i64,
}

impl Session {
    pub fn new(claude: &Path, id: &str, dir: &str) -> Self {
        let folder = dir.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let branch = dir.split_once("/.claude/worktrees/").map_or("main", |(_, name)| name.split('/').next().unwrap());
        Self {
            id: id.to_owned(),
            path: claude.join("projects").join(folder).join(format!("{id}.jsonl")),
            claude: claude.to_owned(),
            common: json!({"sessionId": id, "cwd": dir, "gitBranch": branch, "entrypoint": "cli"}),
            age: 0,
        }
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.common[field] = value.into();
        self
    }

    /// Its rows are dated this long ago.
    pub fn aged(self, seconds: i64) -> Self {
        Self { age: seconds, ..self }
    }

    pub fn subagent(&self, id: &str) -> Self {
        let path = self.path.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
        Self { path, ..self.clone() }.with("isSidechain", true)
    }

    /// A copy as `--fork-session` makes it: the same rows, under a record that is dated now.
    pub fn fork(&self, id: &str) -> Self {
        let fork = Self { id: id.to_owned(), path: self.path.with_file_name(format!("{id}.jsonl")), ..self.clone() };
        let header = json!({"type": "file-history-snapshot", "snapshot": {"timestamp": ago(self.age)}});
        let rows = fs::read_to_string(&self.path).unwrap().replace(&format!("\"{}\"", self.id), &format!("\"{id}\""));
        fork.bytes(format!("{header}\n{rows}"));
        fork.with("sessionId", id)
    }

    pub fn bytes(&self, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        File::options().create(true).append(true).open(&self.path).unwrap().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn record(&self, record: Value) -> &Self {
        self.bytes(format!("{record}\n"))
    }

    pub fn line(&self, fields: Value) -> String {
        let mut row = self.common.clone();
        (row["timestamp"], row["uuid"]) = (ago(self.age).into(), format!("row-{}", tick()).into());
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{row}\n")
    }

    pub fn row(&self, fields: Value) -> &Self {
        self.bytes(self.line(fields))
    }

    pub fn prompt(&self, text: &str) -> &Self {
        self.row(json!({"type": "user", "message": {"content": text}}))
    }

    pub fn message(&self, id: &str, block: Value, stop_reason: Value, output: u32) -> &Self {
        let usage = json!({"input_tokens": 1, "output_tokens": output});
        let message = json!({"id": id, "content": [block], "stop_reason": stop_reason, "usage": usage});
        self.row(json!({"type": "assistant", "message": message}))
    }

    /// Ends the turn. It costs 10 output tokens, as a call does.
    pub fn reply(&self, text: &str) -> &Self {
        self.message(&format!("msg_{}", tick()), json!({"type": "text", "text": text}), "end_turn".into(), 10)
    }

    pub fn turn(&self, prompt: &str) -> &Self {
        self.prompt(prompt).reply("Done.")
    }

    /// The call's id is the tool's name.
    pub fn call(&self, tool: &str, input: Value) -> &Self {
        let block = json!({"type": "tool_use", "id": tool, "name": tool, "input": input});
        self.message(&format!("msg_{}", tick()), block, "tool_use".into(), 10)
    }

    pub fn result(&self, tool: &str, content: &str, details: Value) -> &Self {
        let block = json!({"type": "tool_result", "tool_use_id": tool, "content": content});
        self.row(json!({"type": "user", "message": {"content": [block]}, "toolUseResult": details}))
    }

    pub fn api_error(&self, status: u16) -> &Self {
        let message = json!({"id": format!("e{}", tick()), "model": "<synthetic>", "content": [{"type": "text", "text": format!("API Error: {status}")}]});
        self.row(json!({"type": "assistant", "isApiErrorMessage": true, "apiErrorStatus": status, "message": message}))
    }

    pub fn pull_request(&self, repo: &str, number: u32) -> &Self {
        self.record(json!({"type": "pr-link", "prUrl": format!("https://github.com/{repo}/pull/{number}")}))
    }

    pub fn runs_in(&self, pid: u32, status: &str) -> &Self {
        self.session_file(pid, json!({"status": status, "statusUpdatedAt": tick()}))
    }

    pub fn session_file(&self, pid: u32, fields: Value) -> &Self {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok();
        let ticks = stat.as_ref().and_then(|stat| stat.rsplit_once(')')?.1.split_whitespace().nth(19));
        let path = self.claude.join(format!("sessions/{pid}.json"));
        let earlier: Option<Value> = fs::read(&path).ok().map(|json| serde_json::from_slice(&json).unwrap());
        let started_at = earlier.map_or(json!(tick() - 1500), |file| file["startedAt"].clone());
        let mut file = json!({"pid": pid, "procStart": ticks, "sessionId": self.id, "cwd": self.common["cwd"],
            "entrypoint": self.common["entrypoint"], "kind": "interactive", "startedAt": started_at, "updatedAt": tick()});
        file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        write(&path, &file.to_string());
        self
    }

    pub fn exits(&self, pid: u32) {
        fs::remove_file(self.claude.join(format!("sessions/{pid}.json"))).unwrap();
    }
}
