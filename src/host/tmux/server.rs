//! One tmux server, and the sessions that andon keeps on it.

use std::time::Duration;

use tokio::process::Command;

use super::Target;
use crate::board::CardId;
use crate::host::{RunError, run_with};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const ID_TAIL: usize = 8;

/// The default is the server that a plain `tmux` uses, whichever one andon itself may run under.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Server {
    pub socket: Option<String>,
}

pub struct NewSession<'a> {
    pub name: &'a str,
    pub dir: &'a str,
    /// A program and at least one argument, since tmux gives a lone word to a shell. Empty for the user's shell.
    pub program: &'a [&'a str],
    /// Variables that tmux must not inherit, in case this starts its server.
    pub unset: &'a [&'a str],
    /// If the program fails, its pane stays, so that its last words can be read.
    pub keeps_failure: bool,
}

pub struct FirstPane {
    pub target: Target,
    pub is_dead: bool,
    pub pid: u32,
}

/// `role` is `claude`, `job` or `shell-N`. An empty one gives what all the card's sessions begin with.
pub fn session_name(card: &CardId, role: &str) -> String {
    let id = card.as_str();
    format!("andon-{}-{role}", &id[id.floor_char_boundary(id.len().saturating_sub(ID_TAIL))..])
}

/// For an argument that tmux expands. It leaves any run of `#` before a `[` as it is.
fn unformatted(text: &str) -> String {
    let begins_style = |at: usize| text[at..].trim_start_matches('#').starts_with('[');
    text.char_indices()
        .flat_map(|(at, c)| (c == '#' && !begins_style(at)).then_some(c).into_iter().chain([c]))
        .collect()
}

impl Server {
    pub fn at(socket: &str) -> Self {
        Self { socket: Some(socket.to_owned()) }
    }

    /// What goes between `tmux` and a command, with `TMUX` unset. Without `-u`, tmux replaces all but ASCII when no
    /// locale is set.
    pub fn options(&self) -> Vec<&str> {
        ["-u"].into_iter().chain(self.socket.iter().flat_map(|socket| ["-S", socket])).collect()
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<String, RunError> {
        self.run_all(&[arguments], None).await
    }

    /// Runs the commands in one go, up to the first that fails.
    pub async fn run_all(&self, commands: &[&[&str]], input: Option<&[u8]>) -> Result<String, RunError> {
        run_with(&mut self.command(commands), input, TIME_LIMIT).await
    }

    fn command(&self, commands: &[&[&str]]) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(self.options()).env_remove("TMUX").env_remove("TMUX_PANE");
        for (index, arguments) in commands.iter().enumerate() {
            // tmux ends a command at any argument that ends in a semicolon.
            let literal = |text: &&str| text.strip_suffix(';').map_or((*text).to_owned(), |rest| format!("{rest}\\;"));
            tmux.args((index > 0).then_some(";")).args(arguments.iter().map(literal));
        }
        tmux
    }

    /// The lines of a `list-…` command. A server or a target that does not exist has none.
    pub async fn list(&self, arguments: &[&str]) -> Result<Vec<String>, RunError> {
        let is_absent = |message: &str| {
            ["no server running", "no current target", "server exited", "can't find"]
                .iter()
                .any(|start| message.starts_with(start))
                || (self.socket.is_none() && message.ends_with("(No such file or directory)"))
        };
        match self.run(arguments).await {
            Err(RunError::Failed(message)) if is_absent(&message) => Ok(Vec::new()),
            listing => Ok(listing?.lines().map(str::to_owned).collect()),
        }
    }

    /// The active pane of the session with exactly this name.
    pub fn session(&self, name: &str) -> Target {
        Target { server: self.clone(), id: format!("={name}:") }
    }

    /// The oldest pane of a session, if there is such a session. A person's hook may put another in front of it.
    pub async fn first_pane(&self, name: &str) -> Result<Option<FirstPane>, RunError> {
        let format = "#{pane_id} #{pane_dead} #{pane_pid} #{socket_path}";
        let panes = self.list(&["list-panes", "-s", "-t", &self.session(name).id, "-F", format]).await?;
        let number = |line: &&String| line.split(' ').next()?.strip_prefix('%')?.parse::<u64>().ok();
        Ok(panes.iter().min_by_key(number).and_then(|line| {
            let [id, dead, pid, socket] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
            let target = Target { server: Self::at(socket), id: id.to_owned() };
            Some(FirstPane { target, is_dead: dead == "1", pid: pid.parse().ok()? })
        }))
    }

    /// The pane that it gives names its socket.
    pub async fn new_session(&self, new: &NewSession<'_>) -> Result<Target, RunError> {
        let (session, dir) = (self.session(new.name).id, unformatted(new.dir));
        let format = "#{pane_id} #{socket_path}";
        let make = ["new-session", "-d", "-P", "-F", format, "-x", "160", "-y", "48", "-s", new.name, "-c", &dir];
        let mut tmux = self.command(&[
            &[&make[..], &["--"], new.program].concat(),
            &["set-option", "-t", &session, "destroy-unattached", "off"],
            &["set-option", "-p", "-t", &session, "remain-on-exit", if new.keeps_failure { "failed" } else { "off" }],
        ]);
        for name in new.unset {
            tmux.env_remove(name);
        }
        let pane = run_with(&mut tmux, None, TIME_LIMIT).await?;
        let (id, socket) = pane.trim_end().split_once(' ').ok_or_else(|| RunError::Failed("it made no pane".into()))?;
        Ok(Target { server: Self::at(socket), id: id.to_owned() })
    }

    /// By its windows, which would live on in a viewer's session. One that is gone already counts as killed.
    pub async fn kill_session(&self, name: &str) -> Result<(), RunError> {
        for window in self.list(&["list-windows", "-t", &format!("={name}"), "-F", "#{window_id}"]).await? {
            self.list(&["kill-window", "-t", &window]).await?;
        }
        Ok(())
    }
}
