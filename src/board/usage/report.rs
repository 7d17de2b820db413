//! Adds up the cards' usage by day, model, project and card, in one pass, so that all four agree.

use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cost::{Bill, Rate, lines_of};
use super::merges::MergeTimes;
use super::waits::Waits;
use super::{Cost, EndedWait, Prices, Quarter};
use crate::board::text::folder_name;
use crate::board::{Card, CardId, Settings, Time, Tokens};

pub struct Scope {
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub zone: TimeZone,
    pub now: Time,
    /// The most cards to list. The sums include the rest.
    pub limit: usize,
}

impl Scope {
    pub(super) fn includes(&self, at: Time) -> bool {
        self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at < until)
    }

    /// Both ends are rounded down, so that two ranges which meet share nothing.
    fn includes_quarter(&self, quarter: Quarter) -> bool {
        self.since.is_none_or(|since| Quarter::of(since) <= quarter)
            && self.until.is_none_or(|until| quarter < Quarter::of(until))
    }

    pub(super) fn day(&self, at: Time) -> Date {
        self.zone.to_datetime(at.timestamp()).date()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UsageReport {
    /// The day on which the built-in prices were last checked.
    pub prices_date: String,
    pub total: UsageRow,
    /// Cards with any usage in the range.
    pub cards: u64,
    /// Oldest first, without days that have none. The other lists have the dearest first.
    pub by_day: Vec<UsageRow>,
    pub by_model: Vec<UsageRow>,
    pub by_project: Vec<UsageRow>,
    pub by_card: Vec<UsageRow>,
    pub waits: Waits,
    pub merges: MergeTimes,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UsageRow {
    /// A day as 2026-05-15, a model, a project's path or a card's id. Empty for the total, and for no project.
    pub key: String,
    pub label: String,
    pub tokens: Tokens,
    /// Those of the cache writes that last an hour. The rest last five minutes.
    pub cache_write_1h: u64,
    pub web_searches: u64,
    pub cost: Cost,
}

/// Each of `waits` has its card and the time of its end.
pub fn report(cards: &[&Card], waits: &[(CardId, Time, EndedWait)], settings: &Settings, scope: &Scope) -> UsageReport {
    let mut total = Bill::default();
    let mut days: BTreeMap<Date, Bill> = BTreeMap::new();
    let mut models: BTreeMap<String, Bill> = BTreeMap::new();
    let mut projects: BTreeMap<&str, Bill> = BTreeMap::new();
    let mut by_card = Vec::new();
    for card in cards {
        let mut own: Option<Bill> = None;
        for line in lines_of(card) {
            let rate = Rate::new(&line.tariff, &settings.prices);
            for (quarter, amounts) in line.quarters.iter().filter(|(quarter, _)| scope.includes_quarter(*quarter)) {
                let bills = [
                    &mut total,
                    own.get_or_insert_default(),
                    days.entry(scope.day(quarter.start())).or_default(),
                    models.entry(rate.model.clone()).or_default(),
                    projects.entry(card.links.project.as_deref().unwrap_or_default()).or_default(),
                ];
                bills.into_iter().for_each(|bill| bill.add(&rate, *amounts));
            }
        }
        by_card.extend(own.map(|bill| row(card.id.as_str(), card.title(), bill)));
    }

    let ids: HashSet<&CardId> = cards.iter().map(|card| &card.id).collect();
    let waits: Vec<_> = waits.iter().filter(|(id, ..)| ids.contains(id)).map(|(_, at, wait)| (*at, *wait)).collect();
    let of_project = |(path, bill): (&str, Bill)| {
        let name = settings.projects.get(path).and_then(|look| look.name.as_deref());
        row(path, name.unwrap_or(if path.is_empty() { "No project" } else { folder_name(path) }), bill)
    };
    UsageReport {
        prices_date: Prices::date().to_owned(),
        total: row("", "Total", total),
        cards: by_card.len() as u64,
        by_day: days.into_iter().map(|(day, bill)| row(&day.to_string(), &day.to_string(), bill)).collect(),
        by_model: dearest_first(models.into_iter().map(|(model, bill)| row(&model, &model, bill)).collect()),
        by_project: dearest_first(projects.into_iter().map(of_project).collect()),
        by_card: dearest_first(by_card).into_iter().take(scope.limit).collect(),
        waits: Waits::new(cards, &waits, scope),
        merges: MergeTimes::new(cards, scope),
    }
}

fn row(key: &str, label: &str, bill: Bill) -> UsageRow {
    let (tokens, [.., cache_write_1h, web_searches]) = (bill.amounts.tokens(), bill.amounts.0);
    UsageRow { key: key.to_owned(), label: label.to_owned(), tokens, cache_write_1h, web_searches, cost: bill.cost() }
}

fn dearest_first(mut rows: Vec<UsageRow>) -> Vec<UsageRow> {
    let usd = |row: &UsageRow| row.cost.usd.unwrap_or(0.0);
    rows.sort_by(|a, b| usd(b).total_cmp(&usd(a)).then(b.tokens.total().cmp(&a.tokens.total())));
    rows
}
