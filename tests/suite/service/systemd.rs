//! The unit, under a real `systemd --user` that has a control group, a `/run` and a home of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

use super::{AWKWARD, link_andon};
use crate::support::{Machine, Running, check, eventually, find_program, lacks, skip, write_program};

const BOOT: &str = r#"echo $$ > "$0/cgroup.procs" && exec unshare --map-root-user --mount --cgroup sh -c '
    mount -t tmpfs none /run && mkdir -p /run/systemd/system && mount -t cgroup2 none /sys/fs/cgroup &&
    exec /lib/systemd/systemd --user --log-target=null'"#;

struct Systemd {
    process: Running,
    group: PathBuf,
    machine: Machine,
}

impl Systemd {
    fn boot() -> Option<Self> {
        if lacks(&["systemctl", "unshare", "nsenter", "tmux"]) {
            return None;
        }
        let mut machine = Machine::new();
        machine.home = machine.root.join(AWKWARD);
        machine.config("port = 0");
        let Some(group) = new_control_group(&machine) else {
            skip("no control group can be made");
            return None;
        };
        let mut shell = machine.program("/bin/sh");
        shell.env("PATH", "/usr/bin:/bin").env("XDG_RUNTIME_DIR", &machine.root);
        // The service must get these from its unit.
        shell.env_remove("ANDON_HOME").env_remove("CLAUDE_CONFIG_DIR");
        let process = Running(shell.args(["-c", BOOT]).arg(&group).spawn().unwrap());
        // In the same namespace, where systemctl sees a machine that systemd has booted.
        let enter = format!("nsenter --target {} --user --mount --preserve-credentials", process.0.id());
        write_program(
            &machine.root.join("bin/systemctl"),
            &format!("PATH=/usr/bin:/bin exec {enter} systemctl \"$@\""),
        );
        let mut systemd = Self { process, group, machine };
        let is_up = eventually(|| match systemd.process.0.try_wait().unwrap() {
            Some(_) => Ok(false),
            None => systemd.command("systemctl", &["--user", "show"]).status.success().then_some(true).ok_or("".into()),
        });
        if !is_up {
            skip("systemd cannot run in a namespace");
        }
        is_up.then_some(systemd)
    }

    fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.machine.program(program.as_ref());
        command.env("XDG_RUNTIME_DIR", &self.machine.root);
        command
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Output {
        self.program(program).args(arguments).output().unwrap()
    }

