//! Reads one card's links and facts afresh from the evidence. Dead links fall away here.

use super::Pass;
use crate::board::activity::{Activity, Phase, Thread};
use crate::board::attention::{self, Ending};
use crate::board::card::Facts;
use crate::board::observed::{Session, Stage};
use crate::board::place::{self, Place};
use crate::board::text::folder_name;
use crate::board::{Card, CardId, PullRequest, Reason, Time, Tokens, title};

impl Pass<'_, '_> {
    pub(super) fn refresh(&mut self, id: &CardId) {
        let world = self.world;
        let Some(mut card) = self.draft.copy(id) else { return };
        let before = self.draft.original(id).unwrap_or_default();
        // A stored card waits for its files. A new one has nothing else to show.
        if card.links.launching_in.is_some() || (before.id == *id && !world.has_read_all_of(&card)) {
            return;
        }
        // A first scan finds the newest first.
        let started_at = |id: &str| world.session(id)?.started_at;
        if card.links.session_ids().all(|id| started_at(id).is_some()) {
            card.links.sessions.sort_by_key(|link| started_at(&link.id));
        }
        let mut threads: Vec<Thread> = card.links.session_ids().map(|id| Thread::of_session(world, id)).collect();
        // The stale file of a crash outlasts the run that took the session up again.
        for thread in &mut threads {
            thread.process.take_if(|process| !process.alive && Some(process.started_at) < card.facts.last_run_at);
        }
        let job = card.links.job.as_ref().and_then(|id| world.jobs.get(id));
        threads.extend(job.filter(|job| job.session.is_none()).map(|job| Thread::of_job(world, job)));

        let now = self.draft.now;
        let judged = threads.iter().filter(|thread| thread.exists()).map(|thread| (thread, thread.activity(now)));
        let mut ending = None;
        match judged.max_by_key(|(thread, activity)| (urgency(thread, activity), thread.active_at())) {
            Some((leader, activity)) => {
                let activity = unless_cleared(activity, leader, &threads);
                self.read_links(&mut card, &threads, leader);
                card.facts = read_facts(&card, &threads, leader, activity);
                ending = ending_of(leader, &card.facts.activity);
            }
            None if self.read_without_work(&mut card) => {}
            None => return self.draft.remove(id),
        }
        card.facts.mounted = world.mounted;

        let history = !self.draft.state.scanned_machines.contains(self.machine);
        (card.choices.ending, card.choices.unread) = (before.choices.ending, before.choices.unread);
        attention::update_unread(&before, &mut card, ending, history);
        if card.choices.placement.is_some() {
            card.choices.placement.clone_from(&before.choices.placement);
            attention::update_placement(&before, &mut card);
        }
        attention::update_pin(&before, &mut card);
        self.draft.settle(card);
    }

