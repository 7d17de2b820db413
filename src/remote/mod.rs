//! Runs a card's shell commands on a server, and keeps its files in sync. It needs no server of andon's.
//! Claude Code calls the wrapper as its shell. A keeper makes the passes, since the wrapper may be killed at any time.

mod check;
mod command;
mod folder;
mod keeper;
mod pair;
mod passes;
mod ssh;
mod sync;
mod tree;
mod wrapper;

use std::path::PathBuf;
use std::process::ExitCode;

pub use self::check::check;
pub use self::keeper::start as start_keeper;
pub use self::pair::Pair;
pub use self::passes::status;

const WRAPPER: &str = "remote-shell";
const KEEPER: &str = "remote-keeper";

/// `None` unless andon was called as one of the two.
pub fn run_if_called() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let role = arguments.next().filter(|role| role == WRAPPER || role == KEEPER)?;
    let home = PathBuf::from(arguments.next()?);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
    Some(match role == WRAPPER {
        true => runtime.block_on(wrapper::run(&home, arguments.collect())),
        false => runtime.block_on(keeper::run(&home)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
    })
}

/// One word for a POSIX shell.
fn quoted(text: impl AsRef<std::ffi::OsStr>) -> String {
    format!("'{}'", text.as_ref().to_string_lossy().replace('\'', r"'\''"))
}
