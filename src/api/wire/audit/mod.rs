//! What crosses the API for the audit trail.

mod export;

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

pub use self::export::{Export, ExportFormat};
use crate::board::Time;
use crate::board::audit::AuditKind;
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};

pub const MAX_PAGE: usize = 1000;
const DEFAULT_PAGE: usize = 100;
const MAX_FILTER_CHARS: usize = 500;

/// An empty value filters nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// Whatever a card may be called by
    pub card: Option<String>,
    /// One or more of ask, answer, gate, task, prompt, launch, push, merge, device, forget, import, team, command and gap, with commas between them
    pub kind: Option<String>,
    /// The whole name, in any case
    pub actor: Option<String>,
    /// Events at or after this instant
    pub since: Option<Time>,
    /// Events before this instant
    pub until: Option<Time>,
    /// Words that must all occur in the summary, the card's title, the actor, the origin or the input
    pub text: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditPaging {
    /// The `next` of the page before
    pub before: Option<String>,
    /// The `latest` of an earlier answer
    pub after: Option<i64>,
    /// From 1 to 1000, and 100 without it. A page of large inputs ends sooner
    pub limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportQuery {
    #[param(inline)]
    pub format: ExportFormat,
}

impl AuditFilter {
    pub fn card(&self) -> Option<&str> {
        given(&self.card)
    }

    pub fn kinds(&self) -> Result<Vec<AuditKind>> {
        let names = self.kind.iter().flat_map(|kinds| kinds.split(',')).filter(|name| !name.trim().is_empty());
        let unknown = |name| {
            let hint = format!("The kinds are {}.", AuditKind::ALL.map(AuditKind::name).join(", "));
            Error::new(ErrorKind::Invalid, format!("“{}” is not a kind of event", one_line(name, 50)), hint)
        };
        names.map(|name| AuditKind::named(name).ok_or_else(|| unknown(name))).collect()
    }

    pub fn actor(&self) -> Result<Option<&str>> {
        given(&self.actor).map(short).transpose()
    }

    pub fn text(&self) -> Result<&str> {
        short(given(&self.text).unwrap_or_default())
    }
}

impl AuditPaging {
    /// The time and the number of the row that `before` names.
    pub fn position(&self) -> Result<Option<(i64, i64)>> {
        let read = |next: &str| next.split_once('.').and_then(|(at, seq)| at.parse().ok().zip(seq.parse().ok()));
        let hint = "Pass the `next` of the page before.";
        let wrong = || Error::new(ErrorKind::Invalid, "`before` names no place in the trail", hint);
        self.before.as_deref().map(|next| read(next).ok_or_else(wrong)).transpose()
    }

    pub fn limit(&self) -> Result<usize> {
        Some(self.limit.unwrap_or(DEFAULT_PAGE)).filter(|limit| (1..=MAX_PAGE).contains(limit)).ok_or_else(|| {
            Error::new(ErrorKind::Invalid, format!("A page has 1 to {MAX_PAGE} events"), "/api/audit/export gives all.")
        })
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

fn short(value: &str) -> Result<&str> {
    if value.chars().count() > MAX_FILTER_CHARS {
        let message = format!("A filter may have {MAX_FILTER_CHARS} characters");
        return Err(Error::new(ErrorKind::Invalid, message, "Look for a part of it."));
    }
    Ok(value)
}
