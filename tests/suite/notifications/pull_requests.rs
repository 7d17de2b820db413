use serde_json::{Value, json};

use super::AT_ONCE;
use super::mock::Mock;
use crate::support::check;
use crate::support::github::with_github;

#[test]
fn failed_checks_requested_changes_and_a_merge_are_each_told_once() {
    with_github(|machine, github| {
        let mock = Mock::start();
        let channel =
            format!("kind = \"webhook\"\nurl = \"{}/hook/\"\nsecret = \"whsec_{}\"", mock.url, "a".repeat(32));
        machine.config(&format!("{AT_ONCE}[notifications.channels.hook]\n{channel}"));
        machine.session("greet").aged(600).turn("Greet").pull_request("example/shop", 1);
        github.pull_request("example/shop", 1, json!({"title": "Greet people"}));
        let server = machine.serve();
        let change = |change: Value| {
            github.pull_request("example/shop", 1, change);
            machine.run(&["github", "refresh"]);
        };
        let told = |number: usize, reason: &str| {
            let text = mock.request("hook", number).text;
            assert!(
                text.contains(&format!("\"reason\":\"{reason}\"")) && text.contains("example/shop#1 Greet people"),
                "{text}"
            );
        };
        let failed = |name: &str| json!({"name": name, "conclusion": "FAILURE"});
        change(json!({}));
        change(json!({"checks": [failed("test")]}));
        told(1, "checks_failed");
        change(json!({"checks": [failed("test"), failed("lint")]}));
        change(json!({"reviews": [{"state": "CHANGES_REQUESTED"}]}));
        told(2, "changes_requested");

        check(&machine.json(&["notify", "set", "--pull-requests", "Merged"]), json!({"pull_requests": ["merged"]}));
        change(json!({"checks": []}));
        change(json!({"checks": [failed("test")]}));
        change(json!({"state": "MERGED"}));
        told(3, "merged");
        server.wait_for_card("greet", json!({"column": "done"}));
    });
}
