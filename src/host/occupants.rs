//! Finds the processes that work in a folder.

use std::io;
use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

pub struct Occupant {
    pub pid: u32,
    pub name: String,
    pub arguments: Vec<String>,
    /// Its parent, and so on.
    pub ancestors: Vec<u32>,
}

/// Those whose current folder is `dir` or below it. Another user's cannot be seen.
pub fn of(dir: &Path) -> io::Result<Vec<Occupant>> {
    let mut system = System::new().map_err(io::Error::other)?;
    let what = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always).with_cmd(UpdateKind::Always).without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, what);
    let parent = |pid: &Pid| system.process(*pid)?.parent();
    let inside = system.processes().iter().filter(|(_, process)| {
        process.status() != ProcessStatus::Zombie && process.cwd().is_some_and(|cwd| cwd.starts_with(dir))
    });
    let describe = |(pid, process): (&Pid, &sysinfo::Process)| Occupant {
        pid: pid.as_u32(),
        name: process.name().to_string_lossy().into_owned(),
        arguments: process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        ancestors: std::iter::successors(process.parent(), parent).take(64).map(Pid::as_u32).collect(),
    };
    Ok(inside.map(describe).collect())
}
