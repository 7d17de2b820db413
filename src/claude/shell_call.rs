//! What Claude Code hands its shell for a Bash call: a preamble, the command, and a file for the folder that it ends in.

use std::path::{Path, PathBuf};

/// It must name a program called `bash`, or Claude Code ignores it. Hooks do not go through it.
pub const SHELL_VARIABLE: &str = "CLAUDE_CODE_SHELL";

#[derive(Debug, PartialEq)]
pub struct ShellCall {
    pub command: String,
    pub folder_file: PathBuf,
}

impl ShellCall {
    /// `None` for the scripts by which Claude Code learns about its shell.
    pub fn read(script: &str) -> Option<Self> {
        const EVAL: &str = "&& eval ";
        let (body, file) = script.rsplit_once(" && pwd -P >| ")?;
        let [file] = <[String; 1]>::try_from(shlex::split(file)?).ok()?;
        let command = body.match_indices(EVAL).find_map(|(at, _)| {
            let mut words = shlex::split(&body[at + EVAL.len()..])?.into_iter();
            words.next().filter(|_| words.as_slice().is_empty() || words.as_slice() == ["<", "/dev/null"])
        })?;
        Some(Self { command, folder_file: file.into() })
    }

    /// Such as the output of a background command, or a tool result that was too long.
    pub fn names_session_files(&self, claude_dir: &Path) -> bool {
        self.command.contains("/tmp/claude-") || self.command.contains(&*claude_dir.join("projects").to_string_lossy())
    }
}

/// Whether it has the ending of a Bash call, even one that `read` does not understand.
pub fn looks_like_call(script: &str) -> bool {
    script.trim_end_matches('\'').ends_with("-cwd")
}

/// Arguments that tell the model something for the whole session.
pub fn briefing_arguments(text: String) -> [String; 2] {
    ["--append-system-prompt".to_owned(), text]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::board::seeded(200))]

        #[test]
        fn any_command_comes_back_as_it_was(
            command in r#"(&& eval | && pwd -P >\| x| < /dev/null|['"\\\n#$é a]){1,12}"#,
            input in "( < /dev/null)?",
        ) {
            let preamble = "source /s.sh || true && { 'eval' 'a && b'; } && eval \"$(hook)\" && true";
            let quoted = command.replace('\'', r#"'"'"'"#);
            let script = format!("{preamble} && eval '{quoted}'{input} && pwd -P >| '/t mp/claude-1-cwd'");
            prop_assert_eq!(ShellCall::read(&script), Some(ShellCall { command, folder_file: "/t mp/claude-1-cwd".into() }));
            prop_assert!(looks_like_call(&script) && !looks_like_call(preamble) && ShellCall::read(preamble).is_none());
        }
    }
}
