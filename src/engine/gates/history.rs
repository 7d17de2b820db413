//! Tries gates on the tool calls in this machine's transcripts, or on one command.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::sync::{Semaphore, oneshot};
use xxhash_rust::xxh3::xxh3_64;

use super::named;
use crate::api::wire::gates::{GateDecision, GateHit, GateTest, GateTestResult};
use crate::board::gates::call::Machine;
use crate::board::gates::{Gate, Inquiry, OwnFiles, Rule, Verdict, presets};
use crate::board::{self, CardId};
use crate::claude::gates;
use crate::claude::hooks::settings;
use crate::claude::transcript::{PastCall, read_calls};
use crate::config::LOCAL;
use crate::config::gates::GateFiles;
use crate::engine::{Engine, Handle};
use crate::error::{Error, ErrorKind, Result};
use crate::host::gates::{RealDisk, variables};

const MAX_HITS: usize = 50;
const DEFAULT_SECONDS: u8 = 2;
const MAX_SECONDS: u8 = 30;
/// Beyond this many hits, a call that a fork copied may count twice.
const MAX_REMEMBERED_HITS: usize = 100_000;
/// The parser recurses. A main thread, as in the hook, has this much.
const STACK_BYTES: usize = 8 << 20;

static READERS: Semaphore = Semaphore::const_new(2);

struct Past {
    card: CardId,
    title: String,
    files: Vec<PathBuf>,
}

pub async fn test(handle: &Handle, test: GateTest) -> Result<GateTestResult> {
    let tests_all = test.name.is_none() && test.gate.is_none();
    let mut gates = handle.gates_in_force().await?;
    if let Some(mut gate) = test.gate {
        if gate.name.trim().is_empty() {
            gate.name = "unsaved".to_owned();
        }
        let old = gates.iter().find(|old| old.is_named(&gate.name));
        gates = vec![handle.placed(gate, old).await?];
    } else if let Some(name) = &test.name {
        gates.extend(presets().into_iter().map(|preset| preset.gate));
        let hint = "Name a gate or a preset, or give a rule with --command, --path or --tool.";
        gates = vec![named(&gates, name).map_err(|error| Error { hint: hint.to_owned(), ..error })?];
    }
    if let Some(command) = test.command {
        let own = (tests_all && !gates.is_empty()).then(|| GateFiles(&handle.places).own(settings::FILE_NAME));
        return on_a_thread(move |_| try_command(&gates, &command, test.dir.as_deref(), own)).await;
    }
    let (gates, history) = handle.read(|engine| gather(engine, gates)).await??;
    let limit = Duration::from_secs(test.seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS).into());
    on_a_thread(move |is_wanted| {
        let deadline = Instant::now() + limit;
        search(&gates, &history, &|| is_wanted() && Instant::now() < deadline)
    })
    .await
}

/// The work is told whether its answer is still wanted, since a page asks again as its user types.
async fn on_a_thread(
    work: impl FnOnce(&dyn Fn() -> bool) -> GateTestResult + Send + 'static,
) -> Result<GateTestResult> {
    let (turn, (reply, answer)) = (READERS.acquire().await, oneshot::channel());
    _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let result = work(&|| !reply.is_closed());
        _ = reply.send(result);
        drop(turn);
    });
    answer.await.map_err(|_| Error::new(ErrorKind::Unavailable, "The test broke off", "Try again."))
}

/// Each gate's card becomes an id, and the newest card comes first.
fn gather(engine: &Engine, mut gates: Vec<Gate>) -> Result<(Vec<Gate>, Vec<Past>)> {
    for name in gates.iter_mut().filter_map(|gate| gate.card.as_mut()) {
        *name = board::find(&engine.state, name).map(|card| card.id.to_string()).unwrap_or_default();
    }
    let mut cards: Vec<_> = engine.state.cards().filter(|card| card.machine == LOCAL).collect();
    cards.retain(|card| gates.iter().any(|gate| is_for(gate, &card.id)));
    cards.sort_by_key(|card| Reverse(card.facts.updated_at));
    let mut history = Vec::new();
    for card in cards {
        let sessions = engine.sources.transcripts_of(card)?.into_iter().rev();
        let files =
            sessions.flat_map(|paths| paths.main.into_iter().chain(paths.agents.into_iter().map(|(_, path)| path)));
        history.push(Past { card: card.id.clone(), title: card.title().to_owned(), files: files.collect() });
    }
    Ok((gates, history))
}

