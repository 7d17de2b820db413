//! Two replicas on one PostgreSQL, and what can happen to them.

use serde_json::json;

use super::postgres::Postgres;
use super::stage::{Balancer, Hub, text};
use crate::asks::{Claude, bash};
use crate::support::{Machine, check, eventually, lacks};
use crate::terminals::viewer::Viewer;

#[test]
fn after_a_kill_a_restart_of_the_database_and_a_cut_link_the_hub_equals_the_machines() {
    let Some(postgres) = Postgres::start() else { return };
    let replica = || Hub::start(&["--database", &postgres.url()]);
    let (mut replicas, balancer, machines) =
        ([replica(), replica()], Balancer::new(), [Machine::new(), Machine::new()]);
    let servers = [0, 1].map(|n| {
        balancer.lead_to(&[&replicas[n]]);
        balancer.join(&replicas[n], &machines[n], &format!("box{n}"), &["--share", "content"])
    });
    let mut rounds = 0;
    // A new card, a changed one, a card that is gone again, and an event.
    let mut work = || {
        rounds += 1;
        for (n, (machine, server)) in machines.iter().zip(&servers).enumerate() {
            let [first, newest, previous] = [0, rounds, rounds - 1].map(|round| format!("s{n}-{round}"));
            machine.session(&first).turn("More");
            machine.session(&newest).turn(&newest);
            server.wait_for_card(&newest, json!({"title": newest}));
            server.wait_for_card(&first, json!({"tokens": {"output": rounds * 10}}));
            if rounds > 1 {
                machine.run(&["forget", "--yes", &previous]);
            }
            server
                .edit(
                    &first,
                    json!({"type": "move", "column": if rounds % 2 == 0 { "waiting" } else { "in_review" }}),
                    None,
                )
                .json();
        }
    };
    let agree = |replicas: &[Hub]| replicas.iter().for_each(|hub| hub.equals(&[&servers[0], &servers[1]]));
    work();
    agree(&replicas);

    for n in [0, 1] {
        balancer.lead_to(&[&replicas[0], &replicas[1]]);
        replicas[n].server.process.kill();
        work();
        agree(&replicas[1 - n..=1 - n]);
        replicas[n] = replica();
        agree(&replicas);
    }
    balancer.lead_to(&[&replicas[0], &replicas[1]]);

    let mut socket = replicas[0].socket(&[("Authorization", &format!("Bearer {}", replicas[0].token))]).unwrap();
    postgres.crash();
    work();
    assert_eq!(
        ["GET /healthz", "GET /readyz"].map(|check| replicas[0].raw(check, &["Host: any"], "").status),
        [200, 503]
    );
    while socket.next("status")["status"]["warnings"][0]["message"] != "The hub's database does not answer" {}
    postgres.resume();
    agree(&replicas);

    balancer.cut();
    replicas[1].wait_for("/api/status", json!({"sources": [{"state": "unreachable"}, {"state": "unreachable"}]}));
    work();
    work();
    balancer.lead_to(&[&replicas[0], &replicas[1]]);
    agree(&replicas);

    // Moves from every gap are there, each once.
    let moves = postgres
        .sql("SELECT moves.column_name FROM moves JOIN cards ON id = card_id WHERE body LIKE '%s0-0%' ORDER BY at");
    assert_eq!(
        moves.lines().collect::<Vec<_>>(),
        servers[0].moves("s0-0").iter().map(|to| to.replace("your_turn", "waiting")).collect::<Vec<_>>()
    );

    // Nobody says that a killed replica's machines are gone, so the other must notice.
    balancer.cut();
    balancer.lead_to(&[&replicas[0]]);
    agree(&replicas);
    replicas[0].server.process.kill();
    replicas[1].wait_for("/api/status", json!({"sources": [{"state": "unreachable"}, {"state": "unreachable"}]}));
    eventually(|| Some(postgres.sql("SELECT count(*) FROM replicas")).filter(|count| count != "1").map_or(Ok(()), Err));
}

