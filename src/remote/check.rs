//! `andon remote check`: tries each thing that a remote needs, and changes nothing on the server.

use std::path::Path;

use tokio::process::Command;

use super::quoted;
use super::ssh::Ssh;
use super::sync::syncer;
use crate::config::{Places, Remote, SyncProgram};
use crate::host::{self, RunError};

/// From here on, any two versions work together.
const LEAST_UNISON: (u32, u32) = (2, 52);

/// What was found and, if that is wrong, a hint.
pub type Finding = (String, Option<String>);

fn wrong(message: String, hint: impl Into<String>) -> Finding {
    (message, Some(hint.into()))
}

pub async fn check(remote: &Remote, places: &Places) -> Vec<Finding> {
    let program = syncer(remote.sync).program();
    let flag = if remote.sync == SyncProgram::Unison { "-version" } else { "version" };
    let mut findings = vec![
        match Path::new(&remote.local).is_dir() {
            true => (format!("{} is a folder here", remote.local), None),
            false => wrong(format!("There is no folder {} here", remote.local), "Correct `local` in config.toml."),
        },
        of_version(program, "here", &host::run(Command::new(program).arg(flag)).await.unwrap_or_default()),
    ];
    let ssh = Ssh::new(&remote.ssh, &places.remotes_dir());
    if let Err(cause) = ssh.connect().await {
        findings.push(wrong(format!("ssh cannot reach {}: {cause}", remote.ssh), ssh_hint(&cause, &remote.ssh)));
        return findings;
    }
    findings.push((format!("ssh reaches {}", remote.ssh), None));
    findings.push(match ssh.run("echo; echo ready").await {
        Ok(answer) if answer == "ready" => ("The server has bash".to_owned(), None),
        other => {
            let cause = other.map_or_else(|cause| cause.to_string(), |_| "it ran something else".to_owned());
            findings
                .push(wrong(format!("The server does not run bash: {cause}"), "Install it, and allow any command."));
            return findings;
        }
    });
    let mut silent = ssh.program("ssh");
    if !host::run(silent.args(ssh.session_options()).args(["--", &remote.ssh, "true"]))
        .await
        .unwrap_or_default()
        .is_empty()
    {
        let hint = "Have its start-up files, such as .bashrc, print only in an interactive shell.";
        findings.push(wrong(format!("The server's shell prints as it starts, which breaks {program}"), hint));
    }
    // Mutagen brings its own agent.
    if remote.sync == SyncProgram::Unison {
        findings.push(of_version(program, "on the server", &ssh.run("unison -version").await.unwrap_or_default()));
    }
    let folder = remote.counterpart(Path::new(&remote.local)).unwrap_or_default();
    let nearest = format!(r#"cd; d={}; until [ -e "${{d:=.}}" ]; do d=$(dirname -- "$d"); done"#, quoted(folder));
    findings.push(match ssh.run(&format!(r#"{nearest}; [ -d "$d" ] && [ -w "$d" ]"#)).await {
        Ok(_) => (format!("{} can be written on the server", remote.remote), None),
        Err(_) => wrong(format!("{} cannot be written on the server", remote.remote), "Choose a folder of your own."),
    });
    findings
}

fn of_version(program: &str, side: &str, printed: &str) -> Finding {
    let Some(version) = printed.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit())) else {
        let hint = format!(
            "Install it, with `apt install {program}` or `brew install {program}`, on the PATH of a shell that is not a login."
        );
        return wrong(format!("{program} is not installed {side}"), hint);
    };
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    match program == "unison" && (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) < LEAST_UNISON {
        true => wrong(format!("{program} {version} {side} is too old"), "Install 2.52 or later."),
        false => (format!("{program} {version} is installed {side}"), None),
    }
}

fn ssh_hint(cause: &RunError, target: &str) -> String {
    match cause.to_string() {
        _ if matches!(cause, RunError::Missing) => "Install OpenSSH's client.".to_owned(),
        said if said.contains("Host key") => format!("Run `ssh {target}` once, and check the key that it shows."),
        said if said.contains("Permission denied") => {
            "andon cannot ask for a password. Put your key on the server, and into the agent with `ssh-add`.".to_owned()
        }
        _ => format!("See whether `ssh {target}` works."),
    }
}
