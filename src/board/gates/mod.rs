//! Gates: rules that a person sets in advance, and whether a tool call meets one. `docs/gates.md` has their meaning.

pub mod call;
mod command;
mod guard;
mod path;
mod presets;
mod rule;
mod shell;
#[cfg(test)]
mod tests;
mod wildcard;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use self::call::{Access, Call, Machine, Touch};
use self::command::Pattern;
pub use self::guard::{GUARD_NAME, OwnFiles};
use self::path::{File, Glob};
pub use self::presets::{Preset, presets};
pub use self::rule::{Gate, MAX_GATES};
use self::shell::{Reading, Run, UNKNOWN};
use super::ask::GateHold;
use super::text::one_line;

const MAX_SHOWN_CHARS: usize = 160;

/// Those that a shell command would run, as far as its text shows.
pub fn programs_of(command: &str) -> impl Iterator<Item = String> {
    shell::read(command, Path::new("/"), &Default::default()).runs.into_iter().map(|run| run.program)
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Otherwise it asks.
    pub denies: bool,
    /// The call is known to fit, and is not held merely because that cannot be ruled out.
    pub is_sure: bool,
    pub hold: GateHold,
}

impl Verdict {
    pub fn ask(name: &str, why: String) -> Self {
        Self { denies: false, is_sure: false, hold: GateHold { name: name.to_owned(), why } }
    }

    /// Deny beats ask, and a sure hit beats a doubt. Among equals the first wins.
    pub fn strongest(verdicts: impl IntoIterator<Item = Self>) -> Option<Self> {
        verdicts.into_iter().min_by_key(|verdict| (!verdict.denies, !verdict.is_sure))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    /// It depends on something that is known only when the command runs.
    Perhaps,
    Yes,
}

impl Fit {
    fn sure(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

/// A gate that is ready for many calls. Each part is prepared when a call first needs it.
pub struct Rule<'a> {
    pub gate: &'a Gate,
    commands: OnceCell<Vec<Pattern>>,
    globs: OnceCell<Vec<Glob>>,
    project: OnceCell<Option<PathBuf>>,
}

impl<'a> Rule<'a> {
    pub fn new(gate: &'a Gate) -> Self {
        Self { gate, commands: OnceCell::new(), globs: OnceCell::new(), project: OnceCell::new() }
    }
}

/// One call, which is parsed and looked up on the disk at most once, however many gates there are.
pub struct Inquiry<'a> {
    call: &'a Call,
    machine: &'a Machine<'a>,
    /// Where the session began, if that is known.
    began_in: Option<&'a Path>,
    reading: OnceCell<Reading>,
    files: OnceCell<Vec<File>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(call: &'a Call, machine: &'a Machine<'a>, began_in: Option<&'a Path>) -> Self {
        Self { call, machine, began_in, reading: OnceCell::new(), files: OnceCell::new() }
    }

