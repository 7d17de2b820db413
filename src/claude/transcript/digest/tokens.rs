//! What each request used, and how full the last one left the context.

use super::{Digest, Role, Row, hash};
use crate::board::Time;
use crate::board::usage::{Context, Quarter};
use crate::claude::fields::{Object, Raw};
use crate::claude::transcript::row::is;
use crate::claude::transcript::usage::{self, Origin, Usage};

impl Digest {
    /// Returns the hash that names the message.
    pub(super) fn read_usage(&mut self, row: &Row, role: Role, at: Time, usages: &mut Vec<Usage>) -> u64 {
        let id = hash(row.message.as_ref().and_then(|message| message.id).or(row.uuid).or(row.timestamp));
        let Some(message) = &row.message else { return id };
        let names_another = |raw: Raw| raw.is_some() && !is(raw, role.session);
        let copied =
            row.forked_from.is_some() || names_another(row.request_session_id) || names_another(row.session_id);
        let origin = Origin { message: id, model: message.model, quarter: Quarter::of(at), copied };
        let prompt = usage::read(message.usage, &origin, usages, &mut self.problems);

        let is_aside = role.subagent || row.is_sidechain.is_some_and(|flag| flag.get() == "true");
        let is_past = self.turn.is_history(at) || self.compacted_at > Some(at);
        if let Some(tokens) = prompt.filter(|_| !is_aside && !is_past) {
            let is_large = |model: Raw| model.map(|model| model.get().to_ascii_lowercase().ends_with("[1m]\""));
            let asked_for_large = is_large(row.requested_model);
            let same_model = self.model.as_deref().is_some_and(|model| is(message.model, model));
            let earlier = self.context.filter(|earlier| same_model && earlier.asked_for_large == asked_for_large);
            let peak = earlier.map_or(0, |earlier| earlier.peak).max(tokens);
            self.context = Some(Context { tokens, compacted: false, asked_for_large, peak });
        }
        id
    }

    pub(super) fn read_compaction(&mut self, line: &str, at: Time) {
        if self.turn.is_history(at) {
            return;
        }
        let about = Object::parse(line).unwrap_or_default().object("compactMetadata", &mut self.problems);
        let left = about.get("postTokens", &mut self.problems);
        self.context = left.map(|tokens| Context { tokens, compacted: true, ..self.context.unwrap_or_default() });
        self.compacted_at = Some(at);
    }
}
