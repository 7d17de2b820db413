//! Gates and their tests, for people.

use std::io::{self, Write};

use crate::api::wire::gates::{GateDecision, GateTestResult, SavedGate};
use crate::board::gates::Preset;
use crate::cli::output::{AMBER, BOLD, DIM, RED, clean, counted, fit, local_time};

pub fn gates(out: &mut dyn Write, gates: &[SavedGate]) -> io::Result<()> {
    if gates.is_empty() {
        return writeln!(out, "There are no gates. `andon gate presets` lists some to start from.");
    }
    gates.iter().try_for_each(|one| gate(out, one))
}

pub fn gate(out: &mut dyn Write, gate: &SavedGate) -> io::Result<()> {
    let scope = match (&gate.project, &gate.card, &gate.card_title) {
        (Some(project), ..) => format!("in {project}"),
        (_, _, Some(title)) => format!("for the card “{title}”"),
        (_, Some(card), None) => format!("for {card}, which is no card"),
        _ => "everywhere".to_owned(),
    };
    let verb = if gate.deny { "denies" } else { "asks" };
    writeln!(out, "{BOLD}{}{BOLD:#} {verb} {}", clean(&gate.name), clean(&scope))?;
    let paths = if gate.reads { "Reads and changes" } else { "Changes" };
    let rows = [("Commands", &gate.commands), (paths, &gate.paths), ("Tools", &gate.tools)];
    let mut rows = rows.into_iter().filter(|(_, patterns)| !patterns.is_empty());
    rows.try_for_each(|(label, patterns)| writeln!(out, "  {DIM}{label}:{DIM:#} {}", clean(&patterns.join(", "))))
}

pub fn presets(out: &mut dyn Write, presets: &[Preset]) -> io::Result<()> {
    presets.iter().try_for_each(|preset| writeln!(out, "{:<18} {}", preset.gate.name, preset.description))?;
    writeln!(
        out,
        "\n{DIM}`andon gate test NAME` shows what one would have caught, and `andon gate add NAME` adds it.{DIM:#}"
    )
}

pub fn attempt(out: &mut dyn Write, result: &GateTestResult) -> io::Result<()> {
    let Some(hit) = result.hits.first() else { return writeln!(out, "Not caught") };
    let (style, verb) = if hit.decision == GateDecision::Deny { (RED, "denies") } else { (AMBER, "asks") };
    writeln!(out, "{style}{} {verb}.{style:#} {}", clean(&hit.gate), clean(&hit.why))
}

pub fn history(out: &mut dyn Write, result: &GateTestResult) -> io::Result<()> {
    for hit in result.hits.iter().rev() {
        let (at, title) = (hit.at.map(local_time).unwrap_or_default(), hit.card_title.as_deref().unwrap_or_default());
        writeln!(out, "{DIM}{at}  {}{DIM:#}  {}", fit(title, 24), clean(&hit.detail))?;
        writeln!(out, "{:47}{DIM}{}: {}{DIM:#}", "", clean(&hit.gate), clean(&hit.why))?;
    }
    let newest = if result.complete { "" } else { "the newest " };
    write!(out, "Caught {} of {newest}{}", result.caught, counted(result.calls, "tool call"))?;
    if result.unsure > 0 {
        write!(out, ", {} of them only because they could not be ruled out", result.unsure)?;
    }
    let is_cut = result.caught > result.hits.len() as u64;
    writeln!(out, ".{}", if is_cut { format!(" The last {} are shown.", result.hits.len()) } else { String::new() })
}
