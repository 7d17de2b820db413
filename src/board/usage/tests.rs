//! Properties of prices and of the report.

use jiff::tz::{Offset, TimeZone};
use proptest::prelude::*;

use super::*;
use crate::board::links::{Bond, SessionLink};
use crate::board::{Card, Column, PullRequest, PullRequestState, Reason, Settings, Status, Time, Tokens};

const MODELS: [&str; 5] = ["claude-opus-4-6", "claude-sonnet-4-5-20250929", "claude-haiku-5-5", "mystery", ""];
const DAY: i64 = 86_400_000;

fn scope(since: Option<i64>, until: Option<i64>) -> Scope {
    let (since, until) = (since.map(Time::from_millis), until.map(Time::from_millis));
    Scope { since, until, zone: TimeZone::UTC, now: Time::from_millis(9 * DAY), limit: usize::MAX }
}

fn cards() -> impl Strategy<Value = Vec<Card>> {
    let request = (0..MODELS.len(), any::<bool>(), 0..300_000_u64, 0..4 * DAY, prop::array::uniform6(1..90_000_u64));
    let card = (0..3_u8, prop::collection::vec(request, 0..6), 0..3_u64).prop_map(|(project, requests, lost)| {
        let mut tally = Tally::default();
        for (model, fast, prompt, at, mut amounts) in requests {
            let tariff = Tariff { model: MODELS[model].into(), fast, us_only: false, prompt: PromptSize::of(prompt) };
            amounts[4] = amounts[4].min(amounts[2]);
            let sum = tally.at(&tariff, Quarter::of(Time::from_millis(at)));
            *sum = sum.plus(Amounts(amounts));
        }
        let mut link = SessionLink { spending: tally.pack(), ..SessionLink::new("s", Bond::Certain) };
        link.tokens = link.spending.tokens();
        link.tokens.output += lost;
        let mut card = Card::default();
        (card.facts.tokens, card.links.project) = (link.tokens, (project > 0).then(|| format!("/p{project}")));
        // As the store would give it back.
        card.links.sessions = vec![serde_json::from_str(&serde_json::to_string(&link).unwrap()).unwrap()];
        card
    });
    prop::collection::vec(card, 0..6)
}

#[test]
fn only_the_same_model_under_another_name_shares_a_price() {
    let prices = Prices::default();
    for (id, name) in [
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5"),
        ("Claude-Opus-4-6[1M]", "claude-opus-4-6"),
        ("claude-opus-4-20250514", "claude-opus-4"),
        ("claude-sonnet-4-0", "claude-sonnet-4"),
        ("claude-3-7-sonnet-latest", "claude-3-7-sonnet"),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", "claude-opus-4-1"),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6"),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet"),
        ("publishers/anthropic/models/claude-opus-4-5@20251101", "claude-opus-4-5"),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5"),
    ] {
        assert_eq!(prices.name(id), name);
    }
    for id in ["claude-opus-4-9", "claude-opus-4-60", "claude-opus-5-v2", "claude-opus", "my-claude-opus-5", "opus", ""]
    {
        assert_eq!(prices.of(id), None, "{id}");
    }
}

#[test]
fn a_wait_counts_only_if_it_held_the_work_up() {
    let card = |column, reason| Card { status: Status { column, reason, ..Status::default() }, ..Card::default() };
    let waiting = |reason| card(Column::Waiting, Some(reason));
    for (before, after, counts) in [
        (Reason::YourTurn, card(Column::InProgress, None), true),
        (Reason::Interrupted, waiting(Reason::Permission), true),
        (Reason::YourTurn, card(Column::Done, None), false),
        (Reason::Question, card(Column::InProgress, None), true),
        (Reason::Question, card(Column::Archive, None), false),
        (Reason::RateLimit, card(Column::InProgress, None), false),
    ] {
        assert_eq!(EndedWait::between(&waiting(before), &after, true).is_some(), counts, "{before:?} {after:?}");
    }
}

#[test]
fn a_card_is_timed_to_its_first_merge_after_its_start() {
    let pull_request =
        |state, day| PullRequest { state, finished_at: Some(Time::from_millis(day * DAY)), ..PullRequest::default() };
    let mut card = Card::default();
    card.facts.began_at = Some(Time::from_millis(2 * DAY));
    card.links.pull_requests = [1, 7, 5].map(|day| pull_request(PullRequestState::Merged, day)).into();
    card.links.pull_requests.push(pull_request(PullRequestState::Closed, 3));
    let median = |since| report(&[&card], &[], &Settings::default(), &scope(since, None)).merges.median_seconds;
    assert_eq!((median(None), median(Some(6 * DAY))), (Some(3 * 86_400), None));
}

#[test]
fn absurd_counts_from_a_machine_overflow_no_sum() {
    let mut bill = cost::Bill::default();
    (0..2).for_each(|_| bill.add(Amounts([u64::MAX; 6]), None, "mystery"));
    assert_eq!(bill.cost().unpriced_tokens, u64::MAX);
}

proptest! {
    #![proptest_config(crate::board::seeded(64))]

    #[test]
    fn every_grouping_adds_up_to_the_cards(cards in cards(), offset in -48..56_i32) {
        let (cards, settings): (Vec<&Card>, _) = (cards.iter().collect(), Settings::default());
        let zone = TimeZone::fixed(Offset::from_seconds(offset * 900).unwrap());
        let report = report(&cards, &[], &settings, &Scope { zone, ..scope(None, None) });
        let costs: Vec<Cost> = cards.iter().map(|card| Cost::of(card, &settings.prices)).collect();
        for rows in [vec![report.total], report.by_day, report.by_model, report.by_project, report.by_card] {
            prop_assert_eq!(rows.iter().map(|row| row.tokens).sum::<Tokens>(), cards.iter().map(|card| card.facts.tokens).sum());
            prop_assert_eq!(rows.iter().map(|row| row.cost.unpriced_tokens).sum::<u64>(), costs.iter().map(|cost| cost.unpriced_tokens).sum::<u64>());
            let usd = rows.iter().filter_map(|row| row.cost.usd).sum::<f64>() - costs.iter().filter_map(|cost| cost.usd).sum::<f64>();
            prop_assert!(usd.abs() < 1e-6);
            for row in rows.iter().filter(|row| row.tokens.total() > 0) {
                prop_assert_eq!(row.cost.usd.is_none(), row.cost.unpriced_tokens == row.tokens.total());
                prop_assert_eq!(row.cost.unpriced_models.is_empty(), row.cost.unpriced_tokens == 0);
            }
        }
    }

    #[test]
    fn two_ranges_that_meet_hold_everything_once(cards in cards(), cut in 0..4 * DAY) {
        let cards: Vec<&Card> = cards.iter().collect();
        let tokens = |since, until| report(&cards, &[], &Settings::default(), &scope(since, until)).total.tokens;
        prop_assert_eq!([tokens(None, Some(cut)), tokens(Some(cut), None)].into_iter().sum::<Tokens>(), tokens(None, None));
    }

    #[test]
    fn any_text_may_be_a_model(start in "(us\\.|arn:|anthropic[./])?(claude-)?", rest in "[-@.:v0-9é\\[\\]]{0,12}") {
        let (prices, id) = (Prices::default(), start + &rest);
        prop_assert_eq!(prices.of(&id), None);
    }
}
