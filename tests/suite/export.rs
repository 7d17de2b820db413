//! `andon export` of a conversation.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Machine, PNG};

const FORMATS: [&str; 2] = ["markdown", "html"];
const NOISE: &str = "q7Zk2Lm9Xw4Rt6Yb1Nc8Vd3Fg5Hj0PsAe";

/// The document, and what was printed on standard error.
fn export(machine: &Machine, arguments: &[&str]) -> (String, String) {
    let output = machine.andon(&["export"]).args(arguments).output().unwrap();
    let [document, notes] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{notes}");
    (document, notes)
}

#[track_caller]
fn assert_in_order(mut document: &str, texts: &[impl AsRef<str>]) {
    for text in texts.iter().map(AsRef::as_ref) {
        document = document.split_once(text).unwrap_or_else(|| panic!("{text:.80} is not in {document:.600}")).1;
    }
}

#[test]
fn every_session_and_subagent_is_there_uncut_also_from_a_kept_copy() {
    let machine = Machine::new();
    let (first, second, long) = (machine.session("first"), machine.session("second"), "é".repeat(50_000));
    first.prompt("Go").call("Write", json!({"file_path": "/work-tree/shop/a.txt", "content": format!("<{long}>")}));
    first.call("Agent", json!({"prompt": "Look around"})).result("Agent", "Back", json!({"agentId": "a1"}));
    first.result("Write", &format!("wrote {long}."), json!({})).reply("Both are done.");
    first.subagent("a1").prompt("The brief").reply("From within");
    first.subagent("a2").turn("Nobody called me");
    let turns: Vec<String> = (0..250).map(|turn| format!("Turn {turn}.")).collect();
    turns.iter().for_each(|turn| _ = second.turn(turn));
    let repeated = second.line(json!({"type": "user", "message": {"content": "Said once"}}));
    second.bytes(repeated.repeat(2));
    machine.job("j", json!({"state": "done", "sessionId": "first", "resumeSessionId": "second"}));

    let documents = FORMATS.map(|format| export(&machine, &["j", "--format", format]).0);
    for document in &documents {
        let result = format!("wrote {long}.");
        let start =
            ["Go", "a.txt", &long, &result, "Look around", "Back", "The brief", "From within", "Both are done."];
        let all: Vec<&str> = start.into_iter().chain(turns.iter().map(String::as_str)).collect();
        assert_in_order(document, &[all, vec!["Said once", "Subagents", "Nobody called me"]].concat());
        assert_eq!(document.matches("Said once").count(), 1);
        assert_eq!(document.matches("<details").count(), document.matches("</details>").count());
    }
    machine.run(&["history", "--sync"]);
    fs::remove_dir_all(first.path.parent().unwrap()).unwrap();
    let body = |document: &str| document.split_once("## You").unwrap().1.to_owned();
    assert!(body(&export(&machine, &["j"]).0) == body(&documents[0]));
}

#[test]
fn a_transcripts_text_stays_text() {
    let machine = Machine::new();
    let markup = "<script>go()</script> <img src=x onerror=go()>\n\n[a](javascript:go()) [b]( JAVA&#x53;CRIPT:go())\n\n\
        ![c](https://example.com/c.png) [d](https://example.com/\"onclick=\"go())\n\n</details></pre></title>\n\n\
        ## You\n\n\u{1b}[2J```\n\n````` \" onload=\"go()\nopen";
    let session = machine.session("s");
    session.prompt(markup).reply(markup).call("Bash", json!({"command": markup})).result("Bash", markup, json!({}));
    session.call("<img src=x>", json!({markup: markup})).call("Edit", json!({"old_string": "", "new_string": markup}));
    session.message("m", json!({"type": "thinking", "thinking": markup}), json!(null), 1).turn("The end");
    machine.run(&["rename", "s", "<img src=x> ![c](https://example.com/c.png)"]);

    let page = export(&machine, &["s", "--format", "html"]).0;
    let (head, body) = page.split_once("<body>").unwrap();
    let style = head.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; img-src data:;",
        BASE64_STANDARD.encode(Sha256::digest(style))
    );
    assert!(head.contains(&policy) && head.contains("<title>&lt;img src=x&gt;"));
    let known = regex::Regex::new(
        r#"^/?(header|main|footer|body|html|h[12]|ul|li|div|p|b|time|a|pre|code|samp|span|ins|details|summary|d[ltd])( (class|dir|datetime|title|rel)="[^"]*"| href="https://[^"]*")*$"#,
    );
    for tag in body.split('<').skip(1).map(|rest| rest.split_once('>').unwrap().0) {
        assert!(known.as_ref().unwrap().is_match(tag), "<{tag}>");
    }
    assert!(body.matches("&lt;script&gt;go()&lt;/script&gt;").count() >= 7 && !body.contains('\u{1b}'));

    let document = export(&machine, &["s"]).0;
    let ours =
        regex::Regex::new("^(<details><summary><b>[^<]*</b>( <code>[^<]*</code>)?[^<]*</summary>|</details>)\n$")
            .unwrap();
    let (mut speakers, mut depth) = (0, 0);
    for event in Parser::new(&document) {
        match event {
            Event::Html(line) if ours.is_match(&line) => depth += if line.starts_with("</") { -1 } else { 1 },
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => {
                panic!("{event:?} in {document}")
            }
            Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("https://"), "{dest_url}"),
            Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) => speakers += 1,
            _ => {}
        }
    }
    assert_eq!((speakers, depth), (4, 0), "{document}");
}