#[test]
fn a_replica_reaches_a_machine_that_is_linked_to_another() {
    if lacks(&["bash", "tmux"]) {
        return;
    }
    let Some(postgres) = Postgres::start() else { return };
    let ([near, far], machine) = ([(); 2].map(|()| Hub::start(&["--database", &postgres.url()])), Machine::new());
    let long = "long ".repeat(20_000);
    machine.session_in("shell", machine.repository("shop")).prompt("Look around").reply(&long);
    let _server = near.join(&machine, "laptop", &["--share", "content", "--control", "--terminals"]);
    let mut claude = Claude::start(&machine);
    let hook = claude.ask(bash("touch made.txt"));
    let ask = &far.wait_for("/api/asks", json!([{}]))[0];
    far.post(&format!("/api/asks/{}/answer", text(&ask["id"])), json!({"type": "deny", "message": "No"}), None).json();
    check(&hook.printed(), json!({"behavior": "deny"}));
    assert_eq!(text(&far.get("/api/cards/shell/conversation?full=true")["entries"][1]["text"]).trim(), long.trim());

    let shell = far.post("/api/cards/shell/terminals", json!(null), None).json();
    let terminal = format!("shell/terminals/{}", text(&shell["id"]));
    let mut viewer = Viewer::open(&far, &terminal);
    // More pieces than may be on their way at once.
    for n in 0..40 {
        viewer.press(&format!("echo got-$(({n} + 100))\r"));
        viewer.sees(&format!("got-{}", n + 100));
    }
    machine.run(&["share", "--no-terminals"]);
    viewer.ending();
    check(
        &Viewer::open(&far, &terminal).ending(),
        json!({"error": {"message": "laptop does not share its terminals"}}),
    );
    machine.program("tmux").args(["kill-server"]).output().unwrap();
    assert_eq!(postgres.sql("SELECT relpersistence FROM pg_class WHERE relname = 'relay'"), "u");
}

#[test]
fn a_database_that_turns_read_only_is_told_of_and_taken_up_again() {
    let Some(postgres) = Postgres::start() else { return };
    postgres.sql("CREATE PUBLICATION everything FOR ALL TABLES");
    let (hub, machine) = (Hub::start(&["--database", &postgres.url()]), Machine::new());
    let server = hub.join(&machine, "box", &[]);
    let set_read_only = |value: &str| {
        postgres.sql(&format!("ALTER SYSTEM SET default_transaction_read_only = {value}"));
        postgres.sql("SELECT pg_reload_conf()");
    };
    let mut socket = hub.socket(&[("Authorization", &hub.bearer()["Authorization: ".len()..])]).unwrap();

    set_read_only("on");
    while socket.next("status")["status"]["warnings"][0]["message"] != "The hub's database is read-only" {}
    assert_eq!(hub.raw("GET /readyz", &[], "").status, 503);
    machine.session("s").turn("Go");
    server.wait_for_card("s", json!({"title": "Go"}));
    set_read_only("off");
    hub.equals(&[&server]);
    hub.wait_for("/api/status", json!({"warnings": []}));
}

#[test]
fn connections_to_the_database_that_fall_silent_are_given_up() {
    let Some(postgres) = Postgres::start() else { return };
    let firewall = postgres.behind_a_firewall();
    let (hub, machine) = (Hub::start(&["--database", &firewall.url]), Machine::new());
    let server = hub.join(&machine, "box", &[]);
    machine.session("before").turn("Before");
    hub.wait_for("/api/cards", json!([{}]));

    firewall.forget_connections();
    machine.session("after").turn("After");
    server.wait_for_card("after", json!({"title": "After"}));
    hub.wait_for("/api/cards", json!([{}, {}]));
}

#[test]
fn a_database_in_another_encoding_is_refused_at_the_start() {
    let Some(postgres) = Postgres::start() else { return };
    postgres.sql("CREATE DATABASE old ENCODING 'LATIN1' TEMPLATE template0");
    let url = postgres.url().replace("/postgres?", "/old?");
    assert!(Machine::new().fail(&["hub", "serve", "--port=0", "--database", &url]).contains("is in LATIN1"));
}
