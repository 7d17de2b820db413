use std::fs;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::settings::{Document, Entries, command, program_of};
use super::*;
use crate::board::observed::{Observation, Process, ProcessStatus};
use crate::board::{self, Action, Column, Reason, Settings, State, Time};

/// The card of each line's session, after that line: `.` none, `w` working, `t` at a tool, `P` asks permission,
/// `Q` a question, `L` a plan, `y` your turn, `i` interrupted, `e` an error, `r` rate limited, `d` done.
/// A second column is for 2.1.358, where it differs. With hooks alone, 2.1.142 cannot show Esc or No.
const STATES: &str = "
    api-error                           we
    background-shell                    wtwwywy
    bg-agent-view-notification          ...wy                     ...wy.
    bg-api-error                        .w.ew.ew.rwe              ..w.weew.wre
    bg-approved-by-hook                 .wtPwwQQwwy
    bg-killed                           .wiyd.wy.w.wy             .wiy.wy.w.wy
    bg-lifecycle                        .wQQwwtPwwy.d             .wQQQwwtPwwyd
    branch                              ..
    bypass-pretooluse-allow             wtwwy
    bypass-pretooluse-ask               wtPwwy
    bypass-pretooluse-deny              .wtwy
    clear                               ..wy
    compact                             ....                      .....
    exit                                .
    fork                                .wy
    idle-notification                   wyy
    interrupt-during-model              w                         wi
    interrupt-during-tool               wt                        wti
    named-session                       .wywywy
    parallel-tool-calls                 wtPwtPwwy
    permission-allowed-by-hook          wtPwwy                    wtPPwwy
    permission-always-allow             wtPwwywtwwy
    permission-approved-in-terminal     wtPwwy                    wtPPwwy
    permission-denied-by-hook           wtPwy
    permission-denied-by-hook-interrupt wtP                       wtPi
    permission-denied-in-terminal       wtP                       wtPi
    permission-escaped                  wtP                       wtPi
    permission-hook-timeout             .wtP                      .wtPP
    permission-terminal-answers-first   wtPwwy
    permission-terminal-denies-first    wtP                       wtPi
    plan-approved-by-hook               .wywtwwLLwtwwydywLLwwtwwy .wywtwwLLwtwwyiwLLwwtwwy
    pretooluse-timeout                  wtwwy
    print-mode                          .wtwyd                    .wtPwwyd
    question-answered-by-hook           wQQwwy
    question-answered-by-pretooluse     wQwwy
    question-answered-in-terminal       wQQwwy                    wQQQwwy
    queued-prompt                       wywy                      wwyy
    queued-prompt-mid-turn              wtwwy                     wwtwwy
    resume-then-kill                    .w
    settings-edited                     .wy
    simple-turn                         .wtwwtwwy
    stop-hook-follow-up                 wyy
    subagent                            wtttPtttwwy               wtwwwwtPwwywy
    task-list                           wtttttwwttwwy             wttwttwwttwwy
    terminal-closed                     .
    worktree                            .wtPwwyd
    worktree-create-without-path        .
";

struct Replay {
    tracker: Tracker,
    state: State,
    now: Time,
}

impl Replay {
    fn new() -> Self {
        let machines = [("local".to_owned(), false)].into();
        let settings = Settings { archive_after: Duration::from_hours(72), machines, ..Settings::default() };
        let now = Time::from_millis(1_800_000_000_000);
        Self {
            tracker: Tracker::default(),
            state: board::reduce(State::default(), Action::Configured(settings), now).0,
            now,
        }
    }

    fn observe(&mut self, mut seen: Observation) {
        seen.complete = true;
        self.tracker.report(&mut seen, |_, _| true);
        let action = Action::Observed { machine: "local".to_owned(), observation: Box::new(seen) };
        self.state = board::reduce(std::mem::take(&mut self.state), action, self.now).0;
        self.now = self.now + Duration::from_secs(1);
    }

