//! Answers a query: the index scores, the board filters and orders, and the transcripts give the snippets.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::wanted;
use crate::api::wire::search::{SearchQuery, SearchResult};
use crate::board::search::Query;
use crate::board::{Card, Time};
use crate::engine::backend::read_files;
use crate::engine::{Engine, Handle, aside, now};
use crate::error::Result;
use crate::search::{Matches, Snippet, Unit, Wanted, recency_boost};

const DEFAULT_RESULTS: usize = 20;
const MAX_RESULTS: usize = 200;

struct Ranked<'a> {
    number: u32,
    unit: &'a Unit,
    card: &'a Card,
    score: f64,
    active_at: Time,
}

pub async fn find(handle: &Handle, asked: SearchQuery) -> Result<Vec<SearchResult>> {
    let (index, query) = (handle.index().await?, Query::parse(&asked.q, now(), &TimeZone::system()));
    let (matches, query) = aside(move || Ok((Arc::new(Matches::find(&index, &query.terms)), query))).await?;
    if !matches.has_words() && !query.has_filters() {
        return Ok(Vec::new());
    }
    let (offset, limit) = (asked.offset.unwrap_or(0), asked.limit.unwrap_or(DEFAULT_RESULTS).min(MAX_RESULTS));
    let found = matches.clone();
    let page = move |engine: &Engine| -> (Vec<_>, Vec<_>) {
        rank(engine, &found, &query).iter().skip(offset).take(limit).map(|ranked| describe(engine, ranked)).unzip()
    };
    let (mut results, shown) = handle.read(page).await?;
    for (result, snippets) in results.iter_mut().zip(read_files(move || matches.snippets(&shown)).await?) {
        (result.snippets, result.places) = snippets.into_iter().map(|Snippet { text, place }| (text, place)).unzip();
    }
    Ok(results)
}

fn rank<'a>(engine: &'a Engine, matches: &'a Matches, query: &Query) -> Vec<Ranked<'a>> {
    let (state, now) = (&engine.state, now());
    let admit = |(number, unit, score): (u32, &'a Unit, f64)| {
        let (card, session) = match unit.is_card {
            true => (state.card(&unit.id.to_string().into())?, None),
            false => (state.card_of_session(&unit.machine, &unit.id)?, state.session(&unit.machine, &unit.id)),
        };
        let active_at = session.and_then(|session| session.active_at).unwrap_or(card.facts.updated_at);
        let score = score * recency_boost(now.since(active_at));
        query.admits(card, session, state.settings()).then_some(Ranked { number, unit, card, score, active_at })
    };
    let mut all: Vec<Ranked> = matches.units().filter_map(admit).collect();
    all.sort_unstable_by(|a, b| {
        b.score.total_cmp(&a.score).then_with(|| (b.active_at, &b.unit.id).cmp(&(a.active_at, &a.unit.id)))
    });
    all
}

fn describe(engine: &Engine, ranked: &Ranked) -> (SearchResult, (u32, Wanted)) {
    let (card, session) = (ranked.card, (!ranked.unit.is_card).then_some(&*ranked.unit.id));
    let mut wanted = wanted::of(engine, card, session);
    // A read from a hung mount would hold up every result.
    wanted.paths = wanted.paths.filter(|_| engine.sources.reachable_dir(&card.machine).is_some());
    let shown = engine.show(card);
    let result = SearchResult {
        card_id: shown.id,
        session_id: session.or(card.links.active_sessions().next_back()).map(str::to_owned),
        score: ranked.score,
        snippets: Vec::new(),
        places: Vec::new(),
        title: shown.title,
        column: shown.column,
        machine: shown.machine,
        project: shown.project,
        project_name: shown.project_name,
        branch: shown.branch,
        updated_at: ranked.active_at,
    };
    (result, (ranked.number, wanted))
}
