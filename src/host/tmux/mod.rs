//! tmux: finds the pane that a process runs in, on whichever server that is, and makes sessions of our own.

mod server;
mod target;

pub use self::server::{NewSession, Server, session_name};
pub use self::target::Target;
use super::{RunError, process};

/// Each viewer in the page has a session whose name begins so, with the window that it shows linked into it.
pub const VIEW_PREFIX: &str = "andon-view-";

#[derive(Debug, Clone, PartialEq)]
pub struct TmuxPane {
    pub socket: String,
    pub id: String,
    /// The process that tmux started in it.
    pub pid: u32,
    /// `session:@window.%pane`, as Claude Code writes it.
    pub name: String,
}

/// A format whose value `program_in` reads. It goes last, since it has tabs.
pub const FOREGROUND: &str = "#{pane_current_command}\t#{b:default-shell}\t#{default-command}";

/// What runs in a pane, unless it is the shell that a new pane starts with.
pub fn program_in(foreground: &str) -> Option<&str> {
    let (program, shells) = foreground.split_once('\t')?;
    let mut names = shells.split(['\t', ' ', '"', '\'', ';']).filter_map(|word| word.rsplit('/').next());
    (!program.is_empty() && !names.any(|name| name == program)).then_some(program)
}

/// The server that a process was started under. The outer `None` means that this cannot be told.
pub fn socket_of(pid: u32) -> Option<Option<String>> {
    // The value is `socket,server pid,session number`.
    Some(process::variable(pid, "TMUX")?.and_then(|value| value.rsplitn(3, ',').last().map(str::to_owned)))
}

pub async fn panes(socket: &str) -> Result<Vec<TmuxPane>, RunError> {
    let format = "#{pane_pid} #{pane_id} #{session_name}:#{window_id}.#{pane_id}";
    let listing = Server::at(socket).list(&["list-panes", "-a", "-F", format]).await?;
    let pane = |line: &String| {
        let (pid, rest) = line.split_once(' ')?;
        let (id, name) = rest.split_once(' ')?;
        Some(TmuxPane { socket: socket.to_owned(), id: id.to_owned(), pid: pid.parse().ok()?, name: name.to_owned() })
    };
    Ok(listing.iter().filter_map(pane).filter(|pane| !pane.name.starts_with(VIEW_PREFIX)).collect())
}

pub async fn screen(pane: &TmuxPane) -> Result<String, RunError> {
    pane.target().capture(&["-J"]).await
}

/// The pane that a process runs in now.
pub async fn pane_of(pid: u32) -> Result<Option<TmuxPane>, RunError> {
    let Some(socket) = socket_of(pid).flatten() else { return Ok(None) };
    let owners = process::lineage(pid);
    Ok(panes(&socket).await?.into_iter().find(|pane| owners.contains(&pane.pid)))
}

impl TmuxPane {
    pub fn target(&self) -> Target {
        Target { server: Server::at(&self.socket), id: self.id.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::program_in;

    #[test]
    fn the_shell_of_a_new_pane_is_no_program() {
        for (foreground, expected) in [
            ("bash\tbash\t", None),
            ("vim\tbash\t", Some("vim")),
            ("fish\tbash\texec /usr/bin/fish", None),
            ("zsh\tbash\treattach-to-user-namespace -l 'zsh'", None),
            ("sh\tbash\tfish", Some("sh")),
            ("\tbash\tfish", None),
        ] {
            assert_eq!(program_in(foreground), expected, "{foreground:?}");
        }
    }
}
