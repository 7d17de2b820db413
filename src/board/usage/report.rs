//! Adds up the cards' usage by day, model, project and card, in one pass, so that all four agree.

use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cost::Bill;
use super::merges::{MergeTime, MergeTimes};
use super::waits::{Waits, waits_for_person};
use super::{Cost, EndedWait, Prices, Quarter, Spent};
use crate::board::text::folder_name;
use crate::board::{Card, CardId, Reason, Settings, Time, Tokens};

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
    /// Only on a hub, where a project is a repository. A card counts for the owner of its machine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_person: Vec<UsageRow>,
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

/// One card, as a report sees it.
pub struct Item<'a> {
    pub id: &'a CardId,
    pub title: &'a str,
    /// Its key and its name.
    pub project: Option<(&'a str, &'a str)>,
    pub person: Option<&'a str>,
    pub spent: Spent,
    /// Why and since when it waits for a person.
    pub wait: Option<(Reason, Time)>,
}

#[derive(Default)]
pub struct Ledger {
    ids: HashSet<CardId>,
    total: Bill,
    days: BTreeMap<Date, Bill>,
    models: BTreeMap<String, Bill>,
    projects: BTreeMap<String, (String, Bill)>,
    people: BTreeMap<String, Bill>,
    by_card: Vec<UsageRow>,
    open_waits: Vec<(Reason, Time)>,
    merges: Vec<MergeTime>,
}

impl Ledger {
    pub fn add(&mut self, item: Item, scope: &Scope) {
        let (key, name) = item.project.unwrap_or(("", "No project"));
        let mut own: Option<Bill> = None;
        for line in &item.spent.lines {
            for (quarter, amounts, usd) in line.quarters.iter().filter(|(quarter, ..)| scope.includes_quarter(*quarter))
            {
                let bills = [
                    &mut self.total,
                    own.get_or_insert_default(),
                    self.days.entry(scope.day(quarter.start())).or_default(),
                    self.models.entry(line.model.clone()).or_default(),
                    &mut self.projects.entry(key.to_owned()).or_insert_with(|| (name.to_owned(), Bill::default())).1,
                ];
                let of_person = item.person.map(|person| self.people.entry(person.to_owned()).or_default());
                bills.into_iter().chain(of_person).for_each(|bill| bill.add(*amounts, *usd, &line.unpriced_name));
            }
        }
        self.by_card.extend(own.map(|bill| row(item.id.as_str(), item.title, bill)));
        let named = |merge| MergeTime { card_id: item.id.clone(), title: item.title.to_owned(), ..merge };
        self.merges.extend(item.spent.merge.map(named));
        self.open_waits.extend(item.wait);
        self.ids.insert(item.id.clone());
    }

    /// Each of `waits` has its card and the time of its end. Those of other cards do not count.
    pub fn close(self, waits: &[(CardId, Time, EndedWait)], scope: &Scope) -> UsageReport {
        let own = waits.iter().filter(|(id, ..)| self.ids.contains(id));
        let waits: Vec<_> = own.map(|(_, at, wait)| (*at, *wait)).collect();
        let by_name = |bills: BTreeMap<String, Bill>| {
            dearest_first(bills.into_iter().map(|(name, bill)| row(&name, &name, bill)).collect())
        };
        let projects = self.projects.into_iter().map(|(key, (name, bill))| row(&key, &name, bill));
        UsageReport {
            prices_date: Prices::date().to_owned(),
            total: row("", "Total", self.total),
            cards: self.by_card.len() as u64,
            by_day: self.days.into_iter().map(|(day, bill)| row(&day.to_string(), &day.to_string(), bill)).collect(),
            by_model: by_name(self.models),
            by_project: dearest_first(projects.collect()),
            by_card: dearest_first(self.by_card).into_iter().take(scope.limit).collect(),
            by_person: by_name(self.people),
            waits: Waits::new(&self.open_waits, &waits, scope),
            merges: MergeTimes::new(self.merges, scope),
        }
    }
}

pub fn report(cards: &[&Card], waits: &[(CardId, Time, EndedWait)], settings: &Settings, scope: &Scope) -> UsageReport {
    let mut ledger = Ledger::default();
    for card in cards {
        let given = settings.look_of(card).and_then(|look| look.name.as_deref());
        let item = Item {
            id: &card.id,
            title: card.title(),
            project: card.links.project.as_deref().map(|path| (path, given.unwrap_or(folder_name(path)))),
            person: None,
            spent: Spent::of(card, &settings.prices),
            wait: waits_for_person(card).map(|reason| (reason, card.status.since)),
        };
        ledger.add(item, scope);
    }
    ledger.close(waits, scope)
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
