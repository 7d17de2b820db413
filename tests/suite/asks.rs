//! Asks and their answers: with the real hook under a stand-in for Claude Code, and then in the rig.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::support::rig::{self, ANDON, andon, andon_fails, in_the_rig, submit};
use crate::support::{Machine, Running, Server, Session, check, eventually, find_program, lacks};

/// A process that runs hooks for one session.
pub struct Claude {
    process: Running,
    session: Session,
    folder: PathBuf,
    fired: usize,
}

/// The file that gets what a hook printed, once it has ended.
pub struct Hook(PathBuf);

impl Claude {
    pub fn start(machine: &Machine) -> Self {
        let mut shell = machine.program(find_program("bash").unwrap());
        let process = Running(shell.arg0("claude").process_group(0).stdin(Stdio::piped()).spawn().unwrap());
        let session = machine.session("one");
        session.prompt("Fix login").runs_in(process.0.id(), "busy");
        let mut claude = Self { process, session, folder: machine.root.clone(), fired: 0 };
        claude.fire("UserPromptSubmit", json!({"prompt": "Fix login"})).printed();
        claude
    }

    pub fn fire(&mut self, event: &str, mut fields: Value) -> Hook {
        (fields["session_id"], fields["hook_event_name"]) = ("one".into(), event.into());
        self.fired += 1;
        fs::write(self.folder.join(format!("{}.in", self.fired)), fields.to_string()).unwrap();
        let (n, andon, mv) = (self.fired, env!("CARGO_BIN_EXE_andon"), find_program("mv").unwrap());
        let line = format!("exec 3> >(IFS= read -r out; echo \"$out\" > {n}.tmp; {mv:?} {n}.tmp {n}.out)");
        writeln!(self.process.0.stdin.as_ref().unwrap(), "{line}; {andon:?} hook < {n}.in >&3 & exec 3>&-").unwrap();
        Hook(self.folder.join(format!("{n}.out")))
    }

    pub fn ask(&mut self, call: Value) -> Hook {
        self.fire("PreToolUse", call.clone()).printed();
        self.fire("PermissionRequest", call)
    }

    fn says(&self, status: &str) {
        self.session.runs_in(self.process.0.id(), status);
    }
}

impl Drop for Claude {
    fn drop(&mut self) {
        _ = kill_process_group(Pid::from_child(&self.process.0), Signal::KILL);
    }
}

impl Hook {
    /// Its decision, or null.
    pub fn printed(&self) -> Value {
        let text = eventually(|| fs::read_to_string(&self.0).map_err(|_| "the hook still waits".to_owned()));
        serde_json::from_str::<Value>(&text).unwrap_or_default()["hookSpecificOutput"]["decision"].clone()
    }
}

pub fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

fn id(ask: &Value) -> String {
    ask["id"].as_str().unwrap().to_owned()
}

#[track_caller]
fn only_ask(server: &Server, expected: Value) -> String {
    id(&server.wait_for("/api/asks", json!([expected]))[0])
}

/// For when no server runs.
#[track_caller]
fn listed(list: impl Fn() -> Value, expected: Value) -> Value {
    eventually(|| {
        let asks = list();
        if crate::support::includes(&asks, &expected) { Ok(asks) } else { Err(format!("{asks:#}")) }
    })
}

fn answer(server: &Server, ask: &str, answer: Value, key: Option<&str>) -> (u16, String) {
    let response = server.post(&format!("/api/asks/{ask}/answer"), answer, key);
    (response.status, response.body)
}

