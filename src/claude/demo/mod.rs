//! Plays invented sessions by writing the files that Claude Code would, so that the demo shows the real readers at work.

mod actor;
mod asking;
mod history;
mod script;

use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use self::actor::Actor;
use crate::board::Time;
use crate::claude::hooks::ask::Petition;

/// Waits for an answer as `andon hook` does, and writes the decision to the stream. It leaves when that closes.
pub type Hook = Arc<dyn Fn(Petition, UnixStream) + Send + Sync>;

pub struct Demo {
    actors: Vec<Actor>,
}

impl Demo {
    pub const BEAT: Duration = Duration::from_millis(700);

    pub fn create(local: &Path, remote: &Path, hook: &Hook) -> io::Result<Self> {
        let now = Time::from(jiff::Timestamp::now());
        let scripts = script::all().map_err(io::Error::other)?;
        let actors = scripts.into_iter().chain(history::scripts()).enumerate().map(|(number, script)| {
            let root = if script.remote { remote } else { local };
            Actor::enter(root, number, script, hook.clone(), now)
        });
        Ok(Self { actors: actors.collect::<io::Result<_>>()? })
    }

    pub fn advance(&mut self) -> io::Result<()> {
        let now = Time::from(jiff::Timestamp::now());
        self.actors.iter_mut().try_for_each(|actor| actor.advance(now))
    }
}
