//! The parents and children of processes.

use std::ffi::OsString;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const SHELLS: [&str; 10] = ["sh", "ash", "bash", "busybox", "csh", "dash", "fish", "ksh", "tcsh", "zsh"];
const MAX_SHELLS: usize = 8;
const MAX_ANCESTORS: usize = 256;

pub struct Ancestor {
    pub pid: u32,
    /// An interactive shell whose parent is a tmux server.
    pub is_pane_shell: bool,
    environment: Vec<OsString>,
}

impl Ancestor {
    /// As it was when the process started.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = |entry: &OsString| Some(entry.to_str()?.strip_prefix(name)?.strip_prefix('=')?.to_owned());
        self.environment.iter().find_map(value)
    }
}

/// The process itself, its parent, and so on.
pub fn ancestry(pid: u32) -> Vec<Ancestor> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let (mut found, mut next) = (Vec::<Ancestor>::new(), Some(Pid::from_u32(pid)));
    let mut child_is_interactive = false;
    while let Some(pid) = next.filter(|_| found.len() < MAX_ANCESTORS) {
        let wanted = command_lines().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let Some(process) = system.process(pid) else { break };
        if let Some(child) = found.last_mut() {
            child.is_pane_shell = child_is_interactive && process.name().to_string_lossy().starts_with("tmux");
        }
        let arguments = arguments(process);
        child_is_interactive = is_shell(&arguments) && arguments[1..].iter().all(|word| word.starts_with('-'));
        found.push(Ancestor { pid: pid.as_u32(), is_pane_shell: false, environment: process.environ().to_vec() });
        next = process.parent();
    }
    found
}

fn is_shell(arguments: &[String]) -> bool {
    // A login shell's name begins with a dash.
    let name = arguments.first().and_then(|program| program.rsplit('/').next());
    name.is_some_and(|name| SHELLS.contains(&name.trim_start_matches('-')))
}

/// The nearest ancestor of this process that is not a shell, with its arguments.
pub fn caller() -> Option<(u32, Vec<String>)> {
    let (mut system, mut pid) = (System::new().ok()?, Pid::from_u32(std::os::unix::process::parent_id()));
    for _ in 0..MAX_SHELLS {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, command_lines());
        let process = system.process(pid)?;
        let arguments = arguments(process);
        if !is_shell(&arguments) {
            return (!arguments.is_empty()).then(|| (pid.as_u32(), arguments));
        }
        pid = process.parent()?;
    }
    None
}

/// The command line of each child, and the second in which it started.
pub fn children(parent: u32) -> Vec<(String, u64)> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, ProcessRefreshKind::nothing().without_tasks());
    let children = system.processes().values().filter(|process| process.parent() == Some(Pid::from_u32(parent)));
    let pids: Vec<Pid> = children.map(Process::pid).collect();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), false, command_lines());
    let children = pids.iter().filter_map(|pid| system.process(*pid));
    children.map(|child| (arguments(child).join(" "), child.start_time())).collect()
}

pub(super) fn command_lines() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).without_tasks()
}

pub(super) fn arguments(process: &Process) -> Vec<String> {
    process.cmd().iter().map(|argument| argument.to_string_lossy().into_owned()).collect()
}
