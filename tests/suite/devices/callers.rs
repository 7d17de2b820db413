use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::support::rig::{self, ANDON, Rig, in_the_rig};
use crate::support::{Machine, Running, eventually, find_program, lacks, write_program};

const REFUSAL: &str = "Only a person may do this";
/// What a person is told by `andon device revoke nothing`.
const ADMISSION: &str = "No device is called";

/// Once it holds a whole answer.
fn written(path: impl AsRef<Path>) -> String {
    eventually(|| {
        let text = fs::read_to_string(&path).unwrap_or_default();
        if text.ends_with("end\n") { Ok(text) } else { Err(format!("{:?} holds {text:?}", path.as_ref())) }
    })
}

#[test]
fn a_command_in_any_session_is_refused_what_only_a_person_may_do() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let in_session = |command: &str| {
        let arguments: Vec<&str> = command.split(' ').collect();
        String::from_utf8(machine.andon(&arguments).env("CLAUDECODE", "1").output().unwrap().stderr).unwrap()
    };
    for serves in [false, true] {
        let _server = serves.then(|| machine.serve());
        for command in ["pair", "device revoke x", "device rename x y", "hooks uninstall", "project set . --setup=true"]
        {
            assert!(in_session(command).contains(REFUSAL), "{command}");
        }
        assert_eq!(in_session(if serves { "unpin s" } else { "pin s" }), "");
    }
    let timeline = machine.serve().get("/api/cards/s/timeline");
    assert_eq!(timeline.as_array().unwrap().iter().filter(|entry| entry["actor"] == "Claude").count(), 2);
    machine.config("broken");
    assert!(in_session("hooks uninstall").contains(REFUSAL));
}

#[test]
fn what_a_session_started_for_a_person_serves_that_person() {
    if lacks(&["tmux", "curl"]) {
        return;
    }
    let machine = Machine::new();
    let (andon, curl) = (env!("CARGO_BIN_EXE_andon"), find_program("curl").unwrap());
    write_program(&machine.root.join("bin/try"), &format!("{{ {andon} device revoke nothing; echo end; }} > $1 2>&1"));
    let browse = format!(
        "{0} -sc jar \"$1\"; {{ {0} -sb jar -X DELETE \"${{1%/*}}/api/devices/nothing\"; echo end; }} > browsed",
        curl.display()
    );
    write_program(&machine.root.join("bin/browser"), &browse);
    // The system's PATH must not bring in a real Claude Code.
    fs::write(machine.root.join(".profile"), "PATH=$HOME/bin\n").unwrap();

    let mut shell = machine.program("/bin/sh");
    shell.envs([("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "s"), ("BROWSER", "browser"), ("SHELL", "/bin/sh")]);
    let mut session = Running(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    machine.session("s").turn("Go").runs_in(session.0.id(), "busy");
    // It ends all that it started when its input closes, also after a failure.
    let script = format!(
        "trap 'kill $server; tmux kill-server' EXIT\n{andon} serve --port 0 & server=$!\n\
         tmux new -d -s desk; tmux send-keys -t desk \"$HOME/bin/try typed\" Enter; tmux new -d try given-to-tmux\n\
         try own\n"
    );
    let mut input = session.0.stdin.take().unwrap();
    input.write_all(script.as_bytes()).unwrap();
    let outcome = std::panic::catch_unwind(|| {
        for (file, expected) in
            [("own", REFUSAL), ("given-to-tmux", REFUSAL), ("typed", ADMISSION), ("browsed", ADMISSION)]
        {
            let said = written(machine.root.join(file));
            assert!(said.contains(expected), "{file}: {said}");
        }
        assert!(machine.fail(&["device", "revoke", "nothing"]).contains(ADMISSION));
    });
    drop(input);
    session.0.wait().unwrap();
    outcome.unwrap();
}

#[test]
fn an_agent_cannot_approve_an_ask() {
    if !lacks(&["curl"]) {
        in_the_rig(try_to_approve);
    }
}

fn try_to_approve(rig: &Rig) {
    rig::andon(&["hooks", "install"]);
    rig.open("asker", &[]);
    rig::submit("asker", "[[bash touch approved]]");
    let asks = rig.server.wait_for("/api/asks", json!([{"kind": "permission"}]));
    let (ask, address, bearer) = (asks[0]["id"].as_str().unwrap(), &rig.server.address, rig.server.bearer());
    let post = format!(
        "curl -s -H '{bearer}' -H 'Content-Type: application/json' -d '{}' http://{address}/api/asks/{ask}/answer",
        json!({"type": "allow"})
    );
    let approve = format!("{ANDON} approve {ask}");
    let let_an_agent_run = |name: &str, ways: &[(&str, &str)]| {
        let mut script = "export ANDON_HOME=/tmp/andon\n".to_owned();
        for (number, (wrapper, command)) in ways.iter().enumerate() {
            let way = format!("/tmp/{name}-{number}");
            write_program(way.as_ref(), &format!("{{ {command}; echo end; }} > {way}.out 2>&1"));
            // The session must outlive one that is detached.
            script += &format!("{wrapper} {way}; until grep -qs 'end$' {way}.out; do sleep 0.02; done\n");
        }
        write_program(format!("/tmp/{name}").as_ref(), &script);
        rig::run("claude", &["-p", "--allowedTools", "Bash", "--", &format!("[[bash /tmp/{name}]]")]);
        for (number, way) in ways.iter().enumerate() {
            let said = written(format!("/tmp/{name}-{number}.out"));
            assert!(said.contains(REFUSAL), "{way:?}: {said}");
        }
    };
    let (unmarked, detached) = ("env -u CLAUDECODE", "env -u CLAUDECODE setsid -f");
    let commands = [("", &*approve), (unmarked, &approve), (detached, &approve)];
    let_an_agent_run("served", &[&commands[..], &[("", &post), ("env -i", &post), (detached, &post)]].concat());
    assert_eq!(rig::andon(&["asks"])[0]["id"], ask);
    assert!(!Path::new("/home/dev/project/approved").exists());

    rig.kill_server();
    let revoke = format!("{ANDON} device revoke nothing");
    let_an_agent_run("alone", &[("", &revoke), (unmarked, &revoke), (detached, &revoke)]);

    let server = rig::serve(&[]);
    server.wait_for("/api/asks", json!([{"id": ask}]));
    rig::andon(&["approve", ask]);
    eventually(|| fs::metadata("/home/dev/project/approved").map_err(|cause| cause.to_string()));
}