#[test]
fn with_no_server_an_ask_is_shown_whole_and_only_a_fitting_answer_to_its_id_counts() {
    if lacks(&["bash"]) {
        return;
    }
    let mut machine = Machine::new();
    machine.home = machine.root.join("too long for a socket ".repeat(8));
    let mut claude = Claude::start(&machine);
    let command = format!("echo {}CANARY\r\u{1b}[2K\u{202e}\nask_000000 fake", "long ".repeat(100));
    let hook = claude.ask(bash(&command));
    let asks = || machine.json(&["asks"]);
    let ask = &listed(asks, json!([{"kind": "permission", "content": {"command": command}, "always": []}]))[0];
    let card = machine.card("one");
    check(&card, json!({"id": ask["card_id"], "reason": "permission", "asks": [ask]}));
    for shown in [machine.run(&["asks"]), machine.run(&["show", "one"])] {
        assert!(shown.contains("CANARY\\r\\u{1b}[2K\\u{202e}\n│ ask_000000 fake\n"), "{shown}");
    }
    let folder = machine.home.join("asks");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(!fs::read_to_string(machine.home.join("spool/events.jsonl")).unwrap().contains("CANARY"));

    let ask = id(ask);
    let completed = || machine.run(&["complete", "bash", "andon approve "]);
    eventually(|| Some(completed()).filter(|words| *words == format!("words\n{ask}\n")).ok_or_else(completed));
    for (arguments, words) in [
        (&["approve", "Fix login"][..], format!("give its id: {ask}")),
        (&["approve", &ask[..9]], "No ask or card".to_owned()),
        (&["approve", "ask_0123456789abcdef"], "There is no ask".to_owned()),
        (&["approve", &ask, "--always"], "no rule".to_owned()),
        (&["approve", &ask, "--accept-edits"], "Only a plan".to_owned()),
        (&["answer", &ask, "yes"], "not a question".to_owned()),
        (&["deny", &ask, "--message", &"x".repeat(70_000)], "64 KiB".to_owned()),
        (&["move", "one", "in_progress"], String::new()),
    ] {
        let said = machine.fail(arguments);
        assert!(said.contains(&words), "{said}");
    }
    check(&machine.json(&["deny", &ask[..10], "--message", "Use make."]), json!({"column": "in_progress", "asks": []}));
    let denial = hook.printed();
    assert!(denial["message"].as_str().unwrap().ends_with("refused this in andon, and said: Use make."));
    assert_eq!((&denial["behavior"], denial.get("interrupt")), (&json!("deny"), None));
    assert!(machine.fail(&["approve", &ask]).contains("it was denied by"));

    let question =
        |text: &str, several: bool| json!({"question": text, "multiSelect": several, "options": [{"label": "A"}]});
    let questions = json!([question("Which?", true), question("Why?", false)]);
    let hook = claude.ask(json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}}));
    let second = id(&listed(asks, json!([{"kind": "question", "detail": "Which?"}]))[0]);
    assert!(machine.fail(&["approve", &second]).contains("needs an answer"));
    assert!(machine.fail(&["answer", &second, "A"]).contains("one for each question"));
    assert!(machine.fail(&["answer", &second, "A", " "]).contains("question 2 is empty"));
    machine.run(&["answer", &second, "A", "No reason"]);
    let input = json!({"questions": questions, "answers": {"Which?": "A", "Why?": "No reason"}});
    assert_eq!(hook.printed(), json!({"behavior": "allow", "updatedInput": input}));

    // The terminal says Yes, and the tool ends.
    let hook = claude.ask(bash("make"));
    listed(asks, json!([{"detail": "Bash: make"}]));
    claude.fire("PostToolUse", bash("make"));
    assert_eq!(hook.printed(), Value::Null);

    let mut in_background = bash("make");
    in_background["agent_id"] = "agent".into();
    assert_eq!(claude.ask(in_background).printed(), Value::Null);

    let event = |kind: &str, summary: &str| json!({"kind": kind, "summary": summary, "card_id": card["id"]});
    let person = &machine.json(&["audit", "--text", "Use make."])[0]["actor"];
    let trail = json!([
        event("answer", "Left to the terminal: Bash: make"),
        event("ask", "Bash: make"),
        {"summary": "Answered in the terminal: Bash: make", "actor": person, "origin": "terminal"},
        event("ask", "Bash: make"),
        event("answer", "Answered: Which?"),
        event("ask", "Which?"),
        {"kind": "answer", "origin": "command line", "input": {"ask": ask, "answer": {"message": "Use make."}}},
        {"kind": "ask", "input": {"input": {"command": command}}},
    ]);
    listed(|| machine.json(&["audit"]), trail);
    assert_eq!(folder.read_dir().unwrap().count(), 1);
}

