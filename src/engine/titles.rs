//! With `retitle_with_model`, has a model word each new subject. Until it has, or if it fails, the rule's title stands.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use tokio::sync::broadcast::error::RecvError;
use tokio::time::Instant;

use super::{Engine, Handle, drive, now};
use crate::api::wire::Warning;
use crate::board::subject::title_from_model;
use crate::board::{CardId, Step, Time, Titled};
use crate::claude::titler;
use crate::config::LOCAL;
use crate::error::{Error, ErrorKind, Result};
use crate::host;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const CALLS_PER_HOUR: usize = 12;
const HOUR: Duration = Duration::from_hours(1);
/// Nothing is lost by a failure, so its banner goes by itself.
const WARNING_LIFE: Duration = Duration::from_mins(10);

/// Runs for as long as a server does, one call at a time. A subject gets one chance, and only one that is asked for
/// while the server runs, so that neither a first scan nor a restart costs anything.
pub fn attend(handle: Handle) -> impl Future<Output = ()> {
    let (started_at, mut changes) = (now(), handle.changes.subscribe());
    async move {
        let (mut met, mut calls) = (BTreeMap::<CardId, Time>::new(), Vec::<Instant>::new());
        let mut clears_at: Option<Instant> = None;
        loop {
            let received = tokio::select! {
                received = changes.recv() => received,
                () = tokio::time::sleep_until(clears_at.unwrap_or_else(Instant::now)), if clears_at.is_some() => {
                    clears_at = None;
                    handle.warn("titles", Vec::new()).await;
                    continue;
                }
            };
            let change = match received {
                Ok(change) => change,
                Err(RecvError::Lagged(_)) => continue,
                Err(RecvError::Closed) => return,
            };
            change.removed.iter().for_each(|card| _ = met.remove(card));
            for card in change.cards.iter().filter(|card| card.machine == LOCAL && !card.facts.scripted) {
                let Some(at) = card.subject_since().filter(|at| *at > started_at) else { continue };
                if met.insert(card.id.clone(), at) == Some(at) {
                    continue;
                }
                let Some(brief) = brief(&handle, card.id.clone(), at).await else { continue };
                calls.retain(|call| call.elapsed() < HOUR);
                let fault = if calls.len() < CALLS_PER_HOUR {
                    calls.push(Instant::now());
                    retitle(&handle, &card.id, at, &brief).await.err().map(Warning::from)
                } else {
                    let message =
                        format!("A model has written {CALLS_PER_HOUR} titles in an hour, and is not asked for more");
                    Some(Warning { message, hint: "New subjects get andon's own titles meanwhile.".to_owned() })
                };
                let warnings: Vec<Warning> = fault.into_iter().collect();
                clears_at = (!warnings.is_empty()).then(|| Instant::now() + WARNING_LIFE);
                handle.warn("titles", warnings).await;
            }
        }
    }
}

/// `None` if no model is wanted, or the card has moved on.
async fn brief(handle: &Handle, card: CardId, at: Time) -> Option<String> {
    let look = move |engine: &Engine| {
        let card = engine.state.card(&card).filter(|card| card.subject_since() == Some(at))?;
        let sessions = card.links.session_ids().filter_map(|id| engine.state.session(LOCAL, id));
        let subject = sessions.filter_map(|session| session.subjects.last()).find(|subject| subject.at == at)?;
        engine.config.retitle_with_model.then(|| subject.brief.clone())
    };
    handle.read(look).await.ok()?
}

async fn retitle(handle: &Handle, card: &CardId, at: Time, brief: &str) -> Result<()> {
    let title = ask(handle, brief).await?;
    // The card may have gone meanwhile.
    _ = handle.step(card, Step::TitledByModel(Titled { at, title }), None).await;
    Ok(())
}

async fn ask(handle: &Handle, brief: &str) -> Result<String> {
    let failure = |cause: &dyn std::fmt::Display| {
        let hint =
            "The card has andon's own title. See whether `claude -p hello` works, or switch titles by a model off.";
        Error::new(ErrorKind::Unavailable, format!("A model was asked for a title, and gave none: {cause}"), hint)
    };
    // In no project's folder, whose settings it would obey.
    let claude = drive::claude(handle, Path::new("/"), titler::arguments()).await?;
    let mut command = tokio::process::Command::from(claude.command());
    command.envs(titler::VARIABLES).env_remove("TMUX").env_remove("TMUX_PANE");
    let answer = host::run_with(&mut command, Some(titler::input(brief).as_bytes()), TIME_LIMIT).await;
    title_from_model(&answer.map_err(|cause| failure(&cause))?).ok_or_else(|| failure(&"its answer was no title"))
}
