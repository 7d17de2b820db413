use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::notifier::LOOK_LEASE;
use super::*;
use crate::board::activity::{Activity, Phase};
use crate::board::ask::{Ask, AskContent, AskKind, GateHold};
use crate::board::attention::Ending;
use crate::board::observed::Held;
use crate::board::{Card, CardId, Reason, Time};

const GRACE: i64 = 30;
const MERGE: i64 = 10;

fn second(seconds: i64) -> Time {
    Time::from_millis(1_800_000_000_000 + seconds * 1000)
}

fn card(name: &str, phase: Phase, at: i64) -> Card {
    let mut card = Card { id: CardId::derive("local", name, second(0), 0), ..Card::default() };
    (card.facts.title, card.facts.live) = (name.to_owned(), true);
    (card.facts.activity, card.facts.seat.at_dialog) =
        (Activity::new(phase, "", second(at)), matches!(phase, Phase::Blocked(_)));
    card.links.project = Some("/shop".to_owned());
    card
}

fn working(name: &str) -> Card {
    card(name, Phase::Working, 0)
}

fn blocked(name: &str, at: i64, detail: &str) -> Card {
    let mut card = card(name, Phase::Blocked(Reason::Permission), at);
    card.facts.activity.detail = Some(detail.to_owned());
    card
}

/// Each ask is named after the second in which it was made.
fn asking(name: &str, times: &[i64]) -> Card {
    let ask = |at: &i64| Ask {
        id: format!("ask_{at}"),
        card_id: CardId::default(),
        kind: AskKind::Permission,
        detail: format!("ask {at}"),
        tool: String::new(),
        content: AskContent::Plan { markdown: String::new() },
        gate: None,
        always: Vec::new(),
        agent: None,
        cwd: String::new(),
        asked_at: second(*at),
        expires_at: None,
    };
    let mut card = blocked(name, times[0], "a dialog");
    card.facts.asks = times.iter().map(|at| Held { ask: Arc::new(ask(at)), pid: 1, hidden_until: None }).collect();
    card
}

fn ended(name: &str, phase: Phase, began: i64, at: i64) -> Card {
    let mut card = card(name, phase, at);
    let ending = Ending { turn: second(began), went_wrong: matches!(phase, Phase::Wrong(_)) };
    (card.choices.ending, card.choices.unread) = (Some(ending), true);
    (card.facts.turn_started_at, card.facts.prompted_at) = (Some(second(began)), Some(second(began)));
    card
}

impl Wait {
    pub fn sample(text: &str) -> Self {
        Self::of(&blocked(text, 0, text)).unwrap()
    }
}

