//! The parents and children of processes.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const SHELLS: [&str; 10] = ["sh", "ash", "bash", "busybox", "csh", "dash", "fish", "ksh", "tcsh", "zsh"];
const MAX_SHELLS: usize = 8;

/// The nearest ancestor of this process that is not a shell, with its arguments.
pub fn caller() -> Option<(u32, Vec<String>)> {
    let (mut system, mut pid) = (System::new().ok()?, Pid::from_u32(std::os::unix::process::parent_id()));
    for _ in 0..MAX_SHELLS {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, command_lines());
        let process = system.process(pid)?;
        let arguments = arguments(process);
        // A login shell's name begins with a dash.
        let name = arguments.first()?.rsplit('/').next()?.trim_start_matches('-');
        if !SHELLS.contains(&name) {
            return Some((pid.as_u32(), arguments));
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

fn command_lines() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).without_tasks()
}

fn arguments(process: &Process) -> Vec<String> {
    process.cmd().iter().map(|argument| argument.to_string_lossy().into_owned()).collect()
}
