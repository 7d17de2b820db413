//! Reads one card's links and facts afresh from the evidence. Dead links fall away here.

use std::collections::BTreeSet;

use super::{Pass, facts};
use crate::board::activity::{Activity, Phase, Thread};
use crate::board::attention::{self, Ending};
use crate::board::card::Facts;
use crate::board::observed::Session;
use crate::board::place::{self, Place};
use crate::board::seat::Seat;
use crate::board::text::folder_name;
use crate::board::{Card, CardId, Operation, PullRequest, github, launch};

impl<'a> Pass<'a, '_> {
    pub(super) fn refresh(&mut self, id: &CardId) {
        let world = self.world;
        let Some(mut card) = self.draft.copy(id) else { return };
        let before = self.draft.original(id).unwrap_or_default();
        // A stored card waits for its files. A new one has nothing else to show.
        if before.id == *id && !world.has_read_all_of(&card) {
            return;
        }
        launch::conclude(&mut card, world, self.draft.now);
        let awaits_transcript = matches!(card.operation, Some(Operation::Forking | Operation::Rewinding))
            && card.links.sessions.iter().any(|link| link.made_at.is_some() && world.session(&link.id).is_none());
        let mut ending = None;
        if card.links.launch.as_ref().is_some_and(|launch| launch.is_first) {
            card.facts = facts::of_task(&card, &card.choices.task.clone().unwrap_or_default());
        } else if awaits_transcript {
            card.facts.updated_at = self.draft.now;
        } else if let Some(judged) = self.read_work(&mut card) {
            ending = judged;
        } else if !self.read_without_work(&mut card) {
            return self.draft.remove(id);
        }
        card.facts.mounted = world.mounted;
        github::follow_branch(&before, &mut card);
        // Only a server sends queues.
        let serves = self.draft.state.settings.sends_queues;
        facts::date_the_end(&before, &mut card, (serves && !self.draft.is_catching_up).then_some(self.draft.now));
        facts::add_own_work(&before, &mut card, serves);

        let history = !self.draft.state.scanned_machines.contains(self.machine);
        // A refresh may be repeated within one action, and each must start from the same state.
        if self.draft.change.request.is_none() {
            (card.choices.ending, card.choices.unread) = (before.choices.ending, before.choices.unread);
            card.choices.news.clone_from(&before.choices.news);
            if card.choices.placement.is_some() {
                card.choices.placement.clone_from(&before.choices.placement);
            }
        }
        // What a person's own change brings to light is no news to them.
        let is_own_doing =
            self.draft.change.request.is_some() || card.operation.is_some() || before.operation.is_some();
        attention::update_unread(&before, &mut card, ending, history || is_own_doing);
        attention::update_for_queue(&before, &mut card, is_own_doing);
        attention::update_news(&before, &mut card, history || is_own_doing, self.draft.now);
        attention::update_placement(&before, &mut card);
        attention::update_pin(&before, &mut card);
        self.draft.settle(card);
    }

    /// `None` if the card has no session or job in sight. Otherwise it holds the end of the last turn, if that is over.
    fn read_work(&self, card: &mut Card) -> Option<Option<Ending>> {
        let threads = self.threads_of(card);
        let now = self.draft.now;
        let judged = threads.iter().filter(|thread| thread.exists()).map(|thread| (thread, thread.activity(now)));
        let (leader, activity) =
            judged.max_by_key(|(thread, activity)| (facts::urgency(thread, activity), thread.active_at()))?;
        let activity = facts::unless_just_made(facts::unless_cleared(activity, leader, &threads), card, leader);
        self.read_links(card, &threads, leader);
        card.facts = facts::of_work(card, &threads, leader, activity, self.draft.state.settings.retitles);
        if card.facts.live {
            card.choices.launch_error = None;
        }
        Some(facts::ending_of(leader, &card.facts.activity))
    }

    /// Oldest first, without those that a checkpoint set aside.
    fn threads_of(&self, card: &mut Card) -> Vec<Thread<'a>> {
        let (world, links) = (self.world, &mut card.links);
        // Someone took it up again by hand.
        for link in &mut links.sessions {
            link.shelved_at.take_if(|at| world.session(&link.id).and_then(|session| session.prompted_at) > Some(*at));
        }
        // A first scan finds the newest first.
        let started_at = |id: &str| world.session(id)?.started_at;
        if links.session_ids().all(|id| started_at(id).is_some()) {
            links.sessions.sort_by_key(|link| link.made_at.or_else(|| started_at(&link.id)));
        }
        links.sessions.sort_by_key(|link| link.shelved_at.is_none());
        let thread = |id| Thread::of_session_without(world, id, |process| links.has_stopped(process));
        let all = links.sessions.iter().map(|link| (link, thread(&link.id)));
        let mut threads: Vec<Thread> = all
            .filter(|(link, thread)| link.shelved_at.is_none() || thread.is_live())
            .map(|(_, thread)| thread)
            .collect();
        // The stale file of a crash outlasts the run that took the session up again.
        for thread in &mut threads {
            thread.process.take_if(|process| !process.alive && Some(process.started_at) < card.facts.last_run_at);
        }
        let job = links.job.as_ref().and_then(|id| world.jobs.get(id));
        threads.extend(job.filter(|job| job.session.is_none()).map(|job| Thread::of_job(world, job)));
        threads
    }

    fn read_links(&self, card: &mut Card, threads: &[Thread], leader: &Thread) {
        let world = self.world;
        let links = &mut card.links;
        let has_unread_past = (links.sessions.iter())
            .any(|link| link.shelved_at.is_some() || (link.tokens.total() > 0 && world.session(&link.id).is_none()));
        for link in &mut links.sessions {
            if let Some(session) = world.session(&link.id) {
                let counted = self.counts_here(session).then(|| (session.tokens, session.spending.clone()));
                (link.tokens, link.spending) = counted.unwrap_or_default();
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
        let is_lost = links.project.is_some() && place.worktree.is_none() && leader.dir().is_some_and(is_unlocated);
        let was_elsewhere = is_lost && place.project != links.project;
        if is_lost {
            place.project.clone_from(&links.project);
        }
        if place.worktree.is_none() && links.given_worktree.is_some() {
            let given = Place { project: links.project.clone(), worktree: links.given_worktree.clone(), branch: None };
            place = Some(place::as_listed(world, given)).filter(|given| given.worktree.is_some()).unwrap_or(place);
        }
        if place.project.is_some() {
            // The transcript does not know of a branch that was switched or renamed by hand.
            let was_removed = place.worktree.is_none() && (was_elsewhere || place::began_in_worktree(world, leader));
            let known = links.branch.take();
            let branch = if was_removed { known.or(place.branch) } else { place.branch.or(known) };
            (links.project, links.worktree, links.branch) = (place.project, place.worktree, branch);
        }

        let sessions = threads.iter().filter_map(|thread| thread.session);
        let worked_on = sessions.flat_map(|session| session.earlier_branches.iter().chain(&session.branch));
        let former = worked_on.filter(|branch| !place::is_trunk(branch) && Some(*branch) != links.branch.as_ref());
        links.former_branches = former.collect::<BTreeSet<_>>().into_iter().cloned().collect();

        // Once a forgotten parent's file is gone, only its tombstone tells which of them a fork copied.
        let of_session = |thread: &Thread<'_>| {
            let session = thread.session?;
            let is_copied = |pr: &&PullRequest| {
                session.forked_from.is_some() && self.draft.state.forgotten.had(&pr.url.to_lowercase())
            };
            Some(session.pull_requests.iter().filter(|pr| !is_copied(pr)).cloned().collect::<Vec<_>>())
        };
        let of_job = |thread: &Thread<'_>| thread.job.map(|job| job.pull_requests.clone());
        let seen = threads.iter().flat_map(|thread| of_session(thread).into_iter().chain(of_job(thread)).flatten());
        github::follow_sessions(card, seen.collect(), has_unread_past);
    }

    /// Of the copies of a session on several machines, the fullest counts.
    fn counts_here(&self, session: &Session) -> bool {
        let rank = |mounted: bool, copy: &Session| (copy.tokens.total(), !mounted);
        let own = (rank(self.world.mounted, session), self.machine);
        !self.draft.state.worlds.iter().any(|(name, world)| {
            world.session(&session.id).is_some_and(|copy| (rank(world.mounted, copy), name.as_str()) > own)
        })
    }

    /// For a card with no session or job in sight. Returns whether it is worth keeping.
    fn read_without_work(&self, card: &mut Card) -> bool {
        let was_prompted = card.facts.first_prompt.is_some() && card.choices.task.is_none();
        let had_conversation = card.facts.turn_started_at.is_some() || was_prompted;
        let links = &mut card.links;
        let linked =
            Place { project: links.project.clone(), worktree: links.worktree.take(), branch: links.branch.take() };
        let place = place::as_listed(self.world, linked);
        (links.worktree, links.branch, links.job) = (place.worktree, place.branch, None);
        links.processes.clear();
        links.terminals.clear();

        if let Some(task) = card.choices.task.clone().filter(|_| !had_conversation) {
            links.sessions.clear();
            links.branch.take_if(|_| links.worktree.is_none());
            card.facts = facts::of_task(card, &task);
            return true;
        }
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
        (facts.live, facts.kept, facts.pinned_in_claude, facts.tempo) = (false, false, false, None);
        (facts.queued, facts.subagents_running, facts.seat) = (0, 0, Seat::default());
        facts.asks.clear();
        had_conversation || card.is_cherished()
    }
}
