//! What is searched, and what counts as a match.

use serde_json::json;

use super::{DAY, finds, names, search, serve, think, title};
use crate::support::{Machine, Server};

/// A session for each name, in which Claude said the text.
fn serve_replies(machine: &Machine, replies: &[(&str, &str)]) -> Server {
    for (id, text) in replies {
        machine.session(id).prompt("Go").reply(text);
    }
    serve(machine)
}

#[test]
fn every_part_of_a_session_is_searched_and_its_wrapping_is_not() {
    let machine = Machine::new();
    let session = machine.session("s");
    title(&session, "Aardvark").record(json!({"type": "ai-title", "aiTitle": "Albatross"})).prompt("Ask the badger");
    think(&session, "Perhaps a camel").call("Bash", json!({"command": "feed\ndingo", "env": [{"keyname": "egret"}]}));
    session.result("Bash", "one\tferret", json!({})).reply("It was a gazelle.");
    session.prompt("<command-name>/review</command-name><command-args>heron</command-args>");
    session.row(json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And the ibis"}}));
    let image = json!({"type": "image", "source": {"type": "base64", "data": "pixels"}});
    let block =
        json!({"type": "tool_result", "tool_use_id": "x", "content": [{"type": "text", "text": "jackal"}, image]});
    session.row(json!({"type": "user", "message": {"content": [block]}}));
    session.subagent("a1").prompt("Count each koala").reply("Only a lemur.");
    machine.session("other").turn("Nothing of the kind");

    let server = serve(&machine);
    let animals = "aardvark albatross badger camel dingo egret ferret gazelle heron ibis jackal koala lemur";
    finds(&server, &animals.split(' ').chain([animals]).map(|query| (query, "s")).collect::<Vec<_>>());
    finds(&server, &["keyname", "sealed", "pixels", "timestamp", "ndingo", "badger kind"].map(|query| (query, "")));
}

#[test]
fn nothing_is_cut_short() {
    let machine = Machine::new();
    let long = |last: &str| format!("{}{last}", "filler line\n".repeat(25_000));
    let session = machine.session("s");
    session.prompt(&long("badger")).call("Write", json!({"file_path": "/a.txt", "content": long("dingo")}));
    session.result("Write", &long("ferret"), json!({})).reply(&long("gazelle"));
    let server = serve(&machine);
    for word in ["badger", "dingo", "ferret", "gazelle"] {
        let snippet = search(&server, word)[0]["snippets"][0].as_str().unwrap().to_owned();
        assert!(snippet.contains(word) && snippet.len() < 1000, "{snippet}");
    }
}

#[test]
fn the_start_of_a_word_is_enough_from_three_characters() {
    let machine = Machine::new();
    let server = serve_replies(&machine, &[("long", "migration"), ("short", "mig"), ("two", "mi"), ("wide", "ошибка")]);
    finds(
        &server,
        &[
            ("mi", "two"),
            ("mig", "long short"),
            ("MIGRAT", "long"),
            ("migrations", ""),
            ("gration", ""),
            ("\"mig\"", "short"),
            ("ош", ""),
            ("ОШИ", "wide"),
        ],
    );
    assert_eq!(names(&search(&server, "mig")), ["short", "long"]);
}

#[test]
fn a_prefix_reaches_every_word_that_has_it() {
    let machine = Machine::new();
    let crowd: Vec<String> = (0..3000).map(|number| format!("pre{number}")).collect();
    let server = serve_replies(&machine, &[("crowd", &crowd.join(" ")), ("last", "prezzz")]);
    finds(&server, &[("pre", "crowd last")]);
}

#[test]
fn a_phrase_keeps_its_order_and_stays_within_one_message() {
    let machine = Machine::new();
    machine.session("apart").prompt("No connection").reply("Refused, then.");
    let replies = [
        ("together", "Error: Connection\nrefused (111)"),
        ("reversed", "It refused connection 4."),
        ("gap", "The connection was refused."),
        ("stutter", "very very very slow"),
    ];
    finds(
        &serve_replies(&machine, &replies),
        &[
            ("connection refused", "apart gap reversed together"),
            ("\"connection refused\"", "together"),
            ("“connection refused”", "together"),
            ("\"connection ref\"", ""),
            ("\"connection ref", "together"),
            ("\"the connection was\"", "gap"),
            ("\"very very slow\"", "stutter"),
            ("\"very very very very\"", ""),
        ],
    );
}

#[test]
fn an_exclusion_leaves_out_the_whole_session_and_is_never_a_prefix() {
    let machine = Machine::new();
    machine.session("agent").turn("deploy").subagent("a1").turn("staging");
    let replies = [("plain", "deploy"), ("staging", "deploy to staging"), ("flag", "deploy --force staging to")];
    finds(
        &serve_replies(&machine, &replies),
        &[
            ("deploy -staging", "plain"),
            ("deploy -stag", "agent flag plain staging"),
            ("deploy -\"to staging\"", "agent flag plain"),
            ("deploy --force", "flag"),
            ("deploy - force", "flag"),
            ("deploy -deploy", ""),
        ],
    );
}

#[test]
fn identifiers_and_paths_match_whole_and_in_parts() {
    let machine = Machine::new();
    let replies = [
        ("snake", "fn parse_config()"),
        ("camel", "await parseConfig()"),
        ("kebab", "--parse-config"),
        ("long", "parseHttpConfig"),
        ("acronym", "new HTTPServer"),
        ("path", "See /shop/src/api/mod.rs:12"),
        ("elsewhere", "src/cli/mod.rs uses the api"),
        ("hash", "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 in v1.20.3"),
    ];
    finds(
        &serve_replies(&machine, &replies),
        &[
            ("parse_config", "camel kebab snake"),
            ("parseConfig", "camel kebab snake"),
            ("parse-conf", "camel kebab snake"),
            ("config", "camel kebab long snake"),
            ("http", "acronym long"),
            ("server", "acronym"),
            ("parsehttpconfig", "long"),
            ("parsehttp", "long"),
            ("parse_http_config", "long"),
            ("src/api/mod.rs", "path"),
            ("mod.rs", "elsewhere path"),
            ("api", "elsewhere path"),
            ("9fceb02", "hash"),
            ("9fceb02d0ae598e95dc970b74767f19372d61af8", "hash"),
            ("v1.20.3", "hash"),
            ("v1.3.20", ""),
        ],
    );
}

#[test]
fn accents_and_letter_case_fold() {
    let machine = Machine::new();
    let replies =
        [("composed", "Le Café résumé"), ("decomposed", "cafe\u{301}s"), ("plain", "CAFE"), ("spanish", "SEÑAL")];
    let all = "composed decomposed plain";
    finds(
        &serve_replies(&machine, &replies),
        &[
            ("cafe", all),
            ("CAFÉ", all),
            ("cafe\u{301}", all),
            ("\"cafés\"", "decomposed"),
            ("\"cafe resume\"", "composed"),
            ("senal", "spanish"),
        ],
    );
}

#[test]
fn chinese_and_japanese_need_no_spaces() {
    let machine = Machine::new();
    let replies = [
        ("chinese", "请修复数据库连接的timeout问题。"),
        ("scattered", "库存的数据"),
        ("japanese", "設定ファイルを検索するとエラーになります"),
        ("voiced", "バグ"),
        ("unvoiced", "ハク"),
        ("korean", "오류가 발생했습니다"),
    ];
    finds(
        &serve_replies(&machine, &replies),
        &[
            ("数据库", "chinese"),
            ("库", "chinese scattered"),
            ("数据\u{3000}连接", "chinese"),
            ("timeout", "chinese"),
            ("的timeout问题", "chinese"),
            ("検索", "japanese"),
            ("エラー", "japanese"),
            ("ファイルを", "japanese"),
            ("索検", ""),
            ("バグ", "voiced"),
            ("오류가", "korean"),
        ],
    );
}

#[test]
fn what_a_person_typed_outweighs_what_a_tool_printed() {
    let machine = Machine::new();
    for place in ["title", "prompt", "reply", "output"] {
        let text = |here| if here == place { "badger" } else { "other" };
        let session = machine.session(place);
        title(&session, text("title")).prompt(text("prompt")).call("Bash", json!({}));
        session.result("Bash", text("output"), json!({})).reply(text("reply"));
    }
    assert_eq!(names(&search(&serve(&machine), "badger")), ["title", "prompt", "reply", "output"]);
}

#[test]
fn recency_triples_a_score_and_has_worn_off_in_thirty_days() {
    let machine = Machine::new();
    for days in [-2, 0, 15, 30, 90] {
        machine.session(&format!("aged{days}")).aged(days * DAY).turn("badger");
    }
    let results = search(&serve(&machine), "badger");
    let score = |name: &str| {
        let index = names(&results).iter().position(|found| *found == name).unwrap();
        results[index]["score"].as_f64().unwrap()
    };
    for (name, boost) in [("aged-2", 3.0), ("aged0", 3.0), ("aged15", 2.0), ("aged30", 1.0)] {
        assert!((score(name) / score("aged90") - boost).abs() < 0.002, "{name}: {results}");
    }
}

#[test]
fn any_text_is_a_query() {
    let machine = Machine::new();
    let server = serve_replies(&machine, &[("s", "Use std::fs AND http://x or (a+b)*c, is:purple")]);
    let (flood, phrase) = ("z".repeat(20_000), "z.".repeat(5000));
    let nothing =
        ["", " ", "\"", "-", "--", "*", "\\", "\0", "🚀", "\u{301}", "project:", "-file:", "%", &flood, &phrase];
    finds(&server, &nothing.map(|query| (query, "")));
    let something = ["std::fs", "http://x", "AND", "(a+b)*c", "is:purple", "use\"", "\"use", "use^ ~ [", "use after:"];
    finds(&server, &something.map(|query| (query, "s")));
    assert_eq!(server.get("/api/search"), json!([]));
    assert_eq!(server.get("/api/search?q=%FF%00"), json!([]));
}
