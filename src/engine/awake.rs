//! With `keep_awake`, keeps the machine awake for as long as one of its own cards works.

use std::time::{Duration, Instant};

use super::{Engine, Handle};
use crate::api::wire::Warning;
use crate::config::LOCAL;
use crate::error::Result;
use crate::host::awake::{Obstacle, Vigil};

/// Between two looks at the cards.
const PAUSE: Duration = Duration::from_secs(1);
/// On top of the notifications' grace. A machine that has long been idle sleeps as soon as it may, which would be
/// before the next queued prompt or the notice had gone out.
const AFTERGLOW: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_secs(30);

/// Runs for as long as a server does.
pub async fn attend(handle: Handle) -> Result<()> {
    let mut reconfigured = handle.read(|engine| engine.reconfigured.subscribe()).await?;
    let (mut vigil, mut worked_at) = (None, Instant::now());
    loop {
        let look =
            |engine: &Engine| engine.config.keep_awake.then(|| (has_work(engine), engine.config.notifications.grace));
        let (wanted, mut pause) = (handle.read(look).await?, PAUSE);
        match wanted {
            Some((true, _)) => {
                worked_at = Instant::now();
                if vigil.is_none() {
                    let outcome = Vigil::begin().await.map_err(warning);
                    handle.warn("awake", outcome.as_ref().err().cloned().into_iter().collect()).await;
                    pause = if outcome.is_ok() { PAUSE } else { RETRY_INTERVAL };
                    vigil = outcome.ok();
                }
            }
            Some((false, grace)) if worked_at.elapsed() < grace + AFTERGLOW => {}
            Some((false, _)) => vigil = None,
            None => {
                vigil = None;
                handle.warn("awake", Vec::new()).await;
            }
        }
        tokio::select! {
            _ = reconfigured.changed() => {}
            () = tokio::time::sleep(pause), if wanted.is_some() => {}
        }
    }
}

/// For `doctor`, which tries it whether or not a card works.
pub async fn obstacle(handle: &Handle) -> Result<Option<Warning>> {
    let is_wanted = handle.read(|engine| engine.config.keep_awake).await?;
    Ok(if is_wanted { Vigil::begin().await.err().map(warning) } else { None })
}

/// Until the source has been read, the cards are as they were when andon last ran.
fn has_work(engine: &Engine) -> bool {
    engine.state.has_read(LOCAL) && engine.state.cards().any(|card| card.machine == LOCAL && card.is_working())
}

fn warning((cause, hint): Obstacle) -> Warning {
    Warning { message: format!("The machine cannot be kept awake: {cause}"), hint: hint.to_owned() }
}