#[test]
fn the_first_answer_wins_and_none_lands_on_another_ask() {
    if lacks(&["bash"]) {
        return;
    }
    let machine = Machine::new();
    let mut claude = Claude::start(&machine);
    let (mut server, allow) = (machine.serve(), json!({"type": "allow"}));
    let hook = claude.ask(bash("make"));
    claude.says("waiting");
    let first = only_ask(&server, json!({"detail": "Bash: make", "expires_at": null}));

    claude.fire("UserPromptSubmit", json!({"prompt": "Queued behind the dialog"})).printed();
    check(&machine.card("one"), json!({"reason": "permission"}));

    // The ask outlasts the server, and the spool too.
    server.process.kill();
    fs::remove_dir_all(machine.home.join("spool")).unwrap();
    let server = machine.serve();
    only_ask(&server, json!({"id": first}));

    let replies = std::thread::scope(|scope| {
        let racers = ["allow", "deny", "allow", "deny"].into_iter().enumerate().map(|(number, kind)| {
            let (server, first) = (&server, &first);
            scope.spawn(move || (number, kind, answer(server, first, json!({"type": kind}), Some(&number.to_string()))))
        });
        Vec::from_iter(Vec::from_iter(racers).into_iter().map(|racer| racer.join().unwrap()))
    });
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|(_, _, (status, _))| *status == 200);
    let [(number, kind, (_, card))] = &won[..] else { panic!("{won:?}") };
    assert_eq!(hook.printed()["behavior"], *kind);
    // Its session file still says that it waits.
    check(&serde_json::from_str(card).unwrap(), json!({"column": "in_progress", "asks": []}));
    let told = if *kind == "allow" { "it was allowed by" } else { "it was denied by" };
    assert!(lost.iter().all(|(_, _, (status, body))| *status == 409 && body.contains(told)), "{lost:?}");
    assert_eq!(answer(&server, &first, json!({"type": kind}), Some(&number.to_string())).0, 200);
    let timeline = server.get("/api/cards/one/timeline");
    let by_people: Vec<_> = timeline.as_array().unwrap().iter().filter(|entry| entry["actor"].is_string()).collect();
    assert!(by_people.len() == 1 && by_people[0]["text"].as_str().unwrap().contains(&told[3..]), "{timeline:#}");

    claude.fire("PostToolBatch", json!({})).printed();
    let hook = claude.ask(bash("make"));
    let second = only_ask(&server, json!({"detail": "Bash: make"}));
    assert_eq!(answer(&server, &first, allow.clone(), None).0, 409);
    only_ask(&server, json!({"id": second}));
    // Yes in the terminal, for a tool that goes on and on.
    claude.says("busy");
    server.wait_for_card("one", json!({"column": "in_progress", "asks": []}));
    assert_eq!(hook.printed(), Value::Null);
    let (status, body) = answer(&server, &second, json!({"type": "deny"}), None);
    assert!(status == 409 && body.contains("answered in the terminal"), "{body}");

    let [a, b] = ["a", "b"].map(|agent| {
        let mut call = bash("make");
        (call["agent_id"], call["agent_type"]) = (agent.into(), agent.into());
        claude.ask(call)
    });
    let both = server.wait_for("/api/asks", json!([{"agent": "a"}, {"agent": "b"}]));
    let time = |name: &str| both[0][name].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time("expires_at").duration_since(time("asked_at")).as_secs(), 60);
    // Their dialogs are hidden, so the person can go on typing.
    claude.fire("UserPromptSubmit", json!({"prompt": "Go on"})).printed();
    assert_eq!(answer(&server, &id(&both[1]), allow, None).0, 200);
    assert_eq!(b.printed(), json!({"behavior": "allow"}));
    server.wait_for_card("one", json!({"reason": "permission", "asks": [{"agent": "a"}]}));
    drop(server);
    assert_eq!(a.printed(), Value::Null);
    let unavailable = machine.card("one")["unavailable"].to_string();
    assert!(unavailable.contains("No hook waits for this dialog"), "{unavailable}");
}

