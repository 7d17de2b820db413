//! Keeps the hook's files true, records changes to gates, and warns when no hook would enforce them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use tokio::process::Command;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Mutex, MutexGuard};

use crate::api::wire::Warning;
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::gates::Gate;
use crate::board::{self, Card, Request, Time};
use crate::claude::hooks::settings::{self, Document};
use crate::config::gates::{CardSessions, GateFiles};
use crate::config::{Places, user_file};
use crate::engine::{Engine, Handle, aside, now};
use crate::error::{Error, Result};
use crate::host::{self, locate};

const INSTALL: &str = "Install the hooks in Settings, or run `andon hooks install`.";

/// Held from reading the gates to writing what follows from them.
pub static TURN: Mutex<()> = Mutex::const_new(());

/// Follows the cards that have gates, for as long as a server runs.
pub async fn attend(handle: Handle) {
    let mut changes = handle.changes.subscribe();
    loop {
        let change = match changes.recv().await {
            Ok(change) => Some(change),
            Err(RecvError::Lagged(_)) => None,
            Err(RecvError::Closed) => return,
        };
        let matters = move |engine: &Engine| {
            let mut cards = engine.config.gates.0.iter().filter_map(|gate| gate.card.as_deref());
            cards.any(|id| change.as_ref().is_none_or(|change| change.cards.iter().any(|card| card.id.as_str() == id)))
        };
        if handle.read(matters).await.unwrap_or(false) {
            keep_up(&handle).await;
        }
    }
}

/// A failure becomes a warning.
pub async fn keep_up(handle: &Handle) {
    _ = settle(handle, None, &TURN.lock().await).await;
}

/// Without a request, what has changed was changed by hand.
pub async fn settle(handle: &Handle, request: Option<&Request>, _: &MutexGuard<'_, ()>) -> Result<()> {
    let (writes, is_demo) = handle.read(|engine| (engine.options.lock.is_some(), engine.options.demo)).await?;
    if !writes {
        return Ok(());
    }
    let places = handle.places.clone();
    let (gates, stored, recorded, mut warnings) = aside(move || {
        let (in_force, stored) = GateFiles(&places).repair();
        let warnings = problems(&places, !in_force.gates.is_empty() && !is_demo, in_force.fault.clone());
        Ok((in_force.fault.is_none().then_some(in_force.gates), stored, GateFiles(&places).recorded(), warnings))
    })
    .await?;
    let settled = async {
        stored?;
        let Some(gates) = gates else { return Ok(()) };
        place_cards(handle, &gates).await?;
        record(handle, recorded, gates, request).await
    };
    let settled: Result<()> = settled.await;
    warnings.extend(settled.clone().err().map(|Error { message, hint, .. }| Warning { message, hint }));
    handle.warn("gates", warnings).await;
    settled
}

/// For `doctor`, which may not be allowed to write. It also tries the hook's program.
pub async fn warnings(handle: &Handle) -> Result<Vec<Warning>> {
    keep_up(handle).await;
    let (places, config) = (handle.places.clone(), handle.config().await?);
    if config.gates.0.is_empty() {
        return Ok(Vec::new());
    }
    let program = match aside(move || Ok(hook_program(&places))).await? {
        Ok(Some(program)) => program,
        found => return Ok(found.err().into_iter().collect()),
    };
    let cause = match host::run(Command::new(&program).arg("--version")).await {
        Ok(version) if version.starts_with("andon") => return Ok(Vec::new()),
        Ok(_) => "is not andon".to_owned(),
        Err(cause) => format!("fails: {cause}"),
    };
    Ok(vec![unenforced(format!("the hook runs {program}, which {cause}"), INSTALL)])
}

fn problems(places: &Places, needs_hook: bool, fault: Option<String>) -> Vec<Warning> {
    let fault = fault.map(|fault| Warning {
        message: format!("Every tool call asks. {}", fault.trim_end_matches('.')),
        hint: "Correct the config.".to_owned(),
    });
    fault.into_iter().chain(needs_hook.then(|| hook_program(places).err()).flatten()).collect()
}

fn unenforced(cause: String, hint: &str) -> Warning {
    Warning { message: format!("Your gates hold nothing, because {cause}"), hint: hint.to_owned() }
}