    fn read_links(&self, card: &mut Card, threads: &[Thread], leader: &Thread) {
        let world = self.world;
        let links = &mut card.links;
        let lost_a_transcript =
            links.sessions.iter().any(|link| link.tokens.total() > 0 && world.session(&link.id).is_none());
        for link in &mut links.sessions {
            if let Some(session) = world.session(&link.id) {
                link.tokens = self.tokens_that_count(session);
            }
        }
        links.job = leader.job.or_else(|| threads.iter().rev().find_map(|thread| thread.job)).map(|job| job.id.clone());

        let own: Vec<_> =
            links.session_ids().flat_map(|id| world.processes_of(id)).filter(|process| process.alive).collect();
        // A process that moved on to a session which has not been read yet may still hand that session to this card.
        links.processes.retain(|key| world.processes.get(key).is_some_and(|process| !world.has_read(&process.session)));
        links.processes.extend(own.iter().map(|process| process.key.clone()));
        links.processes.sort();
        links.processes.dedup();
        let terminals = own.iter().filter_map(|process| match world.panes.get(&process.key) {
            Some(pane) => pane.terminal.clone(),
            None => process.terminal.clone(),
        });
        links.terminals = terminals.collect();

        let mut place = place::current(world, leader);
        // A removed worktree no longer says which repository it belonged to.
        let is_unlocated = |dir: &str| place.project.as_deref() == Some(dir) && !world.locations.contains_key(dir);
        if links.project.is_some() && place.worktree.is_none() && leader.dir().is_some_and(is_unlocated) {
            place.project.clone_from(&links.project);
        }
        if place.project.is_some() {
            let branch = place.branch.or_else(|| links.branch.take());
            (links.project, links.worktree, links.branch) = (place.project, place.worktree, branch);
        }

        let known = std::mem::take(&mut links.pull_requests);
        let of_session = |thread: &Thread<'_>| thread.session.map(|session| session.pull_requests.clone());
        let of_job = |thread: &Thread<'_>| thread.job.map(|job| job.pull_requests.clone());
        let seen = threads.iter().flat_map(|thread| of_session(thread).into_iter().chain(of_job(thread)).flatten());
        let seen: Vec<PullRequest> = seen.collect();
        // A known one keeps its place and its state.
        links
            .pull_requests
            .extend(known.into_iter().filter(|pr| lost_a_transcript || seen.iter().any(|s| s.is_same(pr))));
        for pull_request in seen {
            if !links.pull_requests.iter().any(|listed| listed.is_same(&pull_request)) {
                links.pull_requests.push(pull_request);
            }
        }
    }

    /// Of the copies of a session on several machines, the fullest counts.
    fn tokens_that_count(&self, session: &Session) -> Tokens {
        let rank = |mounted: bool, copy: &Session| (copy.tokens.total(), !mounted);
        let own = (rank(self.world.mounted, session), self.machine);
        let outranked = self.draft.state.worlds.iter().any(|(name, world)| {
            world.session(&session.id).is_some_and(|copy| (rank(world.mounted, copy), name.as_str()) > own)
        });
        if outranked { Tokens::default() } else { session.tokens }
    }

    /// For a card with no session or job in sight. Returns whether it is worth keeping.
    fn read_without_work(&self, card: &mut Card) -> bool {
        let had_conversation = card.facts.turn_started_at.is_some() || card.facts.first_prompt.is_some();
        let links = &mut card.links;
        let linked =
            Place { project: links.project.clone(), worktree: links.worktree.take(), branch: links.branch.take() };
        let place = place::as_listed(self.world, linked);
        (links.worktree, links.branch, links.job) = (place.worktree, place.branch, None);
        links.processes.clear();
        links.terminals.clear();

        let listing = links.project.as_ref().and_then(|project| self.world.worktrees.get(project));
        let listed = listing.into_iter().flatten().find(|listed| links.worktree.as_ref() == Some(&listed.path));
        if !had_conversation && let Some(worktree) = listed {
            links.sessions.clear();
            card.facts = Facts {
                title: worktree.branch.as_deref().unwrap_or(folder_name(&worktree.path)).to_owned(),
                activity: Activity::new(Phase::NotStarted, "It is a worktree with no session.", worktree.active_at),
                updated_at: worktree.active_at,
                ..Facts::default()
            };
            return true;
        }
        if card.is_orphan_worktree() {
            // Its repository could not be listed, which does not show that the worktree is gone.
            return true;
        }
        let facts = &mut card.facts;
        facts.activity = Activity::new(Phase::Gone, "Its files no longer exist.", facts.updated_at);
        (facts.live, facts.pinned_in_claude, facts.tempo) = (false, false, None);
        (facts.queued, facts.subagents_running) = (0, 0);
        had_conversation || card.is_cherished()
    }
}

/// Of the sessions on one card, the one that most needs a person speaks for it.
fn urgency(thread: &Thread, activity: &Activity) -> u8 {
    match activity.phase {
        _ if !thread.is_live() => 0,
        Phase::Blocked(_) => 3,
        Phase::Working => 2,
        _ => 1,
    }
}

