//! `andon service`, and the server as a service runs it.

mod launchd;
#[cfg(target_os = "linux")]
mod systemd;

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Machine, Running, eventually};

/// Everything that a unit or a property list gives a meaning to.
const AWKWARD: &str = r#"o'k "100%h" ${HOME} \n <&> 板"#;

/// andon behind a link, as a package manager installs it.
fn link_andon(machine: &Machine, folder: &str) -> PathBuf {
    let link = machine.root.join(folder).join("andon");
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_andon"), &link).unwrap();
    link
}

#[test]
fn a_service_waits_for_the_running_server_and_never_logs_the_token() {
    let machine = Machine::new();
    let (mut first, log) = (machine.serve(), machine.root.join("journal"));
    let file = File::create(&log).unwrap();
    let mut serve = machine.andon(&["serve", "--service", "--port", "0"]);
    let service =
        Running(serve.env("ANDON_LOG", "trace").stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap());
    let logged = |words: &str| {
        eventually(|| {
            let text = fs::read_to_string(&log).unwrap();
            if text.contains(words) { Ok(text) } else { Err(text) }
        })
    };
    logged("takes over when that one ends");
    first.process.kill();
    let text = logged("andon is running at http://127.0.0.1:");
    let server: Value = serde_json::from_slice(&fs::read(machine.home.join("server.json")).unwrap()).unwrap();
    assert_eq!((server["pid"].clone(), server["token"].clone()), (service.0.id().into(), first.token.clone().into()));
    assert!(!text.contains(&first.token) && !text.contains("No browser"), "{text}");
}

#[test]
fn without_a_manager_nothing_is_written_and_the_hint_says_what_to_do() {
    let machine = Machine::new();
    for action in ["install", "status", "uninstall"] {
        let refusal = machine.fail(&["service", "--manager=systemd", action]);
        assert!(refusal.contains("systemctl is not installed") && refusal.contains("systemd=true"), "{refusal}");
    }
    assert!(!machine.root.join(".config").exists());

    let output = machine.andon(&["service", "install", "--dry-run"]).env("EDITOR", "vi\nUser=root").output().unwrap();
    assert!(output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains("EDITOR is not one line"));
    machine.config("prot = 1");
    assert!(machine.fail(&["service", "install"]).contains("line 1"));
}
