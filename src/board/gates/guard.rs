//! While any gate exists, a call that could take the gates away, or answer for the person, asks.

use std::path::{Path, PathBuf};

use super::call::Access;
use super::command::Pattern;
use super::path::Glob;
use super::shell::Run;
use super::{Fit, Inquiry, Verdict, shown};

/// What stands in the place of a gate's name.
pub const GUARD_NAME: &str = "andon";

const COMMANDS: [&str; 17] = [
    "andon approve",
    "andon deny",
    "andon answer",
    "andon gate add",
    "andon gate remove",
    "andon hooks install",
    "andon hooks uninstall",
    "andon pair",
    "andon join",
    "andon share",
    "andon hub invite",
    "andon forget",
    "cargo uninstall andon",
    "brew uninstall andon",
    "brew remove andon",
    "brew unlink andon",
    "claude --bare",
];

pub struct OwnFiles {
    /// They hold tokens, so even reading them asks.
    pub private: Vec<PathBuf>,
    /// Inside those, what Claude is meant to read.
    pub open: Vec<PathBuf>,
    /// The program, and the settings that call it.
    pub fixed: Vec<PathBuf>,
}

impl Inquiry<'_> {
    pub fn guard(&self, own: OwnFiles) -> Option<Verdict> {
        let why = self.guard_commands().or_else(|| self.guard_files(own))?;
        Some(Verdict::ask(GUARD_NAME, why))
    }

    fn guard_commands(&self) -> Option<String> {
        let (command, reading) = (self.call.command.as_ref()?, self.reading());
        let names_andon = command.contains("andon");
        if names_andon || command.contains("claude") {
            let fits = |text: &&str| {
                let least = if text.contains("andon") && names_andon { Fit::Perhaps } else { Fit::Yes };
                let mut named = reading.runs.iter().filter(|run| text.starts_with(&format!("{} ", run.program)));
                Pattern::new(text).is_ok_and(|pattern| named.any(|run| !only_helps(run) && pattern.fit(run) >= least))
            };
            if let Some(text) = COMMANDS.into_iter().find(fits) {
                return Some(format!("It runs {text}, which is for a person to do while gates are set."));
            }
        }
        if self.call.names_hook_setting && reading.runs.iter().any(|run| run.program == "claude") {
            return Some("It may start Claude Code without the hooks that enforce your gates.".to_owned());
        }
        reading.trouble.filter(|_| names_andon || command.contains(".claude/settings")).map(|trouble| trouble.why())
    }

    fn guard_files(&self, mut own: OwnFiles) -> Option<String> {
        let (disk, files) = (self.machine.disk, Some(self.files()).filter(|files| !files.is_empty())?);
        // A repository may lie in the folder that `ANDON_HOME` names.
        let is_inside = |path: &Path| own.private.iter().any(|folder| path.starts_with(folder) && path != folder);
        let checkout = is_inside(&self.call.dir).then(|| disk.checkout(&self.call.dir)).flatten();
        own.open.extend(checkout.map(|checkout| checkout.root).filter(|root| is_inside(root)));
        let globs = |paths: &[PathBuf], excepts| -> Vec<Glob> {
            paths.iter().flat_map(|path| Glob::exactly(path, excepts, disk)).collect()
        };
        let (mut private, fixed) = (globs(&own.private, false), globs(&own.fixed, false));
        private.extend(globs(&own.open, true));
        let is_settings = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.contains("settings") && name.ends_with(".json")
        };
        files.iter().find_map(|file| {
            if let Some((_, path)) = file.fit(&private, None, disk) {
                return Some(format!("It touches {}, where andon keeps its own files.", shown(path)));
            }
            let file = Some(file).filter(|file| file.access != Access::Read)?;
            if let Some((_, path)) = file.fit(&fixed, None, disk) {
                return Some(format!("It changes {}, which your gates depend on.", shown(path)));
            }
            let path = file.paths().find(|path| self.call.names_hook_setting && is_settings(path))?;
            Some(format!("It may turn off the hooks that enforce your gates, in {}.", shown(path)))
        })
    }
}

/// After `--`, or as an option's value, `--help` would be text.
fn only_helps(run: &Run) -> bool {
    run.arguments.iter().find(|word| word.starts_with('-')).is_some_and(|word| word == "--help" || word == "-h")
}
