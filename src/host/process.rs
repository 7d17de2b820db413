//! Asks the system about processes. This is the seam between Linux, which has `/proc`, and macOS.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::board::Time;

const MAX_ANCESTORS: usize = 64;
/// Well below the usual limit of 1024 open files.
const MAX_HANDLES: usize = 400;

/// Tells whether processes still run. It is asked about each of them every second, so it keeps a handle on those
/// that it has found alive, which costs far less than reading `/proc` again.
#[derive(Default)]
pub struct Liveness(RefCell<HashMap<(u32, String), ExitHandle>>);

impl Liveness {
    /// Whether the process that was written down at `recorded_at` still runs, and its pid has not gone to another.
    pub fn is_alive(&self, pid: u32, start_ticks: Option<&str>, recorded_at: Time) -> bool {
        let Some(ticks) = start_ticks.filter(|_| cfg!(target_os = "linux")) else {
            return was_running_at(pid, recorded_at);
        };
        let (mut handles, key) = (self.0.borrow_mut(), (pid, ticks.to_owned()));
        if handles.get(&key).is_some_and(ExitHandle::still_runs) {
            return true;
        }
        // Opened first, so that the handle cannot belong to a later process than the one that is checked.
        let handle = ExitHandle::open(pid);
        let alive = start_ticks_of(pid).is_some_and(|actual| actual == ticks);
        if let Some(handle) = handle.filter(|_| alive) {
            handles.retain(|_, handle| handle.still_runs());
            if handles.len() < MAX_HANDLES {
                handles.insert(key, handle);
            }
        }
        alive
    }
}

#[cfg(target_os = "linux")]
struct ExitHandle(std::os::fd::OwnedFd);

#[cfg(target_os = "linux")]
impl ExitHandle {
    fn open(pid: u32) -> Option<Self> {
        use rustix::process::{Pid, PidfdFlags, pidfd_open};
        pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok().map(Self)
    }

    fn still_runs(&self) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&Timespec::default())) == Ok(0)
    }
}

#[cfg(not(target_os = "linux"))]
enum ExitHandle {}

#[cfg(not(target_os = "linux"))]
impl ExitHandle {
    fn open(_pid: u32) -> Option<Self> {
        None
    }

    fn still_runs(&self) -> bool {
        match *self {}
    }
}

fn start_ticks_of(pid: u32) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name, in brackets, may hold anything. The state follows it, and the start time is 19 fields on.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(18).map(str::to_owned)
}

/// A process that took over the pid must have started after the first one was written down.
fn was_running_at(pid: u32, time: Time) -> bool {
    let rounding = Duration::from_secs(2);
    inspect(pid, ProcessRefreshKind::nothing(), |process| {
        let started_at = Time::from_millis(i64::try_from(process.start_time() * 1000).unwrap_or(i64::MAX));
        process.status() != ProcessStatus::Zombie && (time == Time::default() || started_at <= time + rounding)
    })
    .unwrap_or(false)
}

/// Asks the process to end, unless its pid has gone to another. One that is gone already counts as ended.
pub fn terminate(pid: u32, start_ticks: Option<&str>, recorded_at: Time) -> std::io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    let is_same = Liveness::default().is_alive(pid, start_ticks, recorded_at);
    match i32::try_from(pid).ok().and_then(Pid::from_raw).filter(|_| is_same).map(|pid| kill_process(pid, Signal::TERM))
    {
        None | Some(Ok(()) | Err(rustix::io::Errno::SRCH)) => Ok(()),
        Some(Err(cause)) => Err(cause.into()),
    }
}

/// One variable of a process. The outer `None` means that its environment cannot be read.
pub fn variable(pid: u32, name: &str) -> Option<Option<String>> {
    let value = |entry: &OsString| Some(entry.to_str()?.strip_prefix(name)?.strip_prefix('=')?.to_owned());
    let read =
        |process: &sysinfo::Process| (!process.environ().is_empty()).then(|| process.environ().iter().find_map(value));
    inspect(pid, ProcessRefreshKind::nothing().with_environ(UpdateKind::Always), read)?
}

/// Its command line, which is empty if it cannot be read.
pub fn arguments(pid: u32) -> Vec<String> {
    inspect(pid, super::family::command_lines(), super::family::arguments).unwrap_or_default()
}

/// The process itself, its parent, and so on.
pub fn lineage(pid: u32) -> Vec<u32> {
    let parent = |pid: &u32| inspect(*pid, ProcessRefreshKind::nothing(), sysinfo::Process::parent)?.map(Pid::as_u32);
    std::iter::successors(Some(pid), parent).take(MAX_ANCESTORS).collect()
}

fn inspect<T>(pid: u32, what: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what.without_tasks());
    system.process(pid).map(read)
}

/// Lowers the calling thread's priority for good. Only Linux has one for each thread.
pub fn yield_to_others() {
    if cfg!(target_os = "linux") {
        _ = rustix::process::nice(10);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_start_ticks_a_reused_pid_is_told_by_its_start_time() {
        let now = Time::from(jiff::Timestamp::now());
        assert!(Liveness::default().is_alive(std::process::id(), None, now));
        assert!(!Liveness::default().is_alive(std::process::id(), None, Time::from_millis(now.millis() - 86_400_000)));
    }
}