    /// Whether the call belongs to the gate's card is for the caller to say.
    pub fn judge(&self, rule: &Rule) -> Option<Verdict> {
        let (gate, disk) = (rule.gate, self.machine.disk);
        let project = || rule.project.get_or_init(|| Some(disk.resolve(Path::new(gate.project.as_ref()?)))).as_deref();
        let applies = |place: &Path| {
            let places = [&*self.call.dir, place].into_iter().chain(self.began_in);
            let mut homes = places.flat_map(|place| path::homes(place, disk));
            project().is_none_or(|project| homes.any(|home| home.starts_with(project)))
        };
        let verdict = |fit: Fit, why: String| {
            let is_sure = fit == Fit::Yes;
            Verdict { denies: gate.deny && is_sure, is_sure, ..Verdict::ask(&gate.name, why) }
        };
        let mut found = Vec::new();
        let tool = &self.call.tool;
        let places = || [&*self.call.dir].into_iter().chain(self.files().iter().flat_map(File::paths));
        if gate.tools.iter().any(|pattern| is_tool(pattern, tool)) && (gate.project.is_none() || places().any(applies))
        {
            found.push(verdict(Fit::Yes, format!("It uses the tool {}.", one_line(tool, MAX_SHOWN_CHARS))));
        }
        if self.call.command.is_some() && !gate.commands.is_empty() {
            let patterns =
                rule.commands.get_or_init(|| gate.commands.iter().flat_map(|text| Pattern::new(text)).collect());
            let hits = self.reading().runs.iter().filter_map(|run| {
                let fit = patterns.iter().map(|pattern| pattern.fit(run)).max().filter(|fit| *fit != Fit::No)?;
                applies(&run.dir).then(|| verdict(fit, why_run(run, fit)))
            });
            found.extend(Verdict::strongest(hits));
        }
        if !gate.paths.is_empty() {
            let globs = || gate.paths.iter().flat_map(|text| Glob::all_of(text, self.machine)).collect();
            let hits =
                self.files().iter().filter(|file| gate.reads || file.access != Access::Read).filter_map(|file| {
                    let (fit, path) = file.fit(rule.globs.get_or_init(globs), project(), disk)?;
                    applies(path).then(|| verdict(fit, why_file(path, file.access, fit)))
                });
            found.extend(Verdict::strongest(hits));
        }
        if !(gate.commands.is_empty() && gate.paths.is_empty()) {
            let trouble = self.reading().trouble.filter(|_| applies(&self.call.dir));
            found.extend(trouble.map(|trouble| verdict(Fit::Perhaps, trouble.why())));
        }
        Verdict::strongest(found)
    }

    fn reading(&self) -> &Reading {
        let read = |command: &String| shell::read(command, &self.call.dir, &self.machine.variables);
        self.reading.get_or_init(|| self.call.command.as_ref().map(read).unwrap_or_default())
    }

    fn files(&self) -> &[File] {
        self.files.get_or_init(|| {
            let named = self.call.files.iter().map(|(path, access)| {
                let path = self.call.dir.join(self.machine.with_home(path));
                Touch { path, access: *access, is_sure: true }
            });
            let in_command = self.reading().touches.iter().map(|touch| {
                // Code in another language expands `~` by itself.
                let after_tilde =
                    touch.path.to_str().and_then(|path| path.split_once("/~/")).filter(|_| !touch.is_sure);
                let at_home = after_tilde.map(|(_, rest)| self.machine.with_home(&format!("~/{rest}")).into());
                Touch { path: at_home.unwrap_or_else(|| touch.path.clone()), ..*touch }
            });
            named.chain(in_command).flat_map(|touch| File::all_of(&touch, self.machine.disk)).collect()
        })
    }
}

/// As in Claude Code's own rules, an MCP server's name stands for all of its tools.
fn is_tool(pattern: &str, tool: &str) -> bool {
    let (pattern, tool) = (pattern.to_lowercase(), tool.to_lowercase());
    let is_its_server = pattern.starts_with("mcp__") && tool.starts_with(&format!("{pattern}__"));
    // Its name changed between versions.
    let is_subagent = [&pattern, &tool].iter().all(|name| shell::is_in("task agent", name));
    is_its_server || is_subagent || wildcard::matches(&pattern, &tool)
}

fn why_run(run: &Run, fit: Fit) -> String {
    let words: Vec<&str> = [&run.program].into_iter().chain(&run.arguments).map(String::as_str).collect();
    let line = one_line(&words.join(" ").replace(UNKNOWN, "…"), MAX_SHOWN_CHARS);
    match fit {
        Fit::Yes => format!("It runs {line}."),
        _ if run.program.contains(UNKNOWN) => {
            "It runs a command whose name is computed, which could be any.".to_owned()
        }
        _ if words.iter().any(|word| word.contains(UNKNOWN)) => {
            format!("It runs {line}, with a word that is computed.")
        }
        _ => format!("It runs {line}, which may run the command that it is given."),
    }
}

fn why_file(path: &Path, access: Access, fit: Fit) -> String {
    let verb = match access {
        Access::Read | Access::ReadIfThere => "read",
        Access::Write | Access::WriteInside => "change",
        Access::Remove => "remove",
    };
    if fit == Fit::Yes { format!("It {verb}s {}.", shown(path)) } else { format!("It may {verb} {}.", shown(path)) }
}

fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy().replace(UNKNOWN, "…"), MAX_SHOWN_CHARS * 2)
}