#[test]
fn a_denial_that_the_terminal_beat_is_taken_back() {
    if lacks(&["bash"]) {
        return;
    }
    let machine = Machine::new();
    let (mut claude, server) = (Claude::start(&machine), machine.serve());
    let call = |id: &str| json!({"tool_name": format!("mcp__db__{id}"), "tool_input": {}, "tool_use_id": id});
    let mut deny_before = |name: &str, next: &str| {
        let hook = claude.ask(call(name));
        let ask = only_ask(&server, json!({"tool": call(name)["tool_name"]}));
        std::thread::scope(|scope| {
            let reply = scope.spawn(|| answer(&server, &ask, json!({"type": "deny"}), None));
            assert_eq!(hook.printed()["behavior"], "deny");
            claude.fire(next, call(name)).printed();
            reply.join().unwrap()
        })
    };
    let (status, body) = deny_before("quick", "PostToolUse");
    assert!(status == 409 && body.contains("so the call ran"), "{body}");
    assert_eq!(deny_before("held", "PostToolBatch").0, 200);
    assert_eq!(deny_before("slow", "PreToolUse").0, 200);
    claude.fire("PostToolUse", call("slow")).printed();
    let corrections = server.get("/api/audit?text=so+the+call+ran");
    check(&corrections["events"], json!([{"input": {"tool": "mcp__db__slow"}}, {"input": {"tool": "mcp__db__quick"}}]));

    claude.fire("PostToolBatch", json!({})).printed();
    let _hooks = ["first", "second"].map(|name| claude.ask(call(name)));
    let both = server.wait_for("/api/asks", json!([{}, {}]));
    assert!(machine.run(&["asks"]).contains("an answer from here does nothing"));
    let said = machine.andon(&["approve", &id(&both[0])]).output().unwrap();
    assert!(said.status.success() && String::from_utf8_lossy(&said.stderr).contains("If you gave one"), "{said:?}");
}

