//! Adding and removing remotes, and what is refused.

use std::fs;

use serde_json::json;

use crate::support::{Machine, check};

#[test]
fn a_remote_is_kept_in_the_config_and_a_wrong_one_changes_nothing() {
    let machine = Machine::new();
    let shop = machine.repository("shop");
    machine.config("\u{feff}# Mine\r\nretitle = false\r\n");
    let add = |name, target, there| ["remote", "add", "--local=shop/", "--remote", there, "--", name, target];
    let expected = json!({"name": "Box", "ssh": "ssh://me@host:2", "local": shop, "remote": "~/w", "sync": "unison"});
    check(
        &machine.json(&["remote", "add", " Box", "ssh://me@host:2", "--local=~/shop", "--remote=~/w"]),
        expected.clone(),
    );
    let saved = fs::read_to_string(machine.home.join("config.toml")).unwrap();
    for (arguments, cause) in [
        (add("box", "host", "/w"), "already"),
        (add("other", "-oProxyCommand=x", "/w"), "should be a host"),
        (add("other", "host:22", "/w"), "ssh://USER@HOST:PORT"),
        (add("other", "host", "/w/../x"), "whole path"),
        (add(" ", "host", "/w"), "is empty"),
    ] {
        assert!(machine.fail(&arguments).contains(cause), "{arguments:?}");
    }
    assert!(machine.fail(&["remote", "add", "other", "host", "--local=gone", "--remote=/w"]).contains("no folder"));
    assert_eq!(fs::read_to_string(machine.home.join("config.toml")).unwrap(), saved);
    check(&machine.json(&["remote", "list"]), json!([expected]));

    assert!(machine.fail(&["new", "--remote=bx", "Build"]).contains("There is no remote “bx”"));
    assert!(machine.fail(&["new", "--remote=box", "--background", "Build"]).contains("background job"));
    check(&machine.json(&["new", "--remote=box", "Build"]), json!({"remote": {"name": "box", "sync": null}}));
    check(&machine.json(&["edit", "Build", "--no-remote"]), json!({"remote": null}));
    machine.run(&["remote", "remove", "BOX"]);
    assert_eq!(fs::read_to_string(machine.home.join("config.toml")).unwrap(), "\u{feff}# Mine\r\nretitle = false\r\n");
}
