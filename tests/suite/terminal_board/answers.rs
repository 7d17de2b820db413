//! Answering asks, with the real hook under a stand-in for Claude Code.

use serde_json::{Value, json};

use super::window::Window;
use crate::asks::{Claude, bash};
use crate::support::{Machine, check, lacks};

const KEYS: &str = "M deny, say why";

#[test]
fn a_key_allows_only_the_ask_that_was_shown_to_its_end() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    machine.session("other").turn("Another card");
    let mut claude = Claude::start(&machine);
    let server = machine.serve();
    let window = Window::board(&machine, (80, 24));
    let lines: String = (1..=60).map(|number| format!("echo {number};\n")).collect();
    let hook = claude.ask(bash(&format!("{lines}rm\u{202e}\x1b[2K last")));
    window.wait_for("y show all");

    // It comes into view with the very key that would deny it.
    window.press(&["l"]);
    window.wait_for_selected("Another card");
    window.write("wN");
    window.wait_for("Read it, and press again");
    window.wait_for("y show all");
    window.paste("N");
    window.wait_for("Pasted text");
    window.press(&["y"]);
    window.wait_for("read on to allow");
    window.press(&["y"]);
    window.wait_for("You have not seen all of it");
    check(&server.get("/api/asks"), json!([{}]));
    window.press(&["G"]);
    window.wait_for("┃ rm\\u{202e}\\u{1b}[2K last");
    window.mouse(0, "y allow");
    assert_eq!(hook.printed(), json!({"behavior": "allow"}));

    // While a denial is being written, its ask is answered elsewhere, and the next one comes.
    let hook = claude.ask(bash("make one"));
    window.wait_until(|screen| screen.contains("┃ make one") && screen.contains(KEYS));
    window.write("MUse just.");
    window.wait_for("Use just.");
    let id = server.get("/api/asks")[0]["id"].as_str().unwrap().to_owned();
    server.post(&format!("/api/asks/{id}/answer"), json!({"type": "allow"}), None).json();
    hook.printed();
    let hook = claude.ask(bash("make two"));
    window.wait_for("┃ make two");
    window.press(&["Enter"]);
    window.wait_until(|screen| screen.contains("✗") && screen.contains(KEYS));
    check(&server.get("/api/asks"), json!([{"detail": "Bash: make two"}]));
    window.press(&["M", "Enter"]);
    assert!(hook.printed()["message"].as_str().unwrap().ends_with("said: Use just."));
}

#[test]
fn questions_plans_and_rules_get_their_answers() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    let mut claude = Claude::start(&machine);
    let _server = machine.serve();
    let window = Window::board(&machine, (100, 40));
    let mut answer = |call: Value, shown: &str, keys: &[&str]| {
        let hook = claude.ask(call.clone());
        window.wait_until(|screen| screen.contains(shown) && screen.contains(KEYS));
        window.press(keys);
        let decision = hook.printed();
        claude.fire("PostToolUse", call).printed();
        decision
    };
    let question = |text: &str, several: bool| json!({"question": text, "multiSelect": several, "options": [{"label": "A"}, {"label": "B"}, {"label": "C"}]});
    let ask = |questions: Value| json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}});

    let decision = answer(ask(json!([question("One?", false)])), "┃ One?", &["2"]);
    assert_eq!(decision["updatedInput"]["answers"], json!({"One?": "B"}));
    let several = ask(json!([question("Which?", true), question("Why?", false)]));
    let decision = answer(several, "┃ Which?", &["y", "Space", "3", "Enter", "Because 1 is slow", "Enter"]);
    assert_eq!(decision["updatedInput"]["answers"], json!({"Which?": "A, C", "Why?": "Because 1 is slow"}));

    let plan = json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": "# Steps\nAdd a test"}});
    check(&answer(plan, "┃ Add a test", &["Y"]), json!({"updatedPermissions": [{"mode": "acceptEdits"}]}));
    let always = answer(bash("make"), "Always adds the rule Bash(make)", &["Y"]);
    check(&always, json!({"updatedPermissions": [{"rules": [{"ruleContent": "make"}]}]}));
    check(&answer(bash("make clean"), "┃ make clean", &["N"]), json!({"behavior": "deny"}));
}
