//! A machine's side of gates.

mod history;
mod upkeep;

use std::path::Path;

use async_trait::async_trait;

pub use self::upkeep::{attend, keep_up, warnings};
use super::{Handle, aside};
use crate::api::backend::Gates;
use crate::api::wire::gates::{GateTest, GateTestResult, SavedGate};
use crate::board::gates::call::Disk;
use crate::board::gates::{GUARD_NAME, Gate};
use crate::board::{self, Request};
use crate::config::gates::{self, GateFiles};
use crate::config::{Config, LOCAL, project_path};
use crate::error::{Error, ErrorKind, Result};
use crate::host::gates::RealDisk;

#[async_trait]
impl Gates for Handle {
    async fn gates(&self) -> Result<Vec<SavedGate>> {
        keep_up(self).await;
        self.listed(self.gates_in_force().await?).await
    }

    async fn save_gate(&self, gate: Gate, replaces: Option<String>, request: Request) -> Result<SavedGate> {
        let known = self.gates_in_force().await?;
        let old = replaces.as_ref().and_then(|name| known.iter().find(|gate| gate.is_named(name)));
        let gate = self.placed(gate, old).await?;
        let new = gate.clone();
        let change = move |saved: &[Gate]| {
            let old = replaces.map(|name| named(saved, &name)).transpose()?;
            match saved.iter().find(|other| other.is_named(&new.name) && Some(*other) != old.as_ref()) {
                Some(same) if *same == new && old.is_none() => Ok((Some(new.clone()), Some(new))),
                Some(other) => {
                    let message = format!("There is already a gate named “{}”", other.name);
                    Err(Error::new(ErrorKind::Conflict, message, "Choose another name, or remove that gate first."))
                }
                None => Ok((old, Some(new))),
            }
        };
        self.change_gate(&request, change).await?;
        Ok(self.listed(vec![gate]).await?.remove(0))
    }

    async fn remove_gate(&self, name: String, request: Request) -> Result<SavedGate> {
        let old = self.change_gate(&request, move |saved| Ok((Some(named(saved, &name)?), None))).await?;
        Ok(self.listed(vec![old.unwrap_or_default()]).await?.remove(0))
    }

    async fn test_gates(&self, test: GateTest) -> Result<GateTestResult> {
        history::test(self, test).await
    }
}

impl Handle {
    async fn gates_in_force(&self) -> Result<Vec<Gate>> {
        let places = self.places.clone();
        aside(move || Ok(GateFiles(&places).in_force().gates)).await
    }

    async fn listed(&self, gates: Vec<Gate>) -> Result<Vec<SavedGate>> {
        self.read(|engine| {
            let title = |card: &String| Some(board::find(&engine.state, card).ok()?.title().to_owned());
            let listed = |gate: Gate| SavedGate::new(gate.clone(), gate.card.as_ref().and_then(title));
            gates.into_iter().map(listed).collect()
        })
        .await
    }

    /// The gate, checked, with its card as an id and its project as a folder. What `old` had may be gone by now.
    async fn placed(&self, gate: Gate, old: Option<&Gate>) -> Result<Gate> {
        let invalid = |cause: String| {
            let (first, rest) = cause.split_at(1);
            let hint = "`andon gate add --help` has examples, and `andon gate presets` lists ready-made rules.";
            Error::new(ErrorKind::Invalid, first.to_uppercase() + rest, hint)
        };
        let mut gate = gate.checked().map_err(invalid)?;
        if gate.is_named(GUARD_NAME) {
            return Err(invalid(format!("the name {GUARD_NAME:?} is taken by the gate on andon's own files")));
        }
        if let Some(card) = gate.card.clone().filter(|card| old.is_none_or(|old| old.card.as_ref() != Some(card))) {
            let card = self.find(card).await?;
            if card.machine != LOCAL {
                let message =
                    format!("That card runs on {}, whose hooks do not read this machine's gates", card.machine);
                return Err(Error::new(ErrorKind::Conflict, message, "Add the gate on that machine."));
            }
            gate.card = Some(card.id.to_string());
        }
        if let Some(written) = gate.project.clone().filter(|_| old.is_none_or(|old| old.project != gate.project)) {
            gate.project = Some(aside(move || project_folder(&written)).await?);
        }
        Ok(gate)
    }

    /// `choose` gets the saved gates, and gives the one that goes and the one that comes. Returns the first.
    async fn change_gate(
        &self,
        request: &Request,
        choose: impl FnOnce(&[Gate]) -> Result<(Option<Gate>, Option<Gate>)> + Send + 'static,
    ) -> Result<Option<Gate>> {
        let (turn, file) = (upkeep::TURN.lock().await, self.places.config_file.clone());
        // Edits by hand are recorded as such before this one is made.
        _ = upkeep::settle(self, None, &turn).await;
        let write = move || {
            let (old, new) = choose(&Config::load(&file)?.gates.0)?;
            gates::replace(&file, old.as_ref(), new.as_ref()).map(|()| old)
        };
        let old = self.change_files(write).await?;
        upkeep::settle(self, Some(request), &turn).await.map(|()| old)
    }
}

fn named(gates: &[Gate], name: &str) -> Result<Gate> {
    gates.iter().find(|gate| gate.is_named(name)).cloned().ok_or_else(|| {
        let message = format!("There is no gate named “{}”", name.trim());
        Error::new(
            ErrorKind::NotFound,
            message,
            "`andon gate list` shows the gates, and `andon gate presets` the presets.",
        )
    })
}

/// A folder in a worktree stands for the same one in the main checkout.
fn project_folder(written: &str) -> Result<String> {
    let path = project_path(written, Path::new("/"));
    if !written.starts_with(['/', '~']) || !path.is_dir() {
        let message = format!("There is no folder {written}");
        return Err(Error::new(ErrorKind::NotFound, message, "Give the project's full path, as in ~/code/shop."));
    }
    let checkout = RealDisk::default().checkout(&path);
    let moved = checkout.and_then(|checkout| Some(checkout.main.join(path.strip_prefix(&checkout.root).ok()?)));
    Ok(moved.unwrap_or(path).components().as_path().display().to_string())
}