#[test]
fn secrets_are_masked_wherever_they_stand_unless_that_is_turned_off() {
    let machine = Machine::new();
    let (token, commit) = (format!("gh{}_{NOISE}", 'p'), "0e84a10c2b7f4d9e8a1b3c5d7e9f0a2b4c6d8e1f");
    let session = machine.session("s").with("gitBranch", token.as_str());
    session.prompt(&format!("Deploy {commit} with {token}")).reply(&format!("Using `{token}`"));
    let command = format!("cat > c.yml <<EOF\npass{}: swordfish\nEOF\n{} {token}", "word", "x".repeat(240));
    session.call("Bash", json!({"command": command})).result(
        "Bash",
        &format!("DB_PASS{}=letmein\n", "WORD"),
        json!({}),
    );
    session.call("Login", json!({"password": "letmein", "headers": {"Authorization": format!("Bearer {token}")}}));
    session.call("Edit", json!({"old_string": token, "new_string": "none"})).subagent("a1").turn(&token);
    machine.write("projects/-work-tree-shop/s/subagents/agent-a1.meta.json", json!({"description": token}));
    for format in FORMATS {
        let (document, notes) = export(&machine, &["s", "--format", format]);
        for secret in [&NOISE[..4], "swordfish", "letmein"] {
            assert!(!document.contains(secret), "{secret} is in {document}");
        }
        assert!(document.contains(commit) && notes.contains("Masked 3 likely secrets\n"), "{notes}");
        let (document, notes) = export(&machine, &["s", "--format", format, "--no-mask"]);
        assert!(document.contains(&token) && !document.contains("masked") && notes.is_empty());
    }
}

#[test]
fn a_page_embeds_pasted_stored_and_returned_images_but_no_svg() {
    let machine = Machine::new();
    let image = |kind, bytes: &[u8]| json!({"type": "image", "source": {"media_type": kind, "data": BASE64_STANDARD.encode(bytes)}});
    let stored = machine.home.join(format!("images/{}.png", "a".repeat(32)));
    fs::create_dir_all(stored.parent().unwrap()).unwrap();
    fs::write(&stored, PNG).unwrap();
    let (session, png, svg) =
        (machine.session("s"), image("image/png", PNG), image("image/png", b"<svg onload='go()'/>"));
    session.row(json!({"type": "user", "message": {"content": [{"type": "text", "text": "Why?"}, png, svg]}}));
    let result = json!({"type": "tool_result", "tool_use_id": "Read", "content": [png]});
    session.call("Read", json!({"file_path": "/a.png"})).row(json!({"type": "user", "message": {"content": [result]}}));
    session.turn(&format!("And this?\n@\"{}\" ", stored.display()));
    let (page, notes) = export(&machine, &["s", "--format", "html"]);
    assert_eq!(page.matches(&format!("src=\"data:image/png;base64,{}\"", BASE64_STANDARD.encode(PNG))).count(), 3);
    assert_eq!((page.matches("<img").count(), page.matches("[Image]").count()), (3, 1));
    assert!(notes.contains("Images are not masked, and the file has 3"), "{notes}");
}

#[test]
fn a_file_is_private_whole_and_never_replaced() {
    let machine = Machine::new();
    machine.session("s").turn("Hello");
    fs::create_dir(machine.root.join("out")).unwrap();
    assert_eq!(export(&machine, &["s", "--output=~/out/a.HTML"]).0, "");
    let path = machine.root.join("out/a.HTML");
    let page = fs::read_to_string(&path).unwrap();
    assert!(page.starts_with("<!doctype html>") && page.ends_with("</html>\n"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(machine.fail(&["export", "s", "--format", "md", "-o", "out/a.HTML"]).contains("exists already"));
    assert!(machine.fail(&["export", "nothing", "-o", "out/b.md"]).contains("nothing"));
    assert!(machine.fail(&["export", "s", "-o", "gone/b.md"]).contains("The folder of gone/b.md does not exist"));
    assert_eq!(
        (fs::read_to_string(&path).unwrap(), fs::read_dir(machine.root.join("out")).unwrap().count()),
        (page, 1)
    );
    export(&machine, &["s", "-o", "here.md"]);
    assert!(fs::read_to_string(machine.root.join("here.md")).unwrap().starts_with("# Hello\n"));
}
