//! An sshd in the rig that sees neither the project nor `/tmp`, and the ways to run a command on it.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::rig::{Rig, andon, in_the_rig, run};
use crate::support::{eventually, lacks};

pub const PROJECT: &str = "/home/dev/project";
/// The project's folder on the server, as the server knows it and as the test finds it.
pub const THERE: &str = "/home/dev/the \"build\" box's $dir";
pub const BEHIND: &str = "/home/dev/server/the \"build\" box's $dir";

pub fn with_ssh(story: fn(&Rig)) {
    if !lacks(&["ssh", "unison", "/usr/sbin/sshd"]) {
        in_the_rig(story);
    }
}

pub struct Sshd(Child);

impl Sshd {
    /// It is the remote `box`.
    pub fn set_up(flags: &[&str]) -> Self {
        for folder in ["/home/dev/.ssh", "/home/dev/server"] {
            fs::create_dir(folder).unwrap();
        }
        for key in ["/home/dev/.ssh/id_ed25519", "/home/dev/server/host"] {
            run("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", key]);
        }
        fs::copy("/home/dev/.ssh/id_ed25519.pub", "/home/dev/server/authorized").unwrap();
        let host = fs::read_to_string("/home/dev/server/host.pub").unwrap();
        fs::write("/home/dev/.ssh/known_hosts", format!("[127.0.0.1]:2222 {host}")).unwrap();
        fs::write("/home/dev/.ssh/config", "Host box\nHostName 127.0.0.1\nPort 2222\nSendEnv *\n").unwrap();
        let settings = "ListenAddress 127.0.0.1:2222\nHostKey /home/dev/host\nAuthorizedKeysFile authorized\n\
            StrictModes no\nPidFile none\nAcceptEnv *_KEY\n";
        fs::write("/home/dev/server/sshd_config", settings).unwrap();
        fs::write("/home/dev/server/.profile", "echo Welcome; export SIDE=server\n").unwrap();
        andon(&[&["remote", "add", "box", "box", "--local", PROJECT, "--remote", THERE], flags].concat());
        Self::start()
    }

    pub fn start() -> Self {
        let hidden = "mount --bind /home/dev/server /home/dev && mount -t tmpfs none /tmp && cd / && \
            exec unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -f /home/dev/sshd_config";
        let sshd = Command::new("unshare").args(["--map-root-user", "--mount", "sh", "-c", hidden]).spawn().unwrap();
        eventually(|| std::net::TcpStream::connect("127.0.0.1:2222").map_err(|cause| cause.to_string()));
        Self(sshd)
    }

    /// Ends its connections, and not what they run.
    pub fn cut(&self) {
        let children = |pid: &str| fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap_or_default();
        let monitors = children(&self.0.id().to_string());
        let sessions: String = monitors.split_whitespace().map(children).collect();
        run("sh", &["-c", &format!("kill -9 {monitors} {sessions}; true")]);
    }

    pub fn stop(mut self) {
        // So that no new connection comes between the two.
        run("sh", &["-c", &format!("kill -STOP {}", self.0.id())]);
        self.cut();
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Gives the card, once Claude Code waits for a prompt.
pub fn start_card(rig: &Rig, flags: &[&str]) -> String {
    let new = ["new", "--start", "--remote=BOX", "--permission-mode=acceptEdits"];
    fs::create_dir_all("/home/dev/.claude").unwrap();
    fs::write("/home/dev/.claude/settings.json", json!({"permissions": {"allow": ["Bash"]}}).to_string()).unwrap();
    let card = andon(&[&new, flags, &["--", "[[say Ready.]]"]].concat())["id"].as_str().unwrap().to_owned();
    rig.server.wait_for_card(&card, json!({"detail": "Ready.", "remote": {"sync": {"state": "synced"}}}));
    card
}

/// What the model is told of a command that it ran.
#[track_caller]
pub fn claude_runs(card: &str, command: &str) -> String {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let label = format!("call-{}.", CALLS.fetch_add(1, Ordering::Relaxed));
    andon(&["send", card, "--", &format!("{label} [[bash {command}]]")]);
    eventually(|| {
        let log = fs::read_to_string("/home/dev/api-requests.jsonl").unwrap();
        let result_in = |line: &str| {
            let messages = serde_json::from_str::<Value>(line).ok()?["body"]["messages"].take();
            let since = messages.as_array()?.iter().skip_while(|message| !message.to_string().contains(&label));
            let mut blocks = since.skip(1).filter_map(|message| message["content"].as_array()).flatten();
            let content = &blocks.find(|block| block["type"] == "tool_result")?["content"];
            Some(content.as_str().map_or_else(|| content.to_string(), str::to_owned))
        };
        log.lines().rev().take(4).find_map(result_in).ok_or_else(|| format!("{command} has no result"))
    })
}

/// The shell that a card was given, called as Claude Code calls it.
pub struct Shell {
    program: PathBuf,
    pub dir: PathBuf,
}

impl Shell {
    pub fn of(rig: &Rig, card: &str) -> Self {
        let card = rig.server.get(&format!("/api/cards/{card}"));
        let variables = fs::read_to_string(format!("/proc/{}/environ", rig.session_file(&card)["pid"])).unwrap();
        let program = variables.split('\0').find_map(|pair| pair.strip_prefix("CLAUDE_CODE_SHELL=")).unwrap().into();
        Self { program, dir: card["worktree"].as_str().unwrap_or(PROJECT).into() }
    }

    pub fn command(&self, command: &str) -> Command {
        let quoted = command.replace('\'', r#"'"'"'"#);
        let mut shell = Command::new(&self.program);
        shell.args(["-c", &format!("true && eval '{quoted}' < /dev/null && pwd -P >| /tmp/claude-0000-cwd")]);
        shell.current_dir(&self.dir).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        shell
    }

    pub fn output(&self, command: &str) -> Output {
        self.command(command).output().unwrap()
    }

    /// Standard error and then standard output, of a command that succeeds.
    #[track_caller]
    pub fn says(&self, command: &str) -> String {
        let output = self.output(command);
        let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(output.status.success(), "{command}: {said}");
        said
    }
}

#[track_caller]
pub fn wait_for_file(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    eventually(|| fs::read_to_string(path).ok().filter(|text| !text.is_empty()).ok_or(format!("no {path:?}")))
}

#[track_caller]
pub fn wait_for_end(pid: &str) {
    eventually(|| match fs::read_to_string(format!("/proc/{}/status", pid.trim())) {
        Ok(status) if !status.contains("State:\tZ") => Err(status),
        _ => Ok(()),
    });
}
