//! Works out what a card says from the evidence about its sessions.

use crate::board::activity::{Activity, Phase, Thread};
use crate::board::attention::Ending;
use crate::board::card::Facts;
use crate::board::observed::Stage;
use crate::board::seat::Seat;
use crate::board::{Card, LaunchStage, Reason, Task, Time, queue, title};

/// Of the sessions on one card, the one that most needs a person speaks for it.
pub fn urgency(thread: &Thread, activity: &Activity) -> u8 {
    match activity.phase {
        _ if !thread.is_live() => 0,
        Phase::Blocked(_) => 3,
        Phase::Working => 2,
        _ => 1,
    }
}

/// An error is over once `/clear` has followed it, even if the new session never had a prompt.
pub fn unless_cleared(activity: Activity, leader: &Thread, threads: &[Thread]) -> Activity {
    let cleared_at = threads.iter().filter_map(|thread| thread.session?.active_at).max();
    let failed = matches!(activity.phase, Phase::Wrong(Reason::Error | Reason::RateLimit)) && !leader.is_live();
    match cleared_at.filter(|at| failed && *at > leader.active_at()) {
        Some(at) => Activity::new(Phase::Closed, "The session was cleared, and then closed.", at),
        None => activity,
    }
}

pub fn of_work(card: &Card, threads: &[Thread], leader: &Thread, activity: Activity, retitles: bool) -> Facts {
    let sessions = || threads.iter().filter_map(|thread| thread.session);
    let task = card.choices.task.as_ref();
    let written = task.filter(|task| !task.prompt.is_empty()).map(|task| task.prompt.as_str().into());
    let first_prompt = written
        .or_else(|| sessions().find_map(|session| session.first_prompt.clone()))
        .or_else(|| leader.job?.intent.clone());
    let made_at = card.links.sessions.iter().filter_map(|link| link.made_at);
    let is_foreign = |parent: &String| !card.links.session_ids().any(|id| id == parent);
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
    let of_task = task.filter(|task| !task.is_blank()).map(Task::title);
    let chosen = title::choose(card, threads, of_task.as_deref().or(first_prompt.as_deref()), retitles);
    Facts {
        title: chosen.title.unwrap_or_else(untitled),
        named: chosen.named,
        has_own_words: chosen.has_own_words,
        subjects: chosen.subjects,
        first_prompt,
        began_at: sessions().filter_map(|session| session.started_at).min(),
        seat: Seat::read(threads, leader, &activity),
        asks: threads.iter().flat_map(Thread::open_asks).cloned().collect(),
        has_hooks: leader.fresh_hooks().is_some(),
        subagents_running: leader.count_subagents(matches!(activity.phase, Phase::Working | Phase::Blocked(_))),
        goal: leader.session.and_then(|session| session.goal.as_deref().cloned()),
        activity: if still_crashed { known.activity.clone() } else { activity },
        live,
        mounted: leader.mounted,
        scripted: threads.iter().all(Thread::is_scripted),
        kept: sessions().any(|session| session.kept),
        pinned_in_claude: threads.iter().any(|thread| thread.job.is_some_and(|job| job.pinned)),
        tempo: leader.tempo(),
        queued: leader.job.map(|job| job.queued).or(queued_in_session).unwrap_or(0),
        tokens: card.links.sessions.iter().map(|link| link.tokens).sum(),
        context: leader.session.and_then(|session| session.context),
        tasks: leader.session.and_then(|session| session.tasks.clone()),
        model: sessions().rev().find_map(|session| session.model.clone()),
        forked_from: threads
            .first()
            .and_then(|thread| thread.session?.forked_from.clone())
            .filter(is_foreign)
            // A checkpoint sets aside the session that showed it.
            .or_else(|| known.forked_from.clone().filter(|_| !card.links.checkpoints.is_empty())),
        last_run_at: leader.live_process().map(|process| process.started_at).max(known.last_run_at),
        turn_started_at,
        prompted_at: sessions().filter_map(|session| session.prompted_at).max(),
        updated_at: threads.iter().map(Thread::active_at).chain(made_at).max().unwrap_or_default(),
    }
}

/// An interrupt is no ending: the person who pressed Esc knows. Nor is a turn that a fork only copied.
pub fn ending_of(leader: &Thread, activity: &Activity) -> Option<Ending> {
    let went_wrong = matches!(activity.phase, Phase::Wrong(_));
    let turn: Time = match leader.turn() {
        Some(turn) => {
            Some(turn.started_at).filter(|_| went_wrong || matches!(turn.stage, Stage::Ended | Stage::Replied))?
        }
        None => leader.job?.created_at,
    };
    let ended = !matches!(
        activity.phase,
        Phase::Working | Phase::NotStarted | Phase::Interrupted | Phase::Blocked(Reason::Permission | Reason::Gate)
    );
    let only_copied =
        leader.session.is_some_and(|session| session.forked_from.is_some() && session.tokens.total() == 0);
    (ended && !leader.is_scripted() && (went_wrong || !only_copied)).then_some(Ending { turn, went_wrong })
}

