//! No hook says that a person said Yes to a dialog. These are the signs that one did.

use crate::board::observed::Tool;

/// A process's start is known in whole seconds, counted from a boot time that is itself rounded down.
const START_ROUNDING_SECONDS: u64 = 2;
const MAX_COMPARED_CHARS: usize = 200;

/// Whether this child of Claude Code is the shell that runs the command which was asked about.
pub fn runs_the_command(ask: &Tool, command_line: &str, started_second: u64) -> bool {
    let Some(command) = ask.label.strip_prefix("Bash: ") else { return false };
    // The shell gets the command inside quotes, which leave its letters and digits alone.
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let whole = letters(command);
    let start: String = whole.chars().take(MAX_COMPARED_CHARS).collect();
    let is_cut = start.len() < whole.len() || command.ends_with('…');
    let is_whole = |rest: &str| is_cut || rest.starts_with("devnull") || rest.starts_with("pwdP");
    started_second + START_ROUNDING_SECONDS >= ask.at.millis() as u64 / 1000
        && command_line.contains("pwd -P")
        && letters(command_line).split(&format!("eval{start}")).skip(1).any(is_whole)
}