    /// Returns the state of the payload's card.
    fn fire(&mut self, payload: &str, pid: u32) -> char {
        if let Some(event) = Event::from_payload(payload, self.now, Origin::new(pid, &[], "cli")) {
            let spooled = serde_json::to_string(&event).unwrap();
            self.tracker.take(serde_json::from_str(&spooled).unwrap(), |_| false);
        }
        self.observe(Observation::default());
        self.state_of(serde_json::from_str::<Value>(payload).unwrap()["session_id"].as_str().unwrap())
    }

    fn say(&mut self, pid: u32, event: &str, mut fields: Value) -> char {
        (fields["session_id"], fields["hook_event_name"]) = ("s".into(), event.into());
        self.fire(&fields.to_string(), pid)
    }

    fn file_says(&mut self, status: ProcessStatus) -> char {
        let (key, session, status) = ("7:1".to_owned(), "s".to_owned(), Some(status));
        let mut seen = Observation::default();
        seen.processes.changed.push(Process {
            key,
            pid: 7,
            session,
            alive: true,
            status,
            status_at: self.now,
            ..Process::default()
        });
        self.observe(seen);
        self.state_of("s")
    }

    fn state_of(&self, session: &str) -> char {
        let Ok(card) = board::find(&self.state, session) else { return '.' };
        match (card.status.column, card.status.reason) {
            (Column::InProgress, _) if card.facts.activity.detail.is_some() => 't',
            (Column::InProgress, _) => 'w',
            (Column::Done, _) => 'd',
            (_, Some(Reason::Permission)) => 'P',
            (_, Some(Reason::Question)) => 'Q',
            (_, Some(Reason::Plan)) => 'L',
            (_, Some(Reason::YourTurn)) => 'y',
            (_, Some(Reason::Interrupted)) => 'i',
            (_, Some(Reason::Error)) => 'e',
            (_, Some(Reason::RateLimit)) => 'r',
            other => panic!("{other:?}"),
        }
    }
}

fn bash(id: &str, agent: Option<&str>) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": id}, "tool_use_id": id, "agent_id": agent})
}