/// An error is over once `/clear` has followed it, even if the new session never had a prompt.
fn unless_cleared(activity: Activity, leader: &Thread, threads: &[Thread]) -> Activity {
    let cleared_at = threads.iter().filter_map(|thread| thread.session?.active_at).max();
    let failed = matches!(activity.phase, Phase::Wrong(Reason::Error | Reason::RateLimit)) && !leader.is_live();
    match cleared_at.filter(|at| failed && *at > leader.active_at()) {
        Some(at) => Activity::new(Phase::Closed, "The session was cleared, and then closed.", at),
        None => activity,
    }
}

fn read_facts(card: &Card, threads: &[Thread], leader: &Thread, activity: Activity) -> Facts {
    let sessions = || threads.iter().filter_map(|thread| thread.session);
    let first_prompt =
        sessions().find_map(|session| session.first_prompt.clone()).or_else(|| leader.job?.intent.clone());
    let turn_started_at = threads.iter().filter_map(|thread| Some(thread.turn()?.started_at)).max();
    let live = threads.iter().any(Thread::is_live);
    let untitled = || leader.job.map_or_else(|| "New session".to_owned(), |job| format!("Job {}", job.id));
    let queued_in_session = leader.session.filter(|_| activity.phase == Phase::Working).map(|session| session.queued);

    // Claude Code may sweep away the stale file that showed a crash.
    let known = &card.facts;
    let still_crashed = known.activity.phase == Phase::Wrong(Reason::Crashed)
        && activity.phase == Phase::Closed
        && leader.job.is_none()
        && !leader.session.is_some_and(|session| session.signed_off)
        && known.turn_started_at == turn_started_at;
    Facts {
        title: title::choose(threads, first_prompt.as_deref()).unwrap_or_else(untitled),
        first_prompt,
        activity: if still_crashed { known.activity.clone() } else { activity },
        live,
        mounted: leader.mounted,
        scripted: threads.iter().all(Thread::is_scripted),
        pinned_in_claude: threads.iter().any(|thread| thread.job.is_some_and(|job| job.pinned)),
        tempo: leader.tempo(),
        queued: leader.job.map(|job| job.queued).or(queued_in_session).unwrap_or(0),
        tokens: card.links.sessions.iter().map(|link| link.tokens).sum(),
        tasks: leader.session.and_then(|session| session.tasks.clone()),
        subagents_running: leader.running_subagents().count() as u32,
        model: sessions().rev().find_map(|session| session.model.clone()),
        forked_from: threads.first().and_then(|thread| thread.session?.forked_from.clone()),
        last_run_at: leader.live_process().map(|process| process.started_at).max(known.last_run_at),
        turn_started_at,
        prompted_at: sessions().filter_map(|session| session.prompted_at).max(),
        updated_at: threads.iter().map(Thread::active_at).max().unwrap_or_default(),
    }
}

/// An interrupt is no ending: the person who pressed Esc knows. Nor is a turn that a fork only copied.
fn ending_of(leader: &Thread, activity: &Activity) -> Option<Ending> {
    let went_wrong = matches!(activity.phase, Phase::Wrong(_));
    let turn: Time = match leader.turn() {
        Some(turn) => {
            Some(turn.started_at).filter(|_| went_wrong || matches!(turn.stage, Stage::Ended | Stage::Replied))?
        }
        None => leader.job?.created_at,
    };
    let ended = !matches!(
        activity.phase,
        Phase::Working | Phase::NotStarted | Phase::Interrupted | Phase::Blocked(Reason::Permission)
    );
    let only_copied =
        leader.session.is_some_and(|session| session.forked_from.is_some() && session.tokens.total() == 0);
    (ended && !leader.is_scripted() && (went_wrong || !only_copied)).then_some(Ending { turn, went_wrong })
}
