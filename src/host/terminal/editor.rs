//! The command line that opens a folder, or a line of a file, in each kind of editor.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use crate::host::RunError;

/// Looked for in this order, if the person has named none.
pub const USUAL: [&str; 6] = ["code", "cursor", "zed", "windsurf", "codium", "subl"];

const IN_TERMINAL: [&str; 12] = ["vi", "vim", "nvim", "nano", "pico", "micro", "hx", "helix", "kak", "joe", "mg", "ne"];
/// An editor that cannot start says so at once. One that is still running by then has a window.
const FAILURE_WINDOW: Duration = Duration::from_millis(700);

/// A program, and the person's own arguments.
pub struct Editor {
    pub program: String,
    pub arguments: Vec<String>,
}

impl Editor {
    pub fn name(&self) -> &str {
        Path::new(&self.program).file_stem().and_then(|name| name.to_str()).unwrap_or(&self.program)
    }

    pub fn needs_terminal(&self) -> bool {
        let has = |flags: &[&str]| self.arguments.iter().any(|argument| flags.contains(&argument.as_str()));
        match self.name() {
            "emacs" | "emacsclient" => has(&["-nw", "-t", "--tty", "--no-window-system"]),
            name => IN_TERMINAL.contains(&name) && !has(&["-g", "--remote", "--remote-silent"]),
        }
    }

    /// Paths are absolute, so none can be taken for an option.
    pub fn command_line(&self, folder: &str, file: Option<&str>, line: Option<u32>) -> Vec<String> {
        let line = line.unwrap_or(1).max(1).to_string();
        let (suffixed, prefixed) = (format!("{}:{line}", file.unwrap_or_default()), format!("+{line}"));
        let place: &[&str] = match (file, self.name()) {
            (None, _) => &[folder],
            (_, "code" | "code-insiders" | "codium" | "cursor" | "windsurf") => &[folder, "--goto", &suffixed],
            (_, "zed" | "zeditor" | "subl") => &[folder, &suffixed],
            (_, "hx" | "helix") => &[&suffixed],
            (Some(file), "idea" | "pycharm" | "webstorm" | "goland" | "clion" | "rustrover" | "phpstorm" | "rider") => {
                &[folder, "--line", &line, file]
            }
            (Some(file), "emacs" | "emacsclient" | "gvim" | "mvim" | "gedit") => &[&prefixed, file],
            (Some(file), name) if IN_TERMINAL.contains(&name) => &[&prefixed, file],
            (Some(file), _) => &[file],
        };
        let own = [&self.program].into_iter().chain(&self.arguments).cloned();
        own.chain(place.iter().map(|word| (*word).to_owned())).collect()
    }
}

/// Starts an editor that has a window of its own. It outlives andon, and Ctrl+C in andon's terminal.
pub async fn start(line: &[String], folder: &str, unset: &[&str]) -> Result<(), RunError> {
    let failed = |cause: io::Error| RunError::Failed(cause.to_string());
    let mut command = Command::new(&line[0]);
    command.args(&line[1..]).current_dir(folder).process_group(0);
    for name in unset {
        command.env_remove(name);
    }
    let mut editor =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map_err(failed)?;
    let exit = tokio::spawn(async move { editor.wait().await });
    match tokio::time::timeout(FAILURE_WINDOW, exit).await {
        Ok(Ok(Ok(status))) if !status.success() => Err(RunError::Failed(status.to_string())),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::Editor;

    #[test]
    fn each_editor_gets_the_line_in_its_own_way() {
        for (setting, place, needs_terminal) in [
            ("/usr/bin/code -n", "/w --goto /w/a.rs:7", false),
            ("zed", "/w /w/a.rs:7", false),
            ("/opt/idea.sh", "/w --line 7 /w/a.rs", false),
            ("nvim", "+7 /w/a.rs", true),
            ("vim -g", "+7 /w/a.rs", false),
            ("hx", "/w/a.rs:7", true),
            ("emacsclient -n", "+7 /w/a.rs", false),
            ("emacs -nw", "+7 /w/a.rs", true),
            ("open -a Nova", "/w/a.rs", false),
        ] {
            let mut words = setting.split(' ').map(str::to_owned);
            let editor = Editor { program: words.next().unwrap(), arguments: words.collect() };
            assert_eq!(editor.command_line("/w", Some("/w/a.rs"), Some(7)).join(" "), format!("{setting} {place}"));
            assert_eq!(editor.command_line("/w", None, None).join(" "), format!("{setting} /w"));
            assert_eq!(editor.needs_terminal(), needs_terminal, "{setting}");
        }
    }
}
