//! Projects, the general settings, and programs that come and go.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use crate::support::{Machine, Server, check, find_program};

fn config_of(machine: &Machine) -> String {
    fs::read_to_string(machine.home.join("config.toml")).unwrap()
}

#[test]
fn a_project_is_found_named_hidden_and_reset_in_a_config_that_keeps_its_comments() {
    let machine = Machine::new();
    let shop = machine.repository("shop");
    machine.session_in("one", machine.worktree(&shop, "fix")).turn("Fix login");
    symlink(&shop, machine.root.join("link")).unwrap();
    let written = "\u{feff}# Mine\r\narchive_after = \"7d\" # a week\r\n\r\n[[projects]]\r\npath = \"~/link/\"\r\n\
        name = 'Old' # short\r\npermission_mode = \"Accept-Edits\"\r\n";
    machine.config(written);
    let server = machine.serve();
    let found = json!({"path": shop, "name": "Old", "is_repository": true, "cards": 1});
    check(&server.get("/api/projects"), json!([found]));
    check(&server.get("/api/projects")[0]["settings"], json!({"permission_mode": "acceptEdits"}));

    let template = "- \"Careful\" \\ '''\n{prompt}";
    let set =
        ["project", "set", "old", "--name=Shop", "--hide", "--template", template, "--copy=./.env", "--copy=a/*.key"];
    let settings = json!({"name": "Shop", "hidden": true, "template": template, "copy": [".env", "a/*.key"]});
    check(&machine.json(&set), json!({"settings": settings}));
    check(&server.get("/api/cards"), json!([]));
    assert!(config_of(&machine).starts_with(&written.replace("'Old'", "\"Shop\"")), "{}", config_of(&machine));

    machine.run(&["project", "set", "shop/.claude", "--show", "--template=", "--copy=", "--name=Old"]);
    assert_eq!(config_of(&machine), written.replace("'Old'", "\"Old\""));
    check(&server.get("/api/cards"), json!([{"title": "Fix login"}]));

    check(&machine.json(&["project", "remove", "link"]), json!({"name": "shop", "configured": false}));
    check(&server.post("/api/settings", json!({"archive_after": "2d"}), None).json(), json!({"archive_after": "2d"}));
    assert_eq!(config_of(&machine), "\u{feff}# Mine\r\narchive_after = \"2d\" # a week\r\n");
}

#[test]
fn a_bad_value_is_refused_with_its_cause_and_changes_nothing() {
    let machine = Machine::new();
    let before = "projects = [{ path = \"..\" }]\n";
    machine.config(before);
    let (server, path, long) = (machine.serve(), &machine.root, "x".repeat(20_001));
    let changes = [
        ("/api/projects", json!({"path": "shop"}), "not a full path"),
        ("/api/projects", json!({"path": "~/nowhere"}), "no folder"),
        ("/api/projects", json!({"path": path, "permission_mode": "yolo"}), "acceptEdits"),
        ("/api/projects", json!({"path": path, "copy": ["../.ssh/id"]}), "not inside the project"),
        ("/api/projects", json!({"path": path, "template": long}), "limit is 20000"),
        ("/api/projects", json!({"path": path, "name": "a\nb"}), "one line"),
        ("/api/settings", json!({"archive_after": "soon"}), "72h"),
        ("/api/settings", json!({"editor": "code 'a"}), "quote"),
    ];
    for (route, change, cause) in changes {
        let answer = server.post(route, change, None);
        assert!(answer.status >= 400 && answer.body.contains(cause), "{}", answer.body);
    }
    assert_eq!(config_of(&machine), before);
    server.post("/api/projects", json!({"path": "~/bin", "model": "opus"}), None).json();
    check(&server.get("/api/projects"), json!([{"path": path}, {"name": "bin", "settings": {"model": "opus"}}]));
    drop(server);

    let mistakes = [
        ("[[projects]]\npath = '~'\n[[projects]]\npath = '../'", "line 4: two projects"),
        ("[[projects]]\npath = '~'\npermission_mode = 'yolo'", "line 3: permission_mode"),
        ("[[projects]]\npath = '~'\nhiden = true", "line 3: unknown field `hiden`"),
        ("[[projects]]\npath = ' '", "line 2: a project's path is empty"),
    ];
    for (text, cause) in mistakes {
        machine.config(text);
        let error = machine.fail(&["project", "list"]);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_program_is_missing_until_it_is_installed_named_or_known_to_the_login_shell() {
    let machine = Machine::new();
    let (bin, stand_in) = (machine.root.join("bin"), find_program("true").unwrap());
    let install = |path: &Path| symlink(&stand_in, path).unwrap();
    _ = fs::remove_file(bin.join("tmux"));
    let server = machine.serve();
    check(&server.get("/api/status"), json!({"missing": [{"program": "claude"}, {"program": "tmux"}]}));
    assert!(machine.run(&["doctor"]).contains("apt install tmux"));
    install(&bin.join("tmux"));
    server.wait_for("/api/status", json!({"missing": [{"program": "claude"}]}));

    fs::create_dir(machine.root.join("nvm")).unwrap();
    let claude = machine.root.join("nvm/claude");
    install(&claude);
    let change = json!({"claude": "~/nvm/claude", "offer_hooks": false});
    check(&server.post("/api/settings", change, None).json(), json!({"claude_found": claude}));
    check(&server.get("/api/status"), json!({"missing": [], "offer_hooks": false}));
    drop(server);

    machine.config("");
    fs::write(machine.root.join(".profile"), "echo Welcome; cd /; PATH=$HOME/nvm; export PATH\n").unwrap();
    let mut serve = machine.andon(&["serve", "--port=0", "--no-open"]);
    serve.env("SHELL", "/bin/sh");
    check(&Server::start(serve, &machine.home).get("/api/settings"), json!({"claude": null, "claude_found": claude}));
}

#[test]
fn an_agent_cannot_bring_a_hidden_project_back() {
    let machine = Machine::new();
    let project = machine.repository("secret");
    machine.run(&["project", "set", "secret", "--hide"]);
    let server = machine.serve();
    let headers = [&server.bearer(), "Content-Type: application/json", "andon-mcp: 1"];
    let show = server.raw("POST /api/projects", &headers, &json!({"path": project, "hidden": false}).to_string());
    let remove = server.raw(&format!("DELETE /api/projects?path={}", project.display()), &headers, "");
    assert_eq!([show.status, remove.status], [403, 403]);
    check(&server.get("/api/projects"), json!([{"settings": {"hidden": true}}]));
}
