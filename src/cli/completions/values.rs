//! The things that an argument can name. No server is started for them, no lock is kept and nothing is stored.

use std::time::Duration;

use clap::{Arg, ValueHint};
use indexmap::IndexMap;

use crate::api::Client;
use crate::api::EngineOptions;
use crate::api::ServerFile;
use crate::api::wire::{Card, CardQuery};
use crate::board::gates::presets;
use crate::board::{Column, PermissionMode};
use crate::cli::{Launcher, connect, output};
use crate::config::Places;
use crate::error::Result;

/// Past this, the cards as they were last stored must do.
const SCAN_PATIENCE: Duration = Duration::from_millis(300);
const MAX_ARCHIVED: usize = 200;

pub struct Candidate {
    pub word: String,
    pub help: String,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Subject {
    Card,
    ArchivedCard,
    Ask,
    Channel,
    Column,
    Device,
    File,
    Folder,
    Gate,
    Mode,
    Preset,
    Project,
}

impl Subject {
    /// It goes by the name of the value, so a new command that takes a `CARD` needs nothing more.
    pub fn of(command: &str, argument: &Arg) -> Option<Self> {
        Some(match (command, argument.get_value_names()?.first()?.as_str()) {
            ("andon restore", "CARD") => Self::ArchivedCard,
            (_, "CARD" | "OTHER") => Self::Card,
            (_, "ASK") => Self::Ask,
            (_, "COLUMN") => Self::Column,
            (_, "DEVICE") => Self::Device,
            (_, "DIR") => Self::Folder,
            (_, "FILE" | "PATH") => Self::File,
            (_, "MODE") => Self::Mode,
            (_, "PRESET") => Self::Preset,
            (_, "PROJECT") => Self::Project,
            ("andon gate add", "NAME") if argument.is_positional() => Self::Preset,
            ("andon gate remove" | "andon gate test", "NAME") if argument.is_positional() => Self::Gate,
            ("andon notify remove" | "andon notify test", "NAME") => Self::Channel,
            _ if argument.get_value_hint() == ValueHint::AnyPath => Self::File,
            _ => return None,
        })
    }

    pub async fn values(self, start: &str, launcher: &dyn Launcher) -> Result<Vec<Candidate>> {
        let client = async || client(launcher).await;
        let named: Vec<(String, String)> = match self {
            Self::File | Self::Folder => Vec::new(),
            Self::Card | Self::ArchivedCard => return self.cards(&client().await?, start).await,
            Self::Column => {
                Column::ALL.map(|it| (it.label().to_lowercase().replace(' ', "_"), it.label().to_owned())).into()
            }
            Self::Mode => PermissionMode::ALL.map(|mode| (mode.name().to_owned(), String::new())).into(),
            Self::Preset => presets().into_iter().map(|preset| (preset.gate.name, preset.title)).collect(),
            Self::Ask => client().await?.asks().await?.into_iter().map(|ask| (ask.id, ask.detail)).collect(),
            Self::Project => client().await?.projects().await?.into_iter().map(|it| (it.name, it.path)).collect(),
            Self::Device => client().await?.devices().await?.into_iter().map(|it| (it.name, it.id)).collect(),
            Self::Gate => {
                let gates = client().await?.gates().await?;
                gates.into_iter().map(|it| (it.name, [it.commands, it.paths, it.tools].concat().join(", "))).collect()
            }
            Self::Channel => {
                let channels = client().await?.notifications().await?.channels;
                channels.into_iter().map(|channel| (channel.name, String::new())).collect()
            }
        };
        Ok(starting_with(start, named))
    }

    /// The board's and, only if none of those fits, the archive's. For `restore` it is the other way round.
    async fn cards(self, client: &Client, start: &str) -> Result<Vec<Candidate>> {
        let q = Some(start.to_owned());
        let archive = CardQuery { column: Some(Column::Archive), limit: Some(MAX_ARCHIVED), q, ..CardQuery::default() };
        let board = CardQuery::default();
        let named = |card: Card| {
            let standing = output::standing(card.column, card.reason);
            // A title that begins with a dash would be read as an option.
            if start.starts_with("card_") || card.title.starts_with('-') {
                return (card.id.to_string(), card.title);
            }
            let whereabouts = Some(output::whereabouts(&card)).filter(|it| !it.is_empty());
            (card.title, whereabouts.map_or(standing.clone(), |whereabouts| format!("{standing} · {whereabouts}")))
        };
        for query in if self == Self::Card { [board, archive] } else { [archive, board] } {
            let found = starting_with(start, client.cards(&query).await?.into_iter().map(named).collect());
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }
}

/// In another letter case only if none fits exactly. Each comes once, in the order given.
fn starting_with(start: &str, named: Vec<(String, String)>) -> Vec<Candidate> {
    let fits_exactly = named.iter().any(|(word, _)| word.starts_with(start));
    let folded = |text: &str| if fits_exactly { text.to_owned() } else { text.to_lowercase() };
    let mut fitting = IndexMap::new();
    for (word, help) in named.into_iter().filter(|(word, _)| folded(word).starts_with(&folded(start))) {
        fitting.entry(word).or_insert(help);
    }
    fitting.into_iter().map(|(word, help)| Candidate { word, help }).collect()
}

async fn client(launcher: &dyn Launcher) -> Result<Client> {
    let places = Places::from_env()?;
    if let Some(server) = ServerFile::of_running(&places) {
        return Client::remote(server);
    }
    let launch = EngineOptions { places, sources: Vec::new(), lock: None, watches: false, serves: false, demo: false };
    let client = Client::in_memory(launcher.launch(launch).await?);
    _ = tokio::time::timeout(SCAN_PATIENCE, connect::wait_for_scan(&client)).await;
    Ok(client)
}