fn is_for(gate: &Gate, card: &CardId) -> bool {
    gate.card.as_ref().is_none_or(|id| id == card.as_str())
}

fn search(gates: &[Gate], history: &[Past], may_go_on: &dyn Fn() -> bool) -> GateTestResult {
    let disk = RealDisk::default();
    let machine = Machine { disk: &disk, variables: variables() };
    let rules: Vec<Rule> = gates.iter().map(Rule::new).collect();
    let (mut result, mut seen) = (GateTestResult::default(), HashSet::new());
    let mut judge = |past: &Past, PastCall { id, tool, input, dir, at }: PastCall| {
        let (call, key) = (gates::call(tool, input, dir), xxh3_64([id, input].concat().as_bytes()));
        if seen.contains(&key) {
            return;
        }
        result.calls += 1;
        let inquiry = Inquiry::new(&call, &machine, None);
        let verdicts = rules.iter().filter(|rule| is_for(rule.gate, &past.card)).filter_map(|rule| inquiry.judge(rule));
        let Some(verdict) = Verdict::strongest(verdicts) else { return };
        seen.extend((seen.len() < MAX_REMEMBERED_HITS).then_some(key));
        let (card_id, card_title) = (Some(past.card.clone()), Some(past.title.clone()));
        add(
            &mut result,
            &verdict,
            GateHit { at: Some(at), card_id, card_title, ..hit(&verdict, gates::label(&call, input)) },
        );
    };
    let flow = || if may_go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let mut files = history.iter().flat_map(|past| past.files.iter().map(move |file| (past, file)));
    let read = files.try_for_each(|(past, file)| {
        flow()?;
        let take = |call: PastCall| {
            judge(past, call);
            flow()
        };
        // Claude Code deletes old transcripts at any time.
        read_calls(file, take).unwrap_or(ControlFlow::Continue(()))
    });
    GateTestResult { complete: read.is_continue(), ..result }
}

/// A card's gate is tried as if the command were that card's.
fn try_command(gates: &[Gate], command: &str, dir: Option<&str>, own: Option<OwnFiles>) -> GateTestResult {
    let (disk, input) = (RealDisk::default(), json!({"command": command}).to_string());
    let machine = Machine { disk: &disk, variables: variables() };
    let project = gates.iter().find_map(|gate| gate.project.as_deref());
    let call = gates::call("Bash", &input, dir.or(project).unwrap_or("/"));
    let inquiry = Inquiry::new(&call, &machine, None);
    let guarded = own.and_then(|own| inquiry.guard(own));
    let caught = gates.iter().filter_map(|gate| inquiry.judge(&Rule::new(gate)));
    let mut result = GateTestResult { calls: 1, complete: true, ..GateTestResult::default() };
    if let Some(verdict) = Verdict::strongest(guarded.into_iter().chain(caught)) {
        add(&mut result, &verdict, hit(&verdict, gates::label(&call, &input)));
    }
    result
}

fn hit(verdict: &Verdict, detail: String) -> GateHit {
    let decision = if verdict.denies { GateDecision::Deny } else { GateDecision::Ask };
    let (gate, why) = (verdict.hold.name.clone(), verdict.hold.why.clone());
    GateHit { gate, decision, why, detail, at: None, card_id: None, card_title: None }
}

fn add(result: &mut GateTestResult, verdict: &Verdict, hit: GateHit) {
    result.caught += 1;
    result.unsure += u64::from(!verdict.is_sure);
    result.hits.insert(result.hits.partition_point(|newer| newer.at >= hit.at), hit);
    result.hits.truncate(MAX_HITS);
}
