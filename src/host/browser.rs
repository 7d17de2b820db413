//! Opens the person's browser, as a process that owes nothing to whatever started andon.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// Whether there was a program to open it with.
pub fn open(link: &str, unset: &[&str]) -> bool {
    let chosen = std::env::var("BROWSER").ok().filter(|program| !program.is_empty() && !program.contains([':', '%']));
    let mut openers = chosen.map(|program| open::with_command(link, program)).into_iter().chain(open::commands(link));
    let Some(opener) = openers.find(|opener| which::which(opener.get_program()).is_ok()) else { return false };
    // The shell ends at once, so the browser is no descendant of this process.
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#""$@" &"#, "sh"]).arg(opener.get_program()).args(opener.get_args()).process_group(0);
    // On WSL the link travels in a variable, where PowerShell cannot take it for code.
    shell.envs(opener.get_envs().filter_map(|(name, value)| Some((name, value?))));
    for name in unset {
        shell.env_remove(name);
    }
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok()
}
