//! What is different on WSL2, imitated inside a mount namespace. No test runs Windows.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Machine, Server, eventually, find_program, lacks, skip, write_program};

/// A root without the dot files that mark a container, and a kernel that is Microsoft's.
const AS_WSL: &str = r#"mkdir -p wsl && mount -t tmpfs none wsl &&
    for dir in /*/; do mkdir "wsl$dir" && mount --rbind "$dir" "wsl$dir" || exit; done &&
    echo 'Linux version 6.6.87.2-microsoft-standard-WSL2' > version && mount --bind version wsl/proc/version &&
    PATH=$HOME/bin exec "$(command -v chroot)" wsl "$@""#;
/// As on /mnt/c, what is written on the other side causes no event.
const BEHIND_FUSE: &str = r#"mkdir -p mnt; setpriv --pdeathsig KILL bindfs -f --no-allow-other claude mnt &
    until mountpoint -q mnt; do kill -0 $! || exit; sleep 0.02; done
    CLAUDE_CONFIG_DIR=$HOME/mnt PATH=$HOME/bin exec "$@""#;

fn inside(machine: &Machine, script: &str, arguments: &[&str]) -> Command {
    let mut unshare = machine.program(find_program("unshare").unwrap());
    unshare.env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin").args(["--map-root-user", "--mount", "sh", "-c", script, "sh"]);
    unshare.arg(env!("CARGO_BIN_EXE_andon")).args(arguments);
    unshare
}

fn cannot(machine: &Machine, script: &str) -> bool {
    let output = inside(machine, script, &["--version"]).output().unwrap();
    if !output.status.success() {
        skip(&format!("it cannot be mounted: {}", String::from_utf8_lossy(&output.stderr)));
    }
    !output.status.success()
}

#[test]
fn the_page_opens_through_powershell_and_doctor_says_that_windows_decides_on_sleep() {
    let machine = Machine::new();
    if lacks(&["unshare"]) || cannot(&machine, AS_WSL) {
        return;
    }
    // WSL hands a Windows program only the variables that WSLENV names.
    let powershell =
        r#"case $WSLENV in *OPEN_RS_TARGET*) echo "$OPEN_RS_TARGET";; *) echo none;; esac > "$HOME/opened""#;
    write_program(&machine.root.join("bin/powershell.exe"), powershell);
    let server = machine.serve();
    assert!(inside(&machine, AS_WSL, &[]).output().unwrap().status.success());
    let opened = machine.root.join("opened");
    let link = eventually(|| fs::read_to_string(&opened).ok().filter(|link| link.ends_with('\n')).ok_or(String::new()));
    assert!(link.starts_with(&format!("http://{}/", server.address)), "{link}");

    drop(server);
    machine.config("keep_awake = true");
    let report = String::from_utf8(inside(&machine, AS_WSL, &["doctor"]).output().unwrap().stdout).unwrap();
    assert!(report.contains("cannot be kept awake: Windows decides"), "{report}");
}

#[test]
fn a_config_directory_on_a_mount_without_events_is_polled() {
    let machine = Machine::new();
    machine.session("first").turn("One");
    if lacks(&["unshare", "setpriv", "bindfs"]) || cannot(&machine, BEHIND_FUSE) {
        return;
    }
    let serve = inside(&machine, BEHIND_FUSE, &["serve", "--port", "0", "--no-open"]);
    let server = Server::start(serve, &machine.home);
    server.wait_for_card("first", json!({"title": "One"}));
    machine.session("second").turn("Two");
    server.wait_for_card("second", json!({"title": "Two"}));
    let polling = &server.get("/api/doctor")["sources"][0]["polling"];
    assert_eq!(polling, "it is on a FUSE or virtiofs mount, which may send no events");
}
