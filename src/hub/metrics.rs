//! One replica's figures, in Prometheus's text format.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Hub;
use super::database::word;
use crate::board::Column;

#[derive(Default)]
pub struct Metrics {
    pub changes: AtomicU64,
    pub commands: AtomicU64,
    pub refused_requests: AtomicU64,
    pub lagging_viewers: AtomicU64,
}

impl Hub {
    pub fn metrics_text(&self) -> String {
        let is_up = self.mirror.fault().is_none();
        let (board, mut text) = (self.mirror.board(), String::new());
        let mut add = |name: &str, help: &str, samples: Vec<(String, u64)>| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            _ = writeln!(text, "# HELP andon_hub_{name} {help}\n# TYPE andon_hub_{name} {kind}");
            samples.iter().for_each(|(labels, value)| _ = writeln!(text, "andon_hub_{name}{labels} {value}"));
        };
        let one = |value: usize| vec![(String::new(), value as u64)];
        let counted = |counter: &AtomicU64| vec![(String::new(), counter.load(Ordering::Relaxed))];
        let machines = [("online", true), ("offline", false)].map(|(state, is_online)| {
            let fitting =
                board.machines.values().filter(|machine| !machine.has_left && machine.link.is_some() == is_online);
            (format!("{{state=\"{state}\"}}"), fitting.count() as u64)
        });
        let cards = Column::ALL.into_iter().filter(|column| *column != Column::Archive).map(|column| {
            let count = board.cards.values().filter(|entry| entry.reported().column == column).count();
            (format!("{{column=\"{}\"}}", word(column)), count as u64)
        });
        add("database_up", "Whether the database can be read and written.", one(usize::from(is_up)));
        add("machines", "The team's machines.", machines.into());
        add("cards", "The team's cards outside the archive.", cards.collect());
        add(
            "blocked_cards",
            "Those that wait for an answer.",
            one(board.cards.values().filter(|it| it.reported().blocked).count()),
        );
        add("links", "Machines connected to this replica.", one(self.switchboard.links()));
        add("viewers", "Live sockets on this replica.", one(self.mirror.viewers()));
        add("changes_total", "Changed cards that this replica stored.", counted(&self.metrics.changes));
        add("commands_total", "Commands that this replica took.", counted(&self.metrics.commands));
        add(
            "refused_requests_total",
            "Requests answered with 401, 403 or 429.",
            counted(&self.metrics.refused_requests),
        );
        add(
            "lagging_viewers_total",
            "Times that a slow viewer got a new snapshot.",
            counted(&self.metrics.lagging_viewers),
        );
        text
    }
}
