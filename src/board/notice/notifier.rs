//! Follows each card's wait from its start to its one notice, or to the reason why it gets none.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::wait::{Cause, WITNESS_LAG, Wait};
use crate::board::activity::Phase;
use crate::board::github::Event;
use crate::board::{Card, CardId, Reason, Time};

/// A wait that is this old when it is first seen is history, such as from a mount that was away.
const OLDEST_NEWS: Duration = Duration::from_mins(10);
/// A page repeats every ten seconds what it shows. One that falls silent is believed for this long.
pub(super) const LOOK_LEASE: Duration = Duration::from_secs(25);
/// A person who pressed a key this recently is still typing.
const TYPING_PAUSE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub grace: Duration,
    pub merge_within: Duration,
    pub shortest_turn: Duration,
    pub is_quiet: bool,
    pub muted_projects: BTreeSet<String>,
    pub pull_requests: BTreeSet<Event>,
}

/// The waits that have had no notice yet, with their starts. It is all that must outlive a restart.
pub type Owed = BTreeMap<CardId, Time>;

#[derive(Debug, Clone)]
pub struct Due {
    serial: u64,
    pub wait: Wait,
}

#[derive(Debug, Default)]
pub struct Notifier {
    started_at: Time,
    inherited: Owed,
    /// Each card's latest wait. It stays once it is over, in case the same evidence shows again.
    tracks: BTreeMap<CardId, Track>,
    working_since: BTreeMap<CardId, Time>,
    /// By viewer, the card that it shows and until when that is believed.
    looks: BTreeMap<u64, (CardId, Time)>,
    last_notice_at: Option<Time>,
    last_serial: u64,
}

#[derive(Debug)]
struct Track {
    serial: u64,
    wait: Wait,
    is_open: bool,
    standing: Standing,
    /// When it was first seen, or the person last turned away from it.
    alone_since: Time,
    /// How long the work before it took, if that is known.
    worked: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Standing {
    Owed,
    Told,
    Spared,
}

impl Notifier {
    /// Of what began before `started_at`, only the inherited waits get a notice.
    pub fn start(&mut self, started_at: Time, inherited: Owed) {
        (self.started_at, self.inherited) = (started_at, inherited);
    }

    /// Takes in a card that changed, or that is there at the start.
    pub fn observe(&mut self, card: &Card, now: Time) {
        let (id, facts) = (&card.id, &card.facts);
        let prompted_at = facts.prompted_at.or(facts.turn_started_at);
        // One stretch of work can hold several prompts of a queue.
        let working_since = match facts.activity.phase {
            Phase::Working => Some(*self.working_since.entry(id.clone()).or_insert(now)),
            Phase::Blocked(_) if facts.seat.at_dialog => self.working_since.get(id).copied(),
            _ => self.working_since.remove(id),
        };
        let Some(mut wait) = Wait::of(card) else {
            self.tracks.entry(id.clone()).and_modify(|track| track.is_open = false);
            return;
        };
        // A crash leaves no time behind, only that of the last sign of life.
        if wait.cause == Cause::Waiting(Reason::Crashed) && working_since.is_some() && !facts.mounted {
            wait.since = now;
        }
        if let Some(track) = self.tracks.get_mut(id).filter(|track| track.goes_on_as(&wait)) {
            if wait.is_dismissed && track.standing == Standing::Owed {
                track.standing = Standing::Spared;
            }
            track.is_open = true;
            return track.wait.update(wait);
        }
        let is_inherited = self.inherited.remove(id).is_some_and(|since| wait.since <= since + WITNESS_LAG);
        if now < self.started_at {
            // The clock was set back, so any recent wait is news.
            self.started_at = Time::default();
        }
        let is_news = wait.since >= self.started_at && now.since(wait.since) < OLDEST_NEWS;
        let is_owed = (is_news || is_inherited) && !wait.is_dismissed;
        let began_at = prompted_at.into_iter().chain(working_since).min();
        self.last_serial += 1;
        let track = Track {
            serial: self.last_serial,
            is_open: true,
            standing: if is_owed { Standing::Owed } else { Standing::Spared },
            alone_since: now,
            worked: began_at.map(|at| wait.since.since(at)),
            wait,
        };
        self.tracks.insert(id.clone(), track);
    }

    /// A wait that was told under one id is not told again under the other.
    pub fn hand_over(&mut self, dropped: &CardId, kept: &CardId) {
        if let Some(track) = self.tracks.remove(dropped) {
            self.tracks.entry(kept.clone()).or_insert(track);
        }
    }

