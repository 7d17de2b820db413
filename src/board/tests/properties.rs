//! The reconciler's invariants, over generated machines.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::{Board, PROJECT, minute, process, session, worktree};
use crate::board::observed::{Job, JobState, Observation, Process, ProcessStatus, Session, Worktree};
use crate::board::text::one_line;
use crate::board::{Action, Card, Column, Edit, Effect, Request};

const WORKTREES: [&str; 2] = ["fix", "docs"];

/// One thing that a reader could report by itself.
#[derive(Debug, Clone)]
pub(super) enum Sighting {
    Session(Box<Session>),
    Process(Process),
    Job(Box<Job>),
    Worktrees(Vec<&'static str>),
    ProcessGone(String),
}

pub(super) fn observation(sightings: &[Sighting]) -> Observation {
    let mut seen = Observation { complete: true, ..Observation::default() };
    for sighting in sightings.iter().cloned() {
        match sighting {
            Sighting::Session(session) => seen.sessions.changed.push(*session),
            Sighting::Process(process) => seen.processes.changed.push(process),
            Sighting::Job(job) => seen.jobs.changed.push(*job),
            Sighting::ProcessGone(key) => seen.processes.gone.push(key),
            Sighting::Worktrees(names) => {
                let listed =
                    |name| Worktree { path: worktree(name), branch: Some(name.to_owned()), active_at: minute(0) };
                seen.worktrees.push((PROJECT.to_owned(), names.into_iter().map(listed).collect()));
            }
        }
    }
    seen
}

fn job(session: &Session) -> Sighting {
    let (id, at) = (session.id.clone(), session.started_at.unwrap_or_default());
    Sighting::Job(Box::new(Job {
        id: format!("job-{id}"),
        first_sessions: vec![id.clone()],
        session: Some(id),
        state: Some(JobState::Done),
        dir: session.dir.clone(),
        created_at: at,
        updated_at: at,
        ..Job::default()
    }))
}

/// Some sessions, each perhaps in a worktree, a fork, scripted, live or a job.
fn machine() -> impl Strategy<Value = Vec<Sighting>> {
    let sometimes = || prop::bool::weighted(0.25);
    let status = prop::sample::select(vec![ProcessStatus::Busy, ProcessStatus::Idle, ProcessStatus::Permission]);
    let traits = (0..3_usize, sometimes(), sometimes(), prop::option::weighted(0.4, status), sometimes(), 0..4_i64);
    let listed = prop::sample::subsequence(WORKTREES.to_vec(), 0..=2);
    (prop::collection::vec(traits, 1..7), listed).prop_map(|(all, listed)| {
        let mut sightings = vec![Sighting::Worktrees(listed)];
        for (number, (place, fork, scripted, status, is_job, started)) in all.into_iter().enumerate() {
            let mut session = session(&format!("s{number}"), started, WORKTREES.get(place).copied());
            (session.scripted, session.tokens.output) = (scripted, 1);
            session.forked_from = (fork && number > 0).then(|| "s0".to_owned());
            let running =
                |status| Process { status: Some(status), scripted, ..process(&format!("p{number}"), &session) };
            sightings.extend(status.map(running).map(Sighting::Process));
            sightings.extend(is_job.then(|| job(&session)));
            sightings.push(Sighting::Session(Box::new(session)));
        }
        sightings
    })
}

pub(super) fn machine_and_an_order() -> impl Strategy<Value = (Vec<Sighting>, Vec<Sighting>)> {
    machine().prop_flat_map(|sightings| (Just(sightings.clone()), Just(sightings).prop_shuffle()))
}

pub(super) fn one_by_one(sightings: &[Sighting]) -> Board {
    let mut board = Board::new(Vec::new());
    sightings.chunks(1).for_each(|one| _ = board.observe(observation(one)));
    board
}

pub(super) fn at_once(sightings: &[Sighting]) -> Board {
    let mut board = Board::new(Vec::new());
    board.observe(observation(sightings));
    board
}

fn assert_sound(board: &Board, sightings: &[Sighting]) {
    let (cards, seen) = (board.cards(), observation(sightings));
    let holders =
        |id: &str| cards.iter().filter(|card| card.links.session_ids().any(|held| held == id)).collect::<Vec<_>>();
    for session in &seen.sessions.changed {
        let [card] = holders(&session.id)[..] else {
            panic!("{} is not on exactly one card: {:?}", session.id, board.groups())
        };
        assert!(session.forked_from.is_none() || card.links.sessions.len() == 1, "a fork shares {:?}", board.groups());
    }
    for job in &seen.jobs.changed {
        assert_eq!(cards.iter().filter(|card| card.links.job.as_ref() == Some(&job.id)).count(), 1, "{}", job.id);
    }
    for card in &cards {
        assert!(card.links.processes.len() <= 1, "two live sessions share {:?}", board.groups());
        assert_eq!(card.status.reason.is_some(), card.status.column == Column::Waiting);
        let is_listed = |path: &String| seen.worktrees[0].1.iter().any(|listed| listed.path == *path);
        assert!(card.links.worktree.as_ref().is_none_or(is_listed), "a dead link remains");
    }
    for listed in &seen.worktrees[0].1 {
        let here: Vec<_> = cards.iter().filter(|card| card.links.worktree.as_ref() == Some(&listed.path)).collect();
        assert!(here.len() == 1 || (here.len() > 1 && !here.iter().any(|card| card.is_orphan_worktree())), "{here:#?}");
    }
    assert_eq!(cards.iter().map(|card| card.facts.tokens.output).sum::<u64>(), seen.sessions.changed.len() as u64);
}

proptest! {
    #![proptest_config(crate::board::seeded(300))]

    #[test]
    fn the_order_within_an_observation_does_not_matter((sightings, shuffled) in machine_and_an_order()) {
        prop_assert_eq!(at_once(&sightings).cards(), at_once(&shuffled).cards());
    }

    #[test]
    fn however_things_arrive_each_is_on_one_card_and_none_is_wrongly_joined((sightings, shuffled) in machine_and_an_order()) {
        assert_sound(&at_once(&sightings), &sightings);
        assert_sound(&one_by_one(&shuffled), &sightings);
    }

    #[test]
    fn seeing_the_same_again_changes_nothing_even_after_a_restart((sightings, shuffled) in machine_and_an_order()) {
        let mut board = one_by_one(&shuffled);
        prop_assert_eq!(board.observe(observation(&sightings)), []);
        let mut restarted = Board::new(board.cards());
        restarted.observe(observation(&sightings));
        prop_assert_eq!(restarted.cards(), board.cards());
    }

    #[test]
    fn the_published_changes_add_up_to_the_state((_, mut shuffled) in machine_and_an_order()) {
        shuffled.extend((0..3).map(|number| Sighting::ProcessGone(format!("p{number}"))));
        let (mut board, mut mirror) = (Board::new(Vec::new()), BTreeMap::new());
        for effect in shuffled.chunks(2).flat_map(|some| board.observe(observation(some))) {
            if let Effect::Publish(change) = effect {
                mirror.retain(|id, _| !change.removed.contains(id));
                mirror.extend(change.cards.iter().map(|card| (card.id.clone(), Card::clone(card))));
            }
        }
        let archived = mirror.values().filter(|card| card.status.column == Column::Archive).count();
        prop_assert_eq!(board.0.archived(), archived);
        prop_assert_eq!(mirror.into_values().collect::<Vec<_>>(), board.cards());
    }

    #[test]
    fn a_pin_is_never_lost((_, shuffled) in machine_and_an_order(), when in any::<prop::sample::Index>()) {
        let (before, after) = shuffled.split_at(when.index(shuffled.len()));
        let mut board = one_by_one(before);
        let pinned: Vec<_> = board.cards().into_iter().map(|card| card.id).collect();
        for card in pinned.iter().cloned() {
            board.act(Action::Edited { card, edit: Edit::Pin, request: Request { id: String::new(), ..Request::default() } });
        }
        after.chunks(1).for_each(|one| _ = board.observe(observation(one)));
        for id in pinned {
            prop_assert!(crate::board::find(&board.0, id.as_str()).is_ok_and(|card| card.pinned()));
        }
    }

    #[test]
    fn the_parts_of_one_piece_of_work_make_one_card_in_any_order(order in Just(vec![0, 1, 2, 3]).prop_shuffle()) {
        let work = session("s", 1, Some("fix"));
        let parts = [Sighting::Process(process("p", &work)), job(&work), Sighting::Worktrees(vec!["fix"]), Sighting::Session(Box::new(work))];
        let mut board = Board::new(Vec::new());
        for part in order {
            board.observe(observation(&parts[part..=part]));
            prop_assert_eq!(board.cards().len(), 1);
        }
    }

    #[test]
    fn one_line_is_short_printable_and_stable(text in "(\\PC|[\\x00-\\x20\\x7f\u{9b}\u{202e}]|\\x1b\\[3?1?m?){0,60}", limit in 1..40_usize) {
        let line = one_line(&text, limit);
        let is_harmful = |c: char| c.is_control() || c == '\u{202e}';
        prop_assert!(line.chars().count() <= limit && !line.contains(is_harmful));
        prop_assert_eq!(one_line(&line, limit), line);
    }
}
