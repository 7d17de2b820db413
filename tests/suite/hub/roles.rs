//! Every route of the hub's OpenAPI document, as nobody, as a machine and as each role.

use serde_json::{Value, json};

use super::stage::{Person, on_both, text};
use crate::support::Machine;

const OPEN: [&str; 6] = ["is_alive", "is_ready", "sign_in", "inspect_invitation", "accept_invitation", "admit_machine"];
const OF_MACHINES: [&str; 4] = ["open_link", "end_membership", "list_peers", "hand_over"];
const OF_ADMINS: [&str; 2] = ["change_role", "remove_person"];
const READS_OF_MEMBERS: [&str; 4] = ["list_terminals", "get_screen", "view_terminal", "list_invitations"];
const CHANGES_OF_VIEWERS: [&str; 4] = ["sign_out", "change_password", "issue_token", "revoke_credential"];

/// Written apart from the router, so that a new route which changes something cannot be a viewer's by mistake.
fn least_role(method: &str, id: &str) -> &'static str {
    match () {
        _ if OPEN.contains(&id) => "anyone",
        _ if OF_MACHINES.contains(&id) => "machine",
        _ if OF_ADMINS.contains(&id) => "admin",
        _ if CHANGES_OF_VIEWERS.contains(&id) || (method == "get" && !READS_OF_MEMBERS.contains(&id)) => "viewer",
        _ => "member",
    }
}

#[test]
fn every_route_admits_just_the_roles_that_it_names() {
    on_both(|hub, _| {
        let machine = Machine::new();
        let _server = hub.join(&machine, "laptop", &[]);
        let membership: Value =
            serde_json::from_slice(&std::fs::read(machine.home.join("membership.json")).unwrap()).unwrap();
        // With API tokens, which signing out does not end.
        let with_token = |role| {
            let issued = hub
                .person(&format!("a-{role}"), role)
                .send("POST /api/team/credentials", json!({"name": "test"}))
                .json();
            (role, Person(hub, text(&issued["token"]).to_owned()))
        };
        let mut callers = vec![("nobody", hub.nobody()), ("nobody", Person(hub, "0".repeat(64)))];
        callers.extend(["viewer", "member", "admin"].map(with_token));
        callers.push(("machine", Person(hub, text(&membership["token"]).to_owned())));

        let document = hub.get("/api/openapi.json");
        let paths = document["paths"].as_object().unwrap();
        let mut routes: Vec<_> =
            paths.iter().flat_map(|(path, all)| all.as_object().unwrap().iter().map(move |one| (path, one))).collect();
        routes.sort_by_key(|(_, (_, operation))| operation["operationId"] == "end_membership");
        assert!(routes.len() > 50);
        let rank = |role| ["viewer", "member", "admin"].iter().position(|known| *known == role);
        for (path, (method, operation)) in routes {
            let least = least_role(method, text(&operation["operationId"]));
            assert_eq!(operation["x-andon-role"], least, "{method} {path}");
            let request = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            if path.starts_with("/api/") {
                for header in ["Origin: https://example.com", "Host: example.com", "Sec-Fetch-Site: cross-site"] {
                    assert_eq!(hub.raw(&request, &[&hub.bearer(), header], "").status, 403, "{request} {header}");
                }
            }
            for (role, caller) in &callers {
                let refusal = match (rank(least), rank(role)) {
                    _ if least == "anyone" || least == *role => None,
                    (Some(least), Some(role)) => (role < least).then_some(403),
                    _ => Some(401),
                };
                let response = caller.send(&request, json!(null));
                let status = Some(response.status).filter(|status| matches!(status, 401 | 403 | 405 | 500..));
                assert_eq!(status, refusal, "{request} as {role}: {}", response.body);
            }
        }
        assert_eq!(hub.nobody().send("GET /api/openapi.json", json!(null)).status, 401);
        // What only a machine's own server does is not there at all.
        assert_eq!(hub.admin().send("GET /api/settings", json!(null)).status, 404);
    });
}
