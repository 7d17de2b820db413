//! Gives a launch the shell that runs commands on a server, and shows the state of its sync on the card.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;

use super::{Engine, Handle, aside};
use crate::api::backend::Remotes;
use crate::api::wire::remotes::RemoteFinding;
use crate::board::text::one_line;
use crate::board::{Card, Step};
use crate::claude::shell_call::{SHELL_VARIABLE, briefing_arguments};
use crate::config::{LOCAL, LaunchFile, Remote};
use crate::error::{Error, ErrorKind, Result};
use crate::remote::{self, Pair};

const INTERVAL: Duration = Duration::from_millis(500);
/// A card that is not running is looked at once in this many rounds.
const RESTING_ROUNDS: u32 = 20;

pub async fn named(handle: &Handle, name: &str) -> Result<Remote> {
    handle.remotes().await?.into_iter().find(|remote| remote.is_called(name)).ok_or_else(|| {
        let message = format!("There is no remote “{}”", one_line(name.trim(), 100));
        Error::new(ErrorKind::NotFound, message, "`andon remote list` shows them, and `andon remote add` adds one.")
    })
}

pub async fn equip(handle: &Handle, card: &Card, claude: &mut LaunchFile) -> Result<()> {
    let Some(name) = card.choices.task.as_ref().and_then(|task| task.remote.as_ref()) else { return Ok(()) };
    let pair = Pair::around(&claude.dir, &named(handle, name).await?, &handle.places).await?;
    claude.variables.push((SHELL_VARIABLE.into(), Some(pair.install()?.into())));
    claude.arguments.splice(..0, briefing_arguments(pair.briefing()));
    handle.step(&card.id, Step::Paired(pair.id), None).await?;
    // If this fails, the first command starts it.
    _ = remote::start_keeper(&pair).await;
    Ok(())
}

/// Runs for as long as a server does, and rests while there is no remote.
pub async fn attend(handle: Handle) -> Result<()> {
    let mut reconfigured = handle.read(|engine| engine.reconfigured.subscribe()).await?;
    for round in (0..RESTING_ROUNDS).cycle() {
        if !look(&handle, round == 0).await? && handle.read(|engine| engine.config.remotes.is_empty()).await? {
            _ = reconfigured.changed().await;
        }
        tokio::time::sleep(INTERVAL).await;
    }
    Ok(())
}

/// Whether there was a card to look at.
pub async fn look(handle: &Handle, at_all: bool) -> Result<bool> {
    let paired = move |engine: &Engine| -> Vec<_> {
        let cards = engine.state.cards().filter(|card| card.machine == LOCAL && (at_all || card.facts.live));
        cards.filter_map(|card| Some((card.id.clone(), card.links.pair?, card.sync.clone()))).collect()
    };
    let cards = handle.read(paired).await?;
    for (card, pair, shown) in &cards {
        let (pair, places) = (*pair, handle.places.clone());
        let status = aside(move || Ok(remote::status(pair, &places))).await?;
        if shown.as_deref() != Some(&status) {
            _ = handle.step(card, Step::Synced(status), None).await;
        }
    }
    Ok(!cards.is_empty())
}

#[async_trait]
impl Remotes for Handle {
    async fn remotes(&self) -> Result<Vec<Remote>> {
        Ok(self.config().await?.remotes)
    }

    async fn add_remote(&self, new: Remote) -> Result<Remote> {
        if !new.local.trim().starts_with(['/', '~'])
            || !crate::config::project_path(&new.local, Path::new("/")).is_dir()
        {
            let message = format!("There is no folder “{}” on this machine", one_line(&new.local, 300));
            return Err(Error::new(ErrorKind::Invalid, message, "Give --local the folder that holds your projects."));
        }
        if named(self, &new.name).await.is_ok() {
            let message = format!("There is a remote “{}” already", one_line(&new.name, 100));
            return Err(Error::new(ErrorKind::Conflict, message, "Remove it first, or change it in config.toml."));
        }
        let (name, file) = (new.name.clone(), self.places.config_file.clone());
        self.change_files(move || new.add_to(&file)).await?;
        named(self, &name).await
    }

    async fn remove_remote(&self, name: String) -> Result<Remote> {
        let remote = named(self, &name).await?;
        let (removed, file) = (remote.clone(), self.places.config_file.clone());
        self.change_files(move || removed.remove_from(&file)).await.map(|()| remote)
    }

    async fn check_remote(&self, name: String) -> Result<Vec<RemoteFinding>> {
        let findings = remote::check(&named(self, &name).await?, &self.places).await;
        Ok(findings.into_iter().map(|(message, hint)| RemoteFinding { ok: hint.is_none(), message, hint }).collect())
    }
}