/// For a task that has no session yet.
pub fn of_task(card: &Card, task: &Task) -> Facts {
    let mut activity = Activity::new(Phase::NotStarted, "It has not been started.", card.created_at);
    if let Some(cause) = &card.choices.launch_error {
        activity = Activity::new(
            Phase::NotStarted,
            "Its launch failed.",
            card.choices.launch_failed_at.unwrap_or(card.created_at),
        );
        activity.detail = Some(cause.message.clone());
    } else if card.has_reworded_issue() {
        activity.detail = Some("The issue was edited on GitHub. Read the prompt before you start it.".to_owned());
    }
    Facts {
        title: task.title(),
        first_prompt: Some(task.prompt.as_str().into()).filter(|_| !task.prompt.is_empty()),
        activity,
        updated_at: card.created_at,
        ..Facts::default()
    }
}

/// A transcript that andon wrote looks like a closed session until it is taken up.
pub fn unless_just_made(activity: Activity, card: &Card, leader: &Thread) -> Activity {
    let link = card.links.sessions.iter().find(|link| leader.session.is_some_and(|session| session.id == link.id));
    let prompted_at = leader.session.and_then(|session| session.prompted_at);
    let made_at = link.and_then(|link| link.made_at).filter(|at| prompted_at < Some(*at));
    let Some(at) = made_at.filter(|_| !matches!(activity.phase, Phase::Working | Phase::Blocked(_))) else {
        return activity;
    };
    let is_checkpoint =
        card.links.checkpoints.iter().any(|checkpoint| link.is_some_and(|link| link.id == checkpoint.session));
    let (phase, evidence) = match (is_checkpoint, leader.is_live()) {
        // It was run since, and someone closed it.
        (true, false) if card.facts.last_run_at > Some(at) => return activity,
        (true, _) => (Phase::Idle, "It was taken back to an earlier turn, and has had no prompt since."),
        (false, true) => (Phase::Idle, "It is a fork that has had no prompt of its own."),
        (false, false) => (Phase::NotStarted, "It is a fork that has not been started."),
    };
    Activity { detail: activity.detail, ..Activity::new(phase, evidence, at) }
}

/// A process that ends leaves no time behind, only that of its last sign of life. `witnessed_at` is now, if andon has
/// been watching.
pub fn date_the_end(before: &Card, card: &mut Card, witnessed_at: Option<Time>) {
    let (known, facts) = (&before.facts, &mut card.facts);
    if facts.live || facts.mounted || !matches!(facts.activity.phase, Phase::Closed | Phase::Wrong(Reason::Crashed)) {
        return;
    }
    let is_same_end = known.activity.phase == facts.activity.phase && known.turn_started_at == facts.turn_started_at;
    let seen_at = if known.live { witnessed_at } else { is_same_end.then_some(known.activity.evidence.at) };
    facts.activity.evidence.at = facts.activity.evidence.at.max(seen_at.unwrap_or_default());
}

/// What andon itself is doing, and the files cannot show yet.
pub fn add_own_work(before: &Card, card: &mut Card, sends_queues: bool) {
    // A card at rest moves only once something is typed, since a menu or a draft may be in the way.
    let rested = matches!(before.facts.activity.phase, Phase::Idle | Phase::Interrupted | Phase::Wrong(_));
    let queue = &card.choices.queue;
    let is_next = sends_queues && !rested && queue.hindrance.is_none() && queue::due(card).is_some();
    let sends = is_next || queue.prompts.iter().any(|prompt| prompt.sending);
    let facts = &mut card.facts;
    match &card.links.launch {
        Some(launch) if launch.is_first || matches!(launch.stage, LaunchStage::Asking(..)) => {
            (facts.activity, facts.live) = (launch.activity(), true);
            facts.updated_at = facts.updated_at.max(launch.at);
        }
        // Or the card would visit Waiting between every two prompts.
        None if sends && !facts.seat.is_busy && !facts.seat.at_dialog => {
            let evidence = "andon is typing the next prompt.";
            facts.activity = Activity::new(Phase::Working, evidence, facts.activity.evidence.at);
            facts.activity.detail = Some("Sending the next prompt…".to_owned());
        }
        _ => {}
    }
}