#[test]
fn every_recorded_scenario_replays_to_the_right_states() {
    let rows: Vec<Vec<&str>> = STATES.trim().lines().map(|row| row.split_whitespace().collect()).collect();
    let mut wrong = Vec::new();
    for (version, column) in [("2.1.142", 1), ("2.1.358", 2)] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hook-payloads").join(version);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), rows.len());
        for row in &rows {
            let (mut replay, expected) = (Replay::new(), row.get(column).unwrap_or(&row[1]));
            let payloads = fs::read_to_string(folder.join(format!("{}.jsonl", row[0]))).unwrap();
            let states: String = payloads.lines().map(|payload| replay.fire(payload, 7)).collect();
            if states != *expected {
                wrong.push(format!("{version} {}: {states}, not {expected}", row[0]));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn another_process_that_starts_and_ends_under_a_live_sessions_id_changes_nothing() {
    let mut replay = Replay::new();
    replay.say(7, "UserPromptSubmit", json!({"prompt": "Go"}));
    replay.say(7, "PermissionRequest", bash("a", None));
    assert_eq!(replay.say(8, "SessionStart", json!({"source": "resume"})), 'P');
    assert_eq!(replay.say(8, "SessionEnd", json!({"reason": "other"})), 'P');
}

#[test]
fn the_second_of_two_subagents_still_asks_when_the_first_has_its_answer() {
    let mut replay = Replay::new();
    replay.say(7, "UserPromptSubmit", json!({"prompt": "Go"}));
    for agent in ["a", "b"] {
        replay.say(7, "PreToolUse", bash(agent, Some(agent)));
        replay.say(7, "PermissionRequest", bash(agent, Some(agent)));
    }
    assert_eq!(replay.say(7, "PostToolUse", bash("a", Some("a"))), 'P');
    assert_eq!(replay.say(7, "PostToolUse", bash("b", Some("b"))), 'w');
}

#[test]
fn a_subagents_ask_that_was_refused_without_a_hook_does_not_come_back() {
    let mut replay = Replay::new();
    replay.file_says(ProcessStatus::Busy);
    assert_eq!(replay.say(7, "PermissionRequest", bash("a", Some("agent"))), 'P');
    assert_eq!(replay.file_says(ProcessStatus::Idle), 'y');
    assert_eq!(replay.file_says(ProcessStatus::Busy), 'w');
}

#[test]
fn each_version_gets_only_the_events_that_it_knows() {
    let has = |output: &str, event: &str| events_of(Version::parse(output)).iter().any(|known| known == event);
    let outputs = ["2.1.358 (Claude Code)", "v3.0.0-beta", "2.1.99 (Claude Code)", "2.1.142", "garbage"];
    assert_eq!(outputs.map(|output| has(output, "Interrupt")), [true, true, false, false, false]);
    assert_eq!(outputs.map(|output| has(output, "PostToolBatch")), [true, true, false, true, true]);
}

#[test]
fn only_the_shell_of_the_asked_command_shows_that_it_was_allowed() {
    let at = Time::from_millis(100_500);
    let ask = board::observed::Tool { id: String::new(), label: "Bash: echo 'é' > a".to_owned(), asks: None, at };
    let shell = r#"/bin/bash -c source /snapshot && eval 'echo '"'"'é'"'"' > a' && pwd -P >| /tmp/cwd"#;
    assert!(runs_the_command(&ask, shell, 100));
    assert!(!runs_the_command(&ask, shell, 90));
    assert!(!runs_the_command(&ask, &shell.replace("echo", "sleep"), 100));
}

fn settings() -> impl Strategy<Value = String> {
    let theirs = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "notify SECRET hook"}]});
    let hooks = prop::sample::select(vec![
        json!({"Stop": [theirs]}),
        json!({"PreCompact": [theirs], "PreToolUse": [theirs, theirs]}),
    ]);
    (prop::option::of(hooks), any::<bool>(), prop::sample::select(vec!["\n", "\r\n", "", " "])).prop_map(
        |(hooks, has_env, line_end)| {
            let parts = [hooks.map(|hooks| ("hooks", hooks)), has_env.then(|| ("env", json!({"KEY": "SECRET"})))];
            format!("{:#}", Value::from_iter(parts.into_iter().flatten())).replace('\n', line_end)
        },
    )
}

proptest! {
    #![proptest_config(crate::board::seeded(48))]

    #[test]
    fn installing_and_removing_keeps_all_else_and_shows_no_secret(text in settings(), path in "/[ -~é\t]{1,20}") {
        let entries = Entries { command: command(&path, Some(&path)), events: events_of(None) };
        prop_assert_eq!(program_of(&entries.command), Some(path));
        let before = Document::parse(&text).unwrap();
        let after = before.with(&entries).unwrap();
        prop_assert!(after.has_exactly(&entries));
        prop_assert_eq!(after.with(&entries).unwrap().text(), after.text());
        prop_assert!(!before.diff(&after, "settings.json").contains("SECRET"));
        let value = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        prop_assert_eq!(value(&after.without_ours().unwrap().text()), value(&text));
    }

    #[test]
    fn a_payload_that_is_cut_anywhere_after_its_tool_is_still_that_call(kept in 0..80usize) {
        let head = r#"{"session_id":"s","hook_event_name":"PostToolUse","tool_name":"Read","#;
        let tail = r#""tool_input":{"file_path":"a"},"tool_response":["\ud83d",{}],"tool_use_id":"t"}"#;
        let event = Event::from_payload(&format!("{head}{}", &tail[..kept.min(tail.len())]), Time::default(), Origin::default());
        let is_the_call = matches!(event.unwrap().what, event::What::CallEnded { name, .. } if name == "Read");
        prop_assert!(is_the_call);
    }
}
