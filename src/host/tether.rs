//! A process group that cannot outlive andon, however andon ends.

use std::io;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

/// Its leader waits on a pipe from andon, and kills the group if that closes without a word. A drop kills it too.
pub struct Tether(Child);

impl Tether {
    pub fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r word || kill -s KILL 0"]).current_dir("/").process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.group().ok_or(io::ErrorKind::NotFound)?.as_raw_pid()).spawn()
    }

    /// Whatever still runs in the group may go on.
    pub async fn let_go(mut self) {
        if let Some(pipe) = &mut self.0.stdin {
            _ = pipe.write_all(b"\n").await;
        }
        _ = self.0.wait().await;
    }

    /// `None` once the leader has been waited for, and its id may be another's.
    fn group(&self) -> Option<Pid> {
        Pid::from_raw(self.0.id()?.try_into().ok()?)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        if let Some(group) = self.group() {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}
