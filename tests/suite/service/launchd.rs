//! The agent's property list, as Python's plistlib reads it. No test runs launchd.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{AWKWARD, link_andon};
use crate::support::{Machine, check, lacks};

#[test]
fn the_agent_is_a_property_list_that_spares_what_the_server_started() {
    if lacks(&["python3"]) {
        return;
    }
    let machine = Machine::new();
    let (program, file) = (link_andon(&machine, AWKWARD), machine.root.join("agent.plist"));
    let mut andon = machine.program(&program);
    andon.args(["service", "--manager=launchd", "install", "--dry-run"]);
    fs::write(&file, andon.env("ANDON_HOME", AWKWARD).env("ANTHROPIC_API_KEY", "sk-1").output().unwrap().stdout)
        .unwrap();

    let read = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    let printed = Command::new("python3").args(["-c", read]).arg(&file).output().unwrap();
    let agent: Value = serde_json::from_slice(&printed.stdout).unwrap_or_else(|_| panic!("{printed:?}"));
    let (root, home) = (&machine.root, machine.root.join(AWKWARD));
    check(
        &agent,
        json!({"Label": "local.andon", "ProgramArguments": [program, "serve", "--service"], "RunAtLoad": true,
            "AbandonProcessGroup": true, "KeepAlive": {"SuccessfulExit": false}, "ThrottleInterval": 10,
            "StandardErrorPath": home.join("service.log")}),
    );
    let variables = json!({"ANDON_HOME": home, "CLAUDE_CONFIG_DIR": machine.claude, "HOME": root,
        "PATH": root.join("bin"), "TMUX_TMPDIR": root});
    assert_eq!(agent["EnvironmentVariables"], variables);
}
