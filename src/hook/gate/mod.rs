//! Decides whether a gate holds a call. Claude Code runs the tool if a hook fails, so whatever goes wrong here asks.

mod card;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

pub use self::card::follow;
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::gates::call::Machine;
use crate::board::gates::{GUARD_NAME, Inquiry, Rule, Verdict};
use crate::claude::gates::{self, Payload};
use crate::claude::hooks::settings;
use crate::config::Places;
use crate::config::audit_box::AuditBox;
use crate::config::gates::{GateFiles, InForce};
use crate::host::gates::{RealDisk, variables};

/// Gates exist, and it is not known yet that this event can pass.
static OWES_A_DECISION: AtomicBool = AtomicBool::new(false);

/// To be called before the payload is read, which may itself take too long.
pub fn prepare(places: &Places) {
    OWES_A_DECISION.store(GateFiles(places).had_gates(), Ordering::SeqCst);
}

/// For a panic, and for the time limit.
pub fn give_up() -> ! {
    let _output = io::stdout().lock();
    if OWES_A_DECISION.load(Ordering::SeqCst) {
        print(&Verdict::ask(GUARD_NAME, "The call could not be checked against your gates.".to_owned()));
    }
    std::process::exit(0)
}

/// Prints the decision, if the event comes before a call and a gate holds that.
pub fn enforce(payload: &str, places: &Places) {
    let payload = Payload::read(payload);
    let verdict = payload.may_precede_a_call().then(|| {
        let in_force = GateFiles(places).in_force();
        OWES_A_DECISION.store(!in_force.gates.is_empty() || in_force.fault.is_some(), Ordering::SeqCst);
        decide(&payload, in_force, places)
    });
    // Held until the decision is out, so that the time limit cannot print a second one, or end the process first.
    let output = io::stdout().lock();
    let Some(verdict) = verdict.flatten() else { return OWES_A_DECISION.store(false, Ordering::SeqCst) };
    print(&verdict);
    OWES_A_DECISION.store(false, Ordering::SeqCst);
    drop(output);
    if verdict.denies {
        record_denial(&payload, &verdict, places);
    }
}

/// A permission request does not say which call it is for, so it is judged again.
pub fn judge(payload: &str, places: &Places) -> Option<Verdict> {
    decide(&Payload::read(payload), GateFiles(places).in_force(), places)
}

fn decide(payload: &Payload, InForce { gates, fault }: InForce, places: &Places) -> Option<Verdict> {
    if gates.is_empty() && fault.is_none() {
        return None;
    }
    let (call, disk) = (payload.call(), RealDisk::default());
    let machine = Machine { disk: &disk, variables: variables() };
    let began_in = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let (inquiry, owner) = (Inquiry::new(&call, &machine, began_in.as_deref()), card::Owner::new(payload, places));
    let caught = gates.iter().filter_map(|gate| {
        let verdict = inquiry.judge(&Rule::new(gate))?;
        match gate.card.as_ref().map_or(Some(true), |card| owner.is(card)) {
            Some(applies) => applies.then_some(verdict),
            None => {
                let why = format!("{} The gate is for one card, whose sessions are not known yet.", verdict.hold.why);
                Some(Verdict::ask(&gate.name, why))
            }
        }
    });
    let cut_short = (!payload.is_whole).then(|| "The call is too large or too damaged to check.".to_owned());
    let doubt = fault.or(cut_short).map(|why| Verdict::ask(GUARD_NAME, why));
    let guarded = inquiry.guard(GateFiles(places).own(settings::FILE_NAME));
    let verdict = Verdict::strongest(doubt.into_iter().chain(guarded).chain(caught));
    verdict.filter(|verdict| verdict.denies || !gates::is_for_the_person(&call))
}

fn print(verdict: &Verdict) {
    _ = writeln!(io::stdout(), "{}", gates::decision(verdict));
}

fn record_denial(payload: &Payload, verdict: &Verdict, places: &Places) {
    let (call, input) = (payload.call(), payload.input());
    let exact = serde_json::from_str(input).unwrap_or_else(|_| Value::from(input));
    let event = AuditEvent {
        id: format!("denial/{}", uuid::Uuid::new_v4()),
        at: super::now(),
        kind: AuditKind::Answer,
        actor: verdict.hold.name.clone(),
        origin: "gate".to_owned(),
        card_id: None,
        summary: format!("Denied {}", gates::label(&call, input)),
        input: json!({"tool": call.tool, "input": exact, "cwd": call.dir, "answer": "deny", "why": verdict.hold.why}),
    };
    _ = AuditBox::new(places).put(event, payload.session().as_deref());
}