#[test]
fn the_demo_has_each_kind_of_ask_and_goes_on_when_one_is_answered() {
    let machine = Machine::new();
    let _demo = Running(machine.andon(&["demo", "--no-open"]).stdout(Stdio::null()).spawn().unwrap());
    let folders = || fs::read_dir(&machine.root).unwrap().map(|entry| entry.unwrap().path().join("andon"));
    let home = eventually(|| folders().find(|home| home.join("server.json").exists()).ok_or(String::new()));
    let run = |arguments: &[&str]| {
        let output = machine.andon(arguments).arg("--json").env("ANDON_HOME", &home).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let [plan, command, edit, gate, question] =
        ["plan", "command", "edit", "command", "questions"].map(|form| json!({"content": {"type": form}}));
    let asks = listed(|| run(&["asks"]), json!([plan, command, edit, gate, question]));
    check(&asks[3], json!({"kind": "gate", "gate": {"name": "migrations"}}));
    check(&run(&["deny", &id(&asks[1])]), json!({"asks": []}));
    let refused = json!({"reason": "your_turn", "detail": "Understood. I have left it as it is."});
    listed(|| run(&["show", asks[1]["card_id"].as_str().unwrap()]), refused);
}

/// Until the model has been told this.
#[track_caller]
fn wait_for_result(words: &str) {
    eventually(|| {
        let log = fs::read_to_string("/home/dev/api-requests.jsonl").unwrap();
        log.contains(words).then_some(()).ok_or_else(|| format!("no request holds {words:?}"))
    });
}

#[track_caller]
fn wait_until_no_hook_runs() {
    eventually(|| {
        let lines =
            fs::read_dir("/proc").unwrap().filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
        let hooks = lines.filter(|line| *line == format!("{ANDON}\0hook\0").as_bytes()).count();
        (hooks == 0).then_some(()).ok_or_else(|| format!("{hooks} still run"))
    });
}

#[test]
fn claude_code_takes_each_kind_of_answer_and_its_terminal_can_come_first() {
    in_the_rig(|rig| {
        let ask = |expected: Value| only_ask(&rig.server, expected);
        andon(&["hooks", "install"]);
        rig.open("a", &["--permission-mode", "plan"]);
        let slow = "touch slow; /mnt/rig/hold go";
        let script = format!(
            "[[plan]] [[plan]] [[bash touch a]] [[bash touch a]] [[write b.txt text]] [[ask Which?|A|B]] [[bash {slow}]]"
        );
        submit("a", &format!("{script} [[bash touch escaped]]"));
        let plan = ask(json!({"kind": "plan"}));
        andon(&["deny", &plan, "--message", "Add tests."]);
        wait_for_result("The user dev refused this in andon, and said: Add tests.");
        assert_eq!(andon(&["audit", "--text", "so the call ran"]), json!([]));
        andon(&["approve", &ask(json!({"kind": "plan"}))]);
        andon(&["approve", &ask(json!({"always": ["Bash(touch a)"]})), "--always"]);
        // Neither the plan nor the rule changed the mode, so an edit still asks.
        andon(&["approve", &ask(json!({"content": {"type": "edit", "is_new_file": true}}))]);
        let question = ask(json!({"content": {"questions": [{"options": [{"label": "A"}, {"label": "B"}]}]}}));
        andon(&["answer", &question, "Neither,", "really"]);
        wait_for_result(r#"\"Which?\"=\"Neither, really\""#);
        assert!(fs::exists("a").unwrap() && fs::exists("b.txt").unwrap());
        let settings = fs::read(".claude/settings.local.json").unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&settings).unwrap(),
            json!({"permissions": {"allow": ["Bash(touch a)"]}})
        );

        let late = ask(json!({"content": {"command": slow}}));
        rig::answer("a", "Do you want to proceed?", "Enter");
        eventually(|| fs::metadata("slow").map_err(|cause| cause.to_string()));
        assert!(andon_fails(&["deny", &late]).contains("answered in the terminal"));
        rig.only_card(json!({"column": "in_progress", "asks": []}));
        wait_until_no_hook_runs();
        fs::write("/home/dev/go", "").unwrap();

        let late = ask(json!({"detail": "Bash: touch escaped"}));
        rig::answer("a", "Do you want to proceed?", "Escape");
        rig.only_card(json!({"reason": "interrupted", "asks": []}));
        wait_until_no_hook_runs();
        assert!(andon_fails(&["approve", &late]).contains("in the terminal") && !fs::exists("escaped").unwrap());

        let agent = json!({"description": "d", "prompt": "[[bash touch sub]]", "run_in_background": true});
        let agent = agent.to_string().replace("]]", "]\\u005d");
        submit("a", &format!("[[tool Agent {agent}]] [[say Asked.]]"));
        let asks = rig.server.wait_for("/api/asks", json!([{"agent": "general-purpose"}]));
        andon(&["approve", &id(&asks[0])]);
        eventually(|| fs::metadata("sub").map_err(|cause| cause.to_string()));
        rig.only_card(json!({"reason": "your_turn", "subagents_running": 0}));

        submit("a", "[[bash touch orphan]]");
        ask(json!({"detail": "Bash: touch orphan"}));
        let card = rig.only_card(json!({}));
        rig.kill_server();
        rig.kill(&rig.session_file(&card)["pid"]);
        wait_until_no_hook_runs();
        assert!(!fs::exists("orphan").unwrap());
    });
}

#[test]
fn with_no_server_a_job_is_answered_and_a_script_never_waits() {
    in_the_rig(|rig| {
        let ask = |expected: Value| id(&listed(|| andon(&["asks"]), json!([expected]))[0]);
        andon(&["hooks", "install"]);
        rig.kill_server();
        let script = "[[plan]] [[bash touch edited]] [[bash mkfifo made]] [[sleep 500]]";
        rig::run("claude", &["--bg", "--name", "job", "--permission-mode", "plan", script]);
        rig::run("claude", &["-p", "--permission-mode", "default", "[[bash touch scripted]]"]);
        assert!(!fs::exists("scripted").unwrap());

        andon(&["approve", &ask(json!({"kind": "plan"})), "--accept-edits"]);
        // `touch` counts as an edit.
        let card = andon(&["approve", &ask(json!({"detail": "Bash: mkfifo made"}))]);
        check(&card, json!({"title": "job", "column": "in_progress", "asks": []}));
        eventually(|| fs::metadata("made").map_err(|cause| cause.to_string()));
    });
}
