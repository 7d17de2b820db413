//! `[[gates]]` in `config.toml`.

mod compiled;

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, Value};

pub use self::compiled::{CardSessions, GateFiles, InForce};
use super::edit::{self, Entry};
use super::file::Mistake;
use super::places::resolve;
use crate::board::gates::{Gate, MAX_GATES};
use crate::error::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gates(pub Vec<Gate>);

pub(super) type RawGates = Vec<Spanned<RawGate>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RawGate {
    name: String,
    #[serde(alias = "command")]
    commands: Option<Texts>,
    #[serde(alias = "path")]
    paths: Option<Texts>,
    #[serde(alias = "tool")]
    tools: Option<Texts>,
    reads: bool,
    deny: bool,
    project: Option<String>,
    card: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Gates {
    pub(super) fn new(raw: RawGates, base: &Path) -> std::result::Result<Self, Mistake> {
        let list = |texts| match texts {
            Some(Texts::One(text)) => vec![text],
            Some(Texts::Many(texts)) => texts,
            None => Vec::new(),
        };
        let mut gates: Vec<Gate> = Vec::new();
        for raw in raw {
            let (start, RawGate { name, commands, paths, tools, reads, deny, project, card }) =
                (raw.span().start, raw.into_inner());
            let (commands, paths, tools) = (list(commands), list(paths), list(tools));
            let gate = Gate { name, commands, paths, tools, reads, deny, project, card };
            let mut gate = gate.checked().map_err(|cause| (start, cause))?;
            gate.project = gate.project.map(|project| resolve(Path::new(&project), base).display().to_string());
            if gates.iter().any(|known| known.is_named(&gate.name)) {
                return Err((start, format!("two gates are named {:?}", gate.name)));
            }
            if gates.len() == MAX_GATES {
                return Err((start, format!("there are more than {MAX_GATES} gates")));
            }
            gates.push(gate);
        }
        Ok(Self(gates))
    }
}

/// Adds, changes or removes one. What does not change stays as it was written.
pub fn replace(file: &Path, old: Option<&Gate>, new: Option<&Gate>) -> Result<()> {
    edit::edit(file, |document, _| {
        let gates = document.entry("gates").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
        let names: Vec<_> = (0..).map_while(|index: usize| gates.get(index)?.get("name")?.as_str()).collect();
        let (count, found) = (names.len(), old.and_then(|old| names.iter().position(|name| old.is_named(name))));
        match (found, new, &mut *gates) {
            (Some(index), None, Item::ArrayOfTables(tables)) => _ = tables.remove(index),
            (Some(index), None, Item::Value(Value::Array(tables))) => _ = tables.remove(index),
            (None, Some(_), Item::ArrayOfTables(tables)) => tables.push(Table::new()),
            (None, Some(_), Item::Value(Value::Array(tables))) => tables.push(InlineTable::new()),
            _ => {}
        }
        let Some(new) = new else { return };
        let Some(table) = gates.get_mut(found.unwrap_or(count)).and_then(Item::as_table_like_mut) else { return };
        let before = entries(old.filter(|_| found.is_some()).unwrap_or(&Gate::default()));
        let text = |(_, value): &Entry| value.as_ref().map(Value::to_string);
        let changed = entries(new).into_iter().zip(before).filter(|(new, old)| text(new) != text(old));
        let as_written = |((key, value), _): (Entry, Entry)| {
            let singular = key.trim_end_matches('s');
            (if table.contains_key(singular) { singular } else { key }, value)
        };
        let changed = changed.map(as_written).collect();
        edit::set(table, changed);
    })
}

fn entries(gate: &Gate) -> [Entry; 8] {
    const FIT_ON_A_LINE: usize = 4;
    let list = |texts: &[String]| {
        let mut array = Array::from_iter(texts);
        if texts.len() > FIT_ON_A_LINE {
            array.iter_mut().for_each(|text| text.decor_mut().set_prefix("\n  "));
            array.set_trailing_comma(true);
            array.set_trailing("\n");
        }
        (!texts.is_empty()).then(|| array.into())
    };
    [
        ("name", Some((&gate.name).into())),
        ("commands", list(&gate.commands)),
        ("paths", list(&gate.paths)),
        ("tools", list(&gate.tools)),
        ("reads", gate.reads.then(|| true.into())),
        ("deny", gate.deny.then(|| true.into())),
        ("project", gate.project.as_ref().map(Into::into)),
        ("card", gate.card.as_ref().map(Into::into)),
    ]
}
