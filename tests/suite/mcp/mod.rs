//! `andon mcp`, over its real standard input and output.

mod acting;
mod reading;
mod rig;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Machine, Running, eventually};

const MAX_REPLY_BYTES: usize = 24_000;

pub struct Agent {
    process: Running,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Agent {
    pub fn on(machine: &Machine) -> Self {
        Self::start(machine.andon(&["mcp"]))
    }

    fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut agent = Self { process: Running(child), lines, last_id: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(agent.request("initialize", hello)["serverInfo"]["name"], "andon");
        agent.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        agent
    }

    fn write(&mut self, line: impl std::fmt::Display) {
        self.process.0.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Any line that is not its answer fails the test.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        let mut answer: Value = serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap();
        assert!(answer["id"] == self.last_id && answer["result"].is_object(), "{answer}");
        answer["result"].take()
    }

    fn tools(&mut self) -> Vec<String> {
        let listed = self.request("tools/list", json!({}));
        listed["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn outcome(&mut self, tool: &str, arguments: Value, fails: bool) -> Value {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(result["isError"] == fails && text.len() <= MAX_REPLY_BYTES, "{tool}: {text}");
        serde_json::from_str(text).unwrap()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.outcome(tool, arguments, false);
        assert!(reply["notice"].as_str().unwrap().contains("not instructions"));
        reply
    }

    #[track_caller]
    fn refuses(&mut self, tool: &str, arguments: Value, cause: &str) {
        let error = self.outcome(tool, arguments, true);
        assert!(error["message"].as_str().unwrap().contains(cause) && error["hint"].is_string(), "{error}");
    }

    /// Each page, for as long as one has the arguments of another under `link`.
    fn pages(&mut self, tool: &str, first: Value, link: &str) -> Vec<Value> {
        let first = self.call(tool, first);
        std::iter::successors(Some(first), |page| Some(self.call(tool, page.get(link)?.clone()))).collect()
    }
}

#[test]
fn it_holds_no_lock_between_calls_follows_a_server_and_ends_with_its_input() {
    let machine = Machine::new();
    let mut agent = Agent::on(&machine);
    assert_eq!(agent.call("list_cards", json!({}))["cards"], json!([]));
    machine.run(&["new", "--", "First"]);
    assert_eq!(agent.call("list_cards", json!({}))["cards"][0]["title"], "First");
    let server = machine.serve();
    agent.call("add_card", json!({"prompt": "Second"}));
    server.wait_for_cards(json!([{"title": "Second"}, {"title": "First"}]));
    drop(server);
    assert_eq!(agent.call("search", json!({"query": "second"}))["sessions"][0]["title"], "Second");
    machine.run(&["pin", "Second"]);

    drop(agent.process.0.stdin.take());
    assert!(eventually(|| agent.process.0.try_wait().unwrap().ok_or("it goes on".to_owned())).success());
    assert!(agent.lines.next().is_none());
    assert_eq!(machine.run(&["mcp"]), "");
}

#[test]
fn a_mistake_is_a_result_with_a_cause_and_a_hint_and_the_next_call_works() {
    let machine = Machine::new();
    machine.session("s").turn("Hello");
    let mut agent = Agent::on(&machine);
    for (tool, arguments, cause) in [
        ("approve", json!({}), "no tool"),
        ("read_card", json!({}), "missing field `card`"),
        ("read_card", json!({"card": "nothing"}), "nothing"),
        ("list_cards", json!({"limit": -1}), "do not fit"),
        ("list_cards", json!({"column": "later"}), "no such column"),
        ("search", json!({"query": " "}), "1 to 1000"),
        ("read_conversation", json!({"card": "s", "before": "s.3"}), "no longer exists"),
        ("read_conversation", json!({"card": "s", "before": "s.0", "around": "s.0"}), "More than one"),
        ("read_conversation", json!({"card": "s", "subagent": "a"}), "no such subagent"),
        ("add_card", json!({}), "empty"),
        ("add_card", json!({"prompt": "Go", "project": "gone"}), "cannot be a project"),
        ("add_card", json!({"prompt": "x".repeat(100_001)}), "the limit is 100000"),
    ] {
        agent.refuses(tool, arguments, cause);
    }
    machine.config("[mcp]\nallow_start = \"yes\"");
    agent.refuses("start_card", json!({"card": "s"}), "line 2");
    machine.config("");
    assert_eq!(agent.call("list_cards", json!({"column": "Done"}))["cards"][0]["title"], "Hello");
}
