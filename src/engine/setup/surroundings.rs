//! Keeps up with what a person changes outside andon: the config, the installed programs and the hooks.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::{FILES, aside, hooks};
use crate::api::wire::Warning;
use crate::board::Dependency;
use crate::board::github::Lack;
use crate::claude::agents;
use crate::config::{Config, Places};
use crate::engine::{Engine, Event, Handle};
use crate::error::{Error, ErrorKind, Result};
use crate::host::{github, locate};

const INTERVAL: Duration = Duration::from_secs(1);

/// The login shell's PATH, once it has been asked. That can take seconds, so only those who need `claude` wait for it.
static LOGIN_PATH: Mutex<Option<Option<String>>> = Mutex::new(None);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Surroundings {
    pub missing: BTreeSet<Dependency>,
    pub github_lack: Option<Lack>,
    pub offers_hooks: bool,
    pub open_secrets: Option<Warning>,
}

impl Surroundings {
    /// Runs no program.
    pub fn look(config: &Config, places: &Places, demo: bool) -> Self {
        if demo {
            return Self { github_lack: Some(Lack::Demo), ..Self::default() };
        }
        let has = |name: &str| locate::program(Path::new(name), None).is_some();
        let shell_may_know = is_bare(config) && locate::login_shell().is_some() && login_path().is_none();
        let found = [
            (Dependency::Claude, shell_may_know || find_claude(config).is_some()),
            (Dependency::Git, has("git")),
            (Dependency::Tmux, has("tmux")),
        ];
        Self {
            missing: found.into_iter().filter(|(_, found)| !found).map(|(program, _)| program).collect(),
            github_lack: match config.github {
                true => (!has(github::PROGRAM)).then_some(Lack::NoProgram),
                false => Some(Lack::SwitchedOff),
            },
            offers_hooks: config.offer_hooks && hooks::are_absent(places),
            open_secrets: open_secrets(config, &places.config_file),
        }
    }
}

fn open_secrets(config: &Config, file: &Path) -> Option<Warning> {
    let is_open = config.notifications.holds_secrets() && file.metadata().is_ok_and(|file| file.mode() & 0o044 != 0);
    is_open.then(|| Warning {
        message: format!("{} holds a channel's secrets, and its mode lets other users read it", file.display()),
        hint: "Run `chmod 600` on it.".to_owned(),
    })
}

pub async fn attend(handle: Handle) {
    _ = handle.claude().await;
    while handle.look_around().await.is_ok() {
        crate::engine::gates::keep_up(&handle).await;
        tokio::time::sleep(INTERVAL).await;
    }
}

impl Handle {
    /// Claude Code's program: the one in the config, or else on the PATH, or else on the login shell's PATH.
    pub(in crate::engine) async fn claude(&self) -> Result<PathBuf> {
        let config = self.config().await?;
        if find_claude(&config).is_none() && is_bare(&config) {
            let path = locate::login_path().await;
            *LOGIN_PATH.lock().unwrap_or_else(PoisonError::into_inner) = Some(path);
        }
        find_claude(&config).ok_or_else(|| {
            let (message, hint) = Dependency::Claude.lack();
            let place = config.claude.map(|path| format!(" at {}", path.display())).unwrap_or_default();
            Error::new(ErrorKind::Unavailable, format!("{message}{place}"), hint)
        })
    }

    /// The files are read outside the loop, since a project may be on a mount that hangs.
    pub(super) async fn look_around(&self) -> Result<()> {
        let _turn = FILES.lock().await;
        let known = |engine: &Engine| (engine.config.clone(), engine.options.demo);
        let ((last_good, demo), places) = (self.read(known).await?, self.places.clone());
        let look = move || {
            let config = Config::load(&places.config_file);
            let surroundings = Surroundings::look(config.as_ref().unwrap_or(&last_good), &places, demo);
            Ok(Box::new((config, surroundings)))
        };
        let found = aside(look).await?;
        self.ask(|reply| Event::Surroundings { found, reply }).await
    }
}

fn login_path() -> Option<Option<String>> {
    LOGIN_PATH.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

fn is_bare(config: &Config) -> bool {
    config.claude.as_ref().is_none_or(|program| program.is_relative())
}

fn find_claude(config: &Config) -> Option<PathBuf> {
    locate::program(config.claude.as_deref().unwrap_or(Path::new(agents::PROGRAM)), login_path().flatten().as_deref())
}