    #[track_caller]
    fn service_of(&self, andon: &Path, arguments: &[&str]) -> Value {
        let output = self.command(andon, &[&["service", "--json"], arguments].concat());
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    #[track_caller]
    fn service(&self, arguments: &[&str]) -> Value {
        self.service_of(env!("CARGO_BIN_EXE_andon").as_ref(), arguments)
    }

    fn refusal(&self, action: &str) -> String {
        let output = self.command(env!("CARGO_BIN_EXE_andon"), &["service", action]);
        assert!(!output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    fn systemctl(&self, verb: &str) {
        let output = self.command("systemctl", &["--user", verb, "andon"]);
        assert!(output.status.success(), "{output:?}");
    }

    #[track_caller]
    fn wait_for(&self, state: &str) -> Value {
        eventually(|| {
            let status = self.service(&["status"]);
            if status["state"] == state { Ok(status) } else { Err(status.to_string()) }
        })
    }

    fn unit(&self) -> PathBuf {
        self.machine.root.join(".config/systemd/user/andon.service")
    }

    /// Has the service start tmux, and gives a check that the pane's process still runs.
    fn start_session(&self) -> impl Fn() -> bool {
        self.machine.session_in("one", &self.machine.root).turn("Fix login");
        eventually(|| {
            let output = self.command(env!("CARGO_BIN_EXE_andon"), &["shell", "--detach", "one"]);
            if output.status.success() { Ok(()) } else { Err(format!("{output:?}")) }
        });
        let ask = |format| self.command("tmux", &["list-panes", "-a", "-F", format]).stdout;
        let server = String::from_utf8(ask("#{pid}")).unwrap();
        let group = fs::read_to_string(format!("/proc/{}/cgroup", server.trim())).unwrap();
        assert!(group.contains("/andon.service"), "{group}");
        let pane = ask("#{pane_pid} #{pane_dead}");
        move || ask("#{pane_pid} #{pane_dead}") == pane
    }
}

/// Below this process's own, since systemd takes over every process in the group that it starts in.
fn new_control_group(machine: &Machine) -> Option<PathBuf> {
    let own = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = own.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let roots = ["/sys/fs/cgroup", "/sys/fs/cgroup/unified"].map(Path::new);
    let root = roots.into_iter().find(|root| root.join("cgroup.controllers").exists())?;
    let group = root.join(own).join(format!("andon-test{}", machine.root.file_name()?.display()));
    fs::create_dir(&group).ok().map(|()| group)
}

fn remove_groups(group: &Path) -> std::io::Result<()> {
    let below = fs::read_dir(group)?.flatten().map(|entry| entry.path());
    below.filter(|path| path.is_dir()).try_for_each(|path| remove_groups(&path))?;
    fs::remove_dir(group)
}

impl Drop for Systemd {
    fn drop(&mut self) {
        _ = fs::write(self.group.join("cgroup.kill"), "1");
        self.process.kill();
        eventually(|| remove_groups(&self.group).map_err(|error| error.to_string()));
    }
}

#[test]
fn systemd_analyze_accepts_the_unit() {
    if lacks(&["systemd-analyze"]) {
        return;
    }
    let machine = Machine::new();
    let verify = |unit: &[u8]| {
        fs::write(machine.root.join("andon.service"), unit).unwrap();
        let mut analyze = machine.program(find_program("systemd-analyze").unwrap());
        analyze.env("XDG_RUNTIME_DIR", &machine.root).args(["--user", "verify", "./andon.service"]);
        let output = analyze.output().unwrap();
        // A line that it cannot read is only a warning.
        let complaints = String::from_utf8(output.stderr).unwrap();
        if output.status.success() && !complaints.contains("andon.service") { Ok(()) } else { Err(complaints) }
    };
    for folder in ["plain", "my 100%h", AWKWARD] {
        let mut andon = machine.program(link_andon(&machine, folder));
        let unit = andon.args(["service", "install", "--dry-run"]).env("ANDON_HOME", AWKWARD).output().unwrap().stdout;
        assert_eq!(verify(&unit), Ok(()));
        assert!(verify(String::from_utf8(unit).unwrap().replace("=process", "=proces").as_bytes()).is_err());
    }
}

#[test]
fn sessions_outlive_every_stop_restart_crash_and_upgrade_of_the_service() {
    let Some(systemd) = Systemd::boot() else { return };
    check(&systemd.service(&["status"]), json!({"state": "absent", "written_by": null}));
    let first = systemd.service_of(&link_andon(&systemd.machine, "my 100%h"), &["install"]);
    check(&first, json!({"state": "running", "starts_at_login": true, "written_by": "andon"}));
    assert!(fs::read_to_string(systemd.unit()).unwrap().contains("/my 100%%h/andon"));
    let session_lives = systemd.start_session();

    systemd.systemctl("stop");
    check(&systemd.service(&["status"]), json!({"state": "stopped", "pid": null, "url": null}));
    assert!(session_lives());
    systemd.systemctl("start");
    systemd.systemctl("restart");
    let second = systemd.wait_for("running");
    assert!(session_lives());

    let upgraded = systemd.service_of(&link_andon(&systemd.machine, AWKWARD), &["install"]);
    assert!(upgraded["state"] == "running" && upgraded["pid"] != second["pid"] && session_lives());

    let pid = rustix::process::Pid::from_raw(upgraded["pid"].as_i64().unwrap().try_into().unwrap()).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
    systemd.wait_for("failed");
    let mut by_hand = systemd.machine.serve();
    assert!(systemd.wait_for("waiting")["warnings"].to_string().contains(&by_hand.process.0.id().to_string()));
    by_hand.process.kill();
    systemd.wait_for("running");
    assert!(session_lives());

    check(&systemd.service(&["uninstall"]), json!({"state": "absent", "pid": null, "starts_at_login": false}));
    assert!(session_lives() && !systemd.unit().exists());
    check(&systemd.service(&["uninstall"]), json!({"state": "absent"}));
}

#[test]
fn a_unit_that_a_person_wrote_or_edited_is_never_lost() {
    let Some(systemd) = Systemd::boot() else { return };
    let (unit, own) = (systemd.unit(), "[Service]\nExecStart=/bin/true\n");
    let backup = |number: u8| unit.with_added_extension(format!("backup-{number}"));
    fs::create_dir_all(unit.parent().unwrap()).unwrap();
    fs::write(&unit, own).unwrap();
    assert!(systemd.refusal("install").contains("andon did not write it"));
    assert_eq!(fs::read_to_string(&unit).unwrap(), own);
    check(&systemd.service(&["install", "--force"]), json!({"state": "running"}));

    let written = fs::read_to_string(&unit).unwrap();
    fs::write(&unit, format!("\u{feff}{}", written.replace('\n', "\r\n"))).unwrap();
    check(&systemd.service(&["status"]), json!({"written_by": "andon"}));

    let edited = written.replace("KillMode=process", "KillMode=mixed");
    fs::write(&unit, &edited).unwrap();
    assert!(systemd.command("systemctl", &["--user", "daemon-reload"]).status.success());
    let session_lives = systemd.start_session();
    assert!(["install", "uninstall"].iter().all(|action| systemd.refusal(action).contains("has been edited")));
    check(&systemd.service(&["uninstall", "--force"]), json!({"state": "absent"}));
    assert!(session_lives());
    assert_eq!([1, 2].map(|number| fs::read_to_string(backup(number)).unwrap()), [own, &edited]);
}

#[test]
fn the_unit_is_found_though_the_shell_has_another_config_folder_and_it_holds_no_secret() {
    let Some(systemd) = Systemd::boot() else { return };
    let folder = systemd.machine.root.join("dotfiles");
    let run = |action| {
        let mut andon = systemd.program(env!("CARGO_BIN_EXE_andon"));
        andon.env("XDG_CONFIG_HOME", &folder).env("ANTHROPIC_API_KEY", "sk-secret");
        let output = andon.args(["service", action]).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let said = run("install");
    assert!(said.contains("is running at") && said.contains("do not get ANTHROPIC_API_KEY"), "{said}");
    assert!(!fs::read_to_string(folder.join("systemd/user/andon.service")).unwrap().contains("sk-secret"));
    let session_lives = systemd.start_session();
    assert!(run("uninstall").contains("not installed") && session_lives());
    assert!(systemd.unit().symlink_metadata().is_err());
}