    pub fn forget(&mut self, card: &CardId) {
        self.tracks.remove(card);
        self.working_since.remove(card);
    }

    /// For after a gap in what was observed.
    pub fn forget_all_but(&mut self, cards: &BTreeSet<&CardId>) {
        self.tracks.retain(|id, _| cards.contains(id));
        self.working_since.retain(|id, _| cards.contains(id));
    }

    /// A viewer says which card a person is looking at, if any.
    pub fn look(&mut self, viewer: u64, card: Option<CardId>, now: Time) {
        if let Some((left, until)) = self.looks.remove(&viewer) {
            self.keep_company(&left, until.min(now));
        }
        self.looks.extend(card.map(|card| (viewer, (card, now + LOOK_LEASE))));
    }

    /// A key was pressed in one of the card's terminals.
    pub fn typed(&mut self, card: &CardId, at: Time) {
        self.keep_company(card, at + TYPING_PAUSE);
    }

    fn keep_company(&mut self, card: &CardId, until: Time) {
        self.tracks.entry(card.clone()).and_modify(|track| track.alone_since = track.alone_since.max(until));
    }

    pub fn owed(&self) -> Owed {
        self.owed_tracks().map(|track| (track.wait.card.clone(), track.wait.since)).collect()
    }

    fn owed_tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks.values().filter(|track| track.is_open && track.standing == Standing::Owed)
    }

    /// The cards whose notice `take` would give now.
    pub fn due(&self, rules: &Rules, now: Time) -> Vec<CardId> {
        if rules.is_quiet || self.last_notice_at.is_some_and(|at| at <= now && now < at + rules.merge_within) {
            return Vec::new();
        }
        let ripe_at = |track: &Track| {
            let looks = self.looks.values().filter(|(card, _)| *card == track.wait.card);
            // One that lies far ahead is from before the clock was set back.
            let alone_since = Some(track.alone_since).filter(|at| at.since(now) <= Duration::from_mins(2));
            looks.map(|(_, until)| *until).fold(alone_since.unwrap_or_default(), Time::max) + rules.grace
        };
        let wanted = self.owed_tracks().filter(|track| !track.is_unwanted(rules));
        let mut all: Vec<_> = wanted.map(|track| (ripe_at(track), &track.wait.card)).collect();
        all.sort();
        let (ripe, unripe) = all.split_at(all.partition_point(|(at, _)| *at <= now));
        match (ripe.first(), unripe.first()) {
            (Some((first, _)), Some((next, _))) if *next <= *first + rules.merge_within => Vec::new(),
            _ => ripe.iter().map(|(_, card)| (*card).clone()).collect(),
        }
    }

    /// The waits of one notice, which count as told from now on.
    pub fn take(&mut self, rules: &Rules, now: Time) -> Vec<Due> {
        for track in self.tracks.values_mut().filter(|track| track.standing == Standing::Owed) {
            if track.is_unwanted(rules) {
                track.standing = Standing::Spared;
            }
        }
        let mut taken = Vec::new();
        for card in self.due(rules, now) {
            let Some(track) = self.tracks.get_mut(&card) else { continue };
            (track.standing, self.last_notice_at) = (Standing::Told, Some(now));
            taken.push(Due { serial: track.serial, wait: track.wait.clone() });
        }
        taken
    }

    /// Whether a notice that has not got through is still worth sending.
    pub fn still_waits(&self, due: &Due, rules: &Rules) -> bool {
        let track = self.tracks.get(&due.wait.card).filter(|track| track.serial == due.serial);
        track.is_some_and(|track| track.is_open && !track.wait.is_dismissed && !track.is_unwanted(rules))
    }
}

impl Track {
    fn goes_on_as(&self, wait: &Wait) -> bool {
        // The end of a short turn is not worth a notice, but the question that it turns out to be is.
        let grew_urgent = self.standing != Standing::Told && self.wait.is_plain_ending() && !wait.is_plain_ending();
        !grew_urgent && wait.continues(&self.wait, self.is_open, self.standing != Standing::Owed)
    }

    fn is_unwanted(&self, rules: &Rules) -> bool {
        let was_brief = self.wait.is_plain_ending() && self.worked.is_some_and(|worked| worked < rules.shortest_turn);
        let is_off = matches!(self.wait.cause, Cause::PullRequest(event) if !rules.pull_requests.contains(&event));
        was_brief || is_off || self.wait.project.as_ref().is_some_and(|project| rules.muted_projects.contains(project))
    }
}