/// What runs before each call, or why nothing of ours does.
fn hook_program(places: &Places) -> std::result::Result<Option<String>, Warning> {
    let file = places.claude_dir.join(settings::FILE_NAME);
    let text = user_file::read(&file).map_err(|error| error.message);
    let document = text.and_then(|text| Document::parse(&text.unwrap_or_default()));
    let document = document
        .map_err(|cause| unenforced(format!("{} cannot be used: {cause}", file.display()), "Correct that file."))?;
    if document.disables_hooks() {
        return Err(unenforced(format!("{} turns all hooks off", file.display()), "Remove disableAllHooks from it."));
    }
    let Some(hook) = document.installed().into_iter().find(|hook| hook.event == "PreToolUse") else {
        return Err(unenforced("andon's hook is not installed".to_owned(), INSTALL));
    };
    let Some((program, words)) = settings::program_of(&hook.command).zip(shlex::split(&hook.command)) else {
        return Ok(None);
    };
    if locate::program(Path::new(&program), None).is_none() {
        return Err(unenforced(format!("the hook runs {program}, which does not exist or cannot be run"), INSTALL));
    }
    let home = words.iter().find_map(|word| word.strip_prefix("ANDON_HOME=")).map(Path::new);
    if home != places.chosen_home.as_deref() && (home.is_some() || words[0] == "test") {
        return Err(unenforced("the hook was installed with another ANDON_HOME".to_owned(), INSTALL));
    }
    Ok(Some(program))
}

async fn place_cards(handle: &Handle, gates: &[Gate]) -> Result<()> {
    let names: Vec<String> = gates.iter().filter_map(|gate| gate.card.clone()).collect();
    if gates.is_empty() {
        return Ok(());
    }
    let look = move |engine: &Engine| -> BTreeMap<_, _> {
        // A forgotten session may be resumed by hand.
        let of_forgotten = |name: &str| {
            let tombstone = engine.state.forgotten().tombstone(&name.to_owned().into());
            tombstone.map(|it| CardSessions { sessions: it.sessions.clone(), job: it.job.clone() }).unwrap_or_default()
        };
        let sessions = |name: &str| {
            board::find(&engine.state, name).map_or_else(|_| Some(of_forgotten(name)), |card| sessions(card))
        };
        names.into_iter().filter_map(|name| Some((name.clone(), sessions(&name)?))).collect()
    };
    let (cards, places) = (handle.read(look).await?, handle.places.clone());
    aside(move || GateFiles(&places).set_cards(&cards)).await
}

/// `None` while it is launched as a job, whose session gets its id from Claude Code.
fn sessions(card: &Card) -> Option<CardSessions> {
    let (links, launch) = (&card.links, card.links.launch.as_ref());
    if launch.is_some_and(|launch| launch.session.is_none()) && links.job.is_none() {
        return None;
    }
    let sessions = links.session_ids().map(str::to_owned).chain(launch.and_then(|launch| launch.session.clone()));
    Some(CardSessions { sessions: sessions.collect(), job: links.job.clone() })
}

async fn record(handle: &Handle, before: Vec<Gate>, after: Vec<Gate>, request: Option<&Request>) -> Result<()> {
    if before == after {
        return Ok(());
    }
    let places = handle.places.clone();
    let modified = tokio::fs::metadata(&places.config_file).await.and_then(|file| file.modified()).ok();
    let edited_at = modified.and_then(|time| jiff::Timestamp::try_from(time).ok()).map_or_else(now, Time::from);
    let by_hand = Request { id: edited_at.to_string(), actor: "someone".to_owned(), origin: "config.toml".to_owned() };
    let (request, at) = request.map_or((&by_hand, edited_at), |request| (request, now()));
    let namesake = |gates: &[Gate], gate: &Gate| gates.iter().find(|other| other.is_named(&gate.name)).cloned();
    let removed = before.iter().filter(|old| namesake(&after, old).is_none());
    let removed = removed.map(|old| ("Removed", old, json!({"before": old, "after": null})));
    let saved = after.iter().filter(|new| !before.contains(new)).map(|new| {
        let old = namesake(&before, new);
        (if old.is_some() { "Changed" } else { "Added" }, new, json!({"before": old, "after": new}))
    });
    for (verb, gate, input) in removed.chain(saved).collect::<Vec<_>>() {
        let event = AuditEvent::of(request, AuditKind::Gate, at, format!("{verb} the gate {}", gate.name), input);
        let (id, card_id) = (format!("{}/{verb}/{}", event.id, gate.name), gate.card.clone().map(Into::into));
        handle.audit(AuditEvent { id, card_id, ..event }).await?;
    }
    aside(move || GateFiles(&places).set_recorded(&after)).await
}