#[derive(Debug, Clone)]
enum Step {
    See(Box<Card>),
    Look(Option<&'static str>),
    Type(&'static str),
    Quiet(bool),
    MuteProject,
    Restart,
}

fn see(card: Card) -> Step {
    Step::See(Box::new(card))
}

/// Plays the steps, each at its second, and gives every notice with its second.
fn play(steps: &[(i64, Step)]) -> Vec<(i64, Vec<Wait>)> {
    let seconds = |count: i64| Duration::from_secs(count as u64);
    let mut rules =
        Rules { grace: seconds(GRACE), merge_within: seconds(MERGE), shortest_turn: seconds(60), ..Rules::default() };
    let (mut notifier, mut board, mut notices) = (Notifier::default(), Vec::<Card>::new(), Vec::new());
    notifier.start(second(0), Owed::new());
    for at in 0..steps.iter().map(|(at, _)| at + 100).max().unwrap_or(0) {
        let now = second(at);
        for (_, step) in steps.iter().filter(|(when, _)| *when == at) {
            match step {
                Step::See(card) => {
                    notifier.observe(card, now);
                    board.retain(|known| known.id != card.id);
                    board.push(Card::clone(card));
                }
                Step::Look(name) => notifier.look(1, name.map(|name| working(name).id), now),
                Step::Type(name) => notifier.typed(&working(name).id, now),
                Step::Quiet(is_quiet) => rules.is_quiet = *is_quiet,
                Step::MuteProject => _ = rules.muted_projects.insert("/shop".to_owned()),
                Step::Restart => {
                    let owed = std::mem::take(&mut notifier).owed();
                    notifier.start(now, owed);
                    board.iter().for_each(|card| notifier.observe(card, now));
                }
            }
        }
        let waits: Vec<_> = notifier.take(&rules, now).into_iter().map(|due| due.wait).collect();
        notices.extend((!waits.is_empty()).then_some((at, waits)));
    }
    notices
}

#[track_caller]
fn check(steps: &[(i64, Step)], expected: &[(i64, &str)]) {
    let titles = |waits: &[Wait]| waits.iter().map(|wait| wait.title.as_str()).collect::<Vec<_>>().join("+");
    let notices: Vec<_> = play(steps).iter().map(|(at, waits)| (*at, titles(waits))).collect();
    assert_eq!(notices.iter().map(|(at, titles)| (*at, titles.as_str())).collect::<Vec<_>>(), expected);
}

#[test]
fn a_gate_is_named_once() {
    let mut card = asking("a", &[0]);
    let ask = Arc::make_mut(&mut card.facts.asks[0].ask);
    ask.gate = Some(GateHold { name: "push".to_owned(), why: String::new() });
    ask.detail = "push · Bash: git push".to_owned();
    assert_eq!(Wait::of(&card).unwrap().words.unwrap(), "push · Bash: git push");
}

#[test]
fn a_dialog_is_one_wait_however_its_evidence_comes_in() {
    let first = (1, see(blocked("a", 1, "Bash")));
    check(&[first.clone(), (2, see(asking("a", &[1]))), (61, see(blocked("a", 61, "Bash: ls")))], &[(31, "a")]);
    check(&[first.clone(), (50, see(blocked("a", 50, "Bash")))], &[(31, "a")]);
    check(&[first.clone(), (40, see(working("a"))), (41, see(blocked("a", 1, "Bash")))], &[(31, "a")]);
    check(&[first, (30, see(working("a")))], &[]);
}

#[test]
fn a_second_ask_is_a_new_wait() {
    let twice = [(31, "a"), (80, "a")];
    let first = (1, see(blocked("a", 1, "Bash")));
    check(&[first.clone(), (50, see(blocked("a", 50, "Edit")))], &twice);
    check(&[first, (40, see(working("a"))), (50, see(blocked("a", 50, "Bash")))], &twice);
    check(&[(1, see(asking("a", &[1]))), (50, see(asking("a", &[50])))], &twice);
    check(&[(1, see(asking("a", &[1]))), (50, see(asking("a", &[1, 50]))), (90, see(asking("a", &[50])))], &twice);
    check(&[(1, see(asking("a", &[1]))), (20, see(asking("a", &[20])))], &[(50, "a")]);
    check(&[(1, see(asking("a", &[1]))), (2, see(asking("a", &[1, 2]))), (50, see(asking("a", &[2])))], &[(31, "a")]);
}

#[test]
fn the_end_of_a_turn_is_news_if_it_was_long_or_went_wrong() {
    check(&[(60, see(ended("a", Phase::Idle, 0, 60)))], &[(90, "a")]);
    check(&[(59, see(ended("a", Phase::Idle, 0, 59)))], &[]);
    check(&[(5, see(ended("a", Phase::Wrong(Reason::RateLimit), 0, 5)))], &[(35, "a")]);
    check(&[(70, see(ended("a", Phase::Interrupted, 0, 70)))], &[]);
    check(&[(60, see(ended("a", Phase::Idle, 0, 60))), (70, see(ended("a", Phase::Closed, 0, 60)))], &[]);
    // The last prompt of a queue was short, and the work was not.
    check(&[(0, see(working("a"))), (90, see(ended("a", Phase::Idle, 85, 90)))], &[(120, "a")]);
    check(&[(0, see(working("a"))), (900, see(ended("a", Phase::Wrong(Reason::Crashed), 0, 1)))], &[(930, "a")]);

    let (unread, mut read) = (ended("a", Phase::Idle, 0, 60), ended("a", Phase::Idle, 0, 60));
    read.choices.unread = false;
    check(&[(60, see(unread.clone())), (65, see(read)), (70, see(unread.clone()))], &[]);

    let mut question = ended("a", Phase::Blocked(Reason::Question), 0, 100);
    question.facts.seat.at_dialog = false;
    check(&[(60, see(unread)), (100, see(question.clone()))], &[(90, "a")]);
    check(&[(5, see(ended("a", Phase::Idle, 0, 5))), (100, see(question))], &[(130, "a")]);
}

#[test]
fn history_is_no_news_and_a_restart_neither_repeats_nor_loses_a_notice() {
    check(&[(1, see(blocked("a", -5, "Bash"))), (9, see(blocked("a", 9, "Bash")))], &[]);
    check(&[(1, see(ended("a", Phase::Wrong(Reason::Crashed), -90, -5)))], &[]);
    check(&[(1000, see(ended("a", Phase::Idle, 0, 100)))], &[]);
    check(&[(1, see(asking("a", &[1]))), (40, Step::Restart)], &[(31, "a")]);
    check(&[(1, see(asking("a", &[1]))), (20, Step::Restart), (60, Step::Restart)], &[(50, "a")]);
}

#[test]
fn a_person_who_is_there_is_told_only_once_they_have_left() {
    let (asked, look) = ((1, see(asking("a", &[1]))), Step::Look(Some("a")));
    check(&[(0, look.clone()), asked.clone(), (20, look.clone()), (40, Step::Look(None))], &[(70, "a")]);
    check(&[asked.clone(), (20, look)], &[(20 + LOOK_LEASE.as_secs() as i64 + GRACE, "a")]);
    check(&[asked.clone(), (20, Step::Look(Some("b")))], &[(31, "a")]);
    check(&[asked, (25, Step::Type("a"))], &[(65, "a")]);
}

#[test]
fn bursts_are_merged_and_quiet_hours_end_in_one_notice_of_what_still_waits() {
    let ask = |name, at| (at, see(asking(name, &[at])));
    check(&[ask("a", 1), ask("b", 4), ask("c", 11), ask("d", 12)], &[(41, "a+b+c"), (51, "d")]);
    let night = [(0, Step::Quiet(true)), ask("a", 1), ask("b", 50), ask("c", 90), (200, see(working("b")))];
    check(&[&night[..], &[(2000, Step::Quiet(false))]].concat(), &[(2000, "a+c")]);
}

#[test]
fn a_mute_drops_a_notice_for_good() {
    let (loud, mut muted) = (asking("a", &[1]), asking("a", &[1]));
    muted.choices.muted = true;
    check(&[(1, see(loud.clone())), (5, see(muted)), (9, see(loud.clone()))], &[]);
    check(&[(1, see(loud)), (5, Step::MuteProject)], &[]);
}

#[test]
fn quiet_hours_follow_the_wall_clock_across_midnight_and_summer_time() {
    let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    let is_quiet = |hours: &str, at| hours.parse::<QuietHours>().unwrap().contain(Time::parse(at).unwrap(), &paris);
    let times = ["2027-03-27T20:59:59Z", "2027-03-27T21:00:00Z", "2027-03-28T04:59:59Z", "2027-03-28T05:00:00Z"];
    assert_eq!(times.map(|at| is_quiet("22:00-07:00", at)), [false, true, true, false]);
    assert_eq!(times.map(|at| is_quiet(" 7 – 22:00 ", at)), [true, false, false, true]);
    assert_eq!("9:30-24:00".parse::<QuietHours>().unwrap().to_string(), "09:30-00:00");
    for wrong in ["", "22:00", "22:00-22:00", "25:00-07:00", "10pm-7am", "22:60-07:00"] {
        assert!(wrong.parse::<QuietHours>().is_err(), "{wrong}");
    }
}

proptest! {
    #![proptest_config(crate::board::seeded(100))]

    #[test]
    fn each_ask_is_told_at_most_once_only_while_open_and_in_the_end_for_sure(
        moves in prop::collection::vec((1..40i64, 0..3usize, 0..9u8), 1..30),
    ) {
        const NAMES: [&str; 3] = ["a", "b", "c"];
        let (mut steps, mut at, mut open, mut closed_at) = (Vec::new(), 0, [None; 3], std::collections::BTreeMap::new());
        for (gap, index, kind) in moves {
            at += gap;
            let name = NAMES[index];
            if kind < 4 {
                closed_at.extend(open[index].map(|asked| (asked, at)));
                open[index] = (kind < 3).then_some(at);
            }
            steps.push((at, match kind {
                0..5 => see(open[index].map_or(working(name), |asked| asking(name, &[asked]))),
                5 => Step::Look(Some(name)),
                6 => Step::Quiet(index == 0),
                7 => Step::Type(name),
                _ => Step::Restart,
            }));
        }
        steps.push((at + 1, Step::Quiet(false)));
        let (notices, mut told) = (play(&steps), BTreeSet::new());
        let latest = |at: i64| steps.iter().rev().filter(move |(when, _)| *when <= at);
        for (at, waits) in &notices {
            let quiet = latest(*at).find_map(|(_, step)| if let Step::Quiet(is) = step { Some(*is) } else { None });
            prop_assert!(quiet != Some(true));
            for wait in waits {
                let asked = wait.since.since(second(0)).as_secs() as i64;
                prop_assert!(told.insert(asked), "told twice");
                prop_assert!(asked + GRACE <= *at && closed_at.get(&asked).is_none_or(|closed| at < closed));
            }
        }
        prop_assert!(open.iter().flatten().all(|asked| told.contains(asked)), "never told");
        prop_assert!(notices.windows(2).all(|pair| pair[1].0 - pair[0].0 >= MERGE));
    }
}
