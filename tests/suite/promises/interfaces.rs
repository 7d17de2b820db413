//! Commands, routes, MCP tools, config keys and hook lines. The hub's protocol is tested beside its types.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::schema::{Speller, Way, entries, items};
use super::{Facts, keep, promised};
use crate::mcp::Agent;
use crate::support::Machine;

#[test]
fn every_command_keeps_its_flags_and_needs_no_more_than_it_did() {
    let (reference, mut facts, mut command) = (Machine::new().run(&["man", "--markdown"]), Facts::new(), "andon");
    let unnamed = |word: &str| if word.contains('<') { "VALUE".to_owned() } else { word.to_owned() };
    for (before, line) in reference.lines().zip(reference.lines().skip(1)) {
        if let Some(heading) = line.trim_start_matches('#').strip_prefix(' ').filter(|it| it.starts_with("andon")) {
            command = if line.starts_with('#') { heading } else { command };
        } else if before == "```text" && line.starts_with(command) && !line.contains(['"', '\'', '#']) {
            let places = line[command.len()..].split_whitespace().filter(|word| *word != "[OPTIONS]");
            let (optional, needed): (Vec<_>, Vec<_>) = places.partition(|word| word.starts_with('['));
            facts
                .insert(format!("{command} with only [{}]", Vec::from_iter(needed.into_iter().map(unnamed)).join(" ")));
            facts.extend(optional.iter().map(|word| format!("{command} {word}")));
        } else if let Some((flags, _)) = line.strip_prefix("| `-").and_then(|row| row.split_once(" | ")) {
            let spellings = format!("-{}", flags.replace('`', ""));
            let words = |flag: &str| Vec::from_iter(flag.split(' ').map(unnamed)).join(" ");
            facts.extend(spellings.split(", ").map(|flag| format!("{command} {}", words(flag))));
        }
    }
    keep("commands.txt", &facts);
}

#[test]
fn every_route_takes_and_gives_what_it_did() {
    let document: Value = serde_json::from_str(&Machine::new().run(&["openapi"])).unwrap();
    let (mut speller, mut facts) = (Speller::new(&document), Facts::new());
    for (path, methods) in entries(&document["paths"]) {
        for (method, operation) in entries(methods) {
            let route = format!("{} {path}", method.to_uppercase());
            let body = &operation["requestBody"];
            let needed = items(&operation["parameters"]).filter(|it| it["required"] == true && it["in"] != "path");
            let needed =
                needed.filter_map(|it| it["name"].as_str()).chain((body["required"] == true).then_some("body"));
            facts.insert(format!("{route} with only [{}]", Vec::from_iter(needed).join(" ")));
            for parameter in items(&operation["parameters"]).filter(|it| it["in"] != "path") {
                let place = format!("{route} {} {}", parameter["in"].as_str().unwrap(), parameter["name"]);
                facts.insert(format!("{place}: {}", speller.spell(Way::Takes, &place, &parameter["schema"])));
            }
            let answers =
                entries(&operation["responses"]).map(|(status, answer)| (Way::Gives, status.as_str(), answer));
            for (way, part, message) in answers.chain([(Way::Takes, "body", body)]) {
                for (format, content) in entries(&message["content"]) {
                    let place = format!("{route} {part} {format}");
                    facts.insert(format!("{place}: {}", speller.spell(way, &place, &content["schema"])));
                }
            }
        }
    }
    let sockets = ["LiveMessage", "LiveReport"].map(|name| json!({"$ref": format!("#/components/schemas/{name}")}));
    speller.spell(Way::Gives, "", &sockets[0]);
    speller.spell(Way::Takes, "", &sockets[1]);
    facts.append(&mut speller.facts);
    keep("api.txt", &facts);
}

#[test]
fn every_mcp_tool_takes_what_it_did() {
    let (machine, mut facts) = (Machine::new(), Facts::new());
    machine.config("[mcp]\nallow_start = true\nallow_send = true");
    for tool in items(&Agent::on(&machine).request("tools/list", json!({}))["tools"]) {
        let mut speller = Speller::new(&tool["inputSchema"]);
        speller.spell(Way::Takes, tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        facts.append(&mut speller.facts);
    }
    keep("mcp.txt", &facts);
}

#[test]
fn every_config_key_is_still_known_and_a_config_with_all_of_them_loads() {
    let (machine, mut facts) = (Machine::new(), Facts::new());
    let whole = fs::read_to_string(promised("config.toml")).unwrap();
    for table in whole.lines().filter(|line| line.starts_with('[') && !line.contains(".channels.")).chain([""]) {
        machine.config(&format!("{table}\nno_such_key = 1"));
        let refusal = machine.fail(&["list"]);
        let known = refusal.split_once("expected").expect(&refusal).1.lines().next().unwrap();
        facts.extend(known.split('`').skip(1).step_by(2).map(|key| format!("{table} {key}").trim().to_owned()));
    }
    keep("config-keys.txt", &facts);
    machine.config(&whole);
    assert_eq!(machine.cards(), json!([]));
    assert_eq!(items(&machine.json(&["notify", "list"])).count(), 6);
}

#[test]
fn an_installed_hook_line_still_runs_and_is_known_for_ours() {
    let machine = Machine::new();
    machine.run(&["gate", "add", "careful", "--command", "shred", "--deny"]);
    for line in fs::read_to_string(promised("hook-lines.txt")).unwrap().lines() {
        let line = line.replace("/usr/local/bin/andon", env!("CARGO_BIN_EXE_andon"));
        let line = line.replace("/home/dev/andon", machine.home.to_str().unwrap());
        let mut shell = machine.program("/bin/sh");
        let mut hook = shell.args(["-c", &line]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let call = crate::gates::payload("s", &machine.root, "Bash", json!({"command": "shred x"}));
        hook.stdin.as_mut().unwrap().write_all(call.as_bytes()).unwrap();
        assert!(crate::gates::decision(hook).starts_with("deny"), "{line}");

        machine.write("settings.json", json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": line}]}]}}));
        machine.run(&["hooks", "uninstall"]);
        assert!(!fs::read_to_string(machine.claude.join("settings.json")).unwrap_or_default().contains("andon"));
    }
}
