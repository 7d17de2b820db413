use super::{Board, MACHINE, PROJECT, minute, process, session, worktree};
use crate::board::observed::{Job, JobState, Observation, Process, Stage};
use crate::board::{
    Action, Card, CardAction, CardId, Column, Edit, Effect, LaunchStage, NewTask, PullRequest, PullRequestState,
    QueuedPrompt, Reason, Request, Setback, Step, Task, Time, controls,
};

#[test]
fn clear_after_the_pull_requests_have_merged_is_a_new_card() {
    for (state, expected) in [(PullRequestState::Open, vec!["a+b"]), (PullRequestState::Merged, vec!["a", "b"])] {
        let (mut first, second) = (session("a", 1, Some("fix")), session("b", 5, Some("fix")));
        let finished_at = (state == PullRequestState::Merged).then(|| minute(3));
        first.pull_requests.push(PullRequest {
            repo: "a/b".to_owned(),
            number: 1,
            state,
            url: String::new(),
            finished_at,
            ..Default::default()
        });
        let mut board = Board::new(Vec::new());
        board.see(&[first.clone()], &[process("1", &first)]);
        board.see(std::slice::from_ref(&second), &[process("1", &second)]);
        assert_eq!(board.groups(), expected);
    }
}

#[test]
fn a_first_scan_that_comes_in_parts_joins_the_same_sessions_as_a_whole_one() {
    let sessions = [("a", 1), ("b", 2), ("c", 3)].map(|(id, started)| session(id, started, Some("fix")));
    let processes = [process("1", &sessions[1]), process("2", &sessions[2])];
    for cut in 0..=sessions.len() {
        let (mut board, mut newest) = (Board::new(Vec::new()), Observation::default());
        (newest.sessions.changed, newest.processes.changed) = (sessions[cut..].to_vec(), processes.to_vec());
        board.observe(newest);
        board.see(&sessions[..cut], &[]);
        assert_eq!(board.groups(), ["a+b", "c"], "cut at {cut}");
    }
}

#[test]
fn the_id_that_a_resuming_process_holds_for_a_moment_is_no_card_and_joins_none() {
    for place in [None, Some("fix")] {
        let (mut board, work) = (Board::new(Vec::new()), session("a", 1, place));
        board.see(std::slice::from_ref(&work), &[]);
        let starting = Process { session: "passing".to_owned(), status: None, ..process("1", &work) };
        board.see(&[], std::slice::from_ref(&starting));
        assert_eq!(board.groups(), ["a"]);
        board.see(&[], &[process("1", &work)]);
        assert_eq!(board.groups(), ["a"]);

        board.see(&[], &[Process { key: "2".to_owned(), ..starting }]);
        board.see(&[], &[Process { session: "passing".to_owned(), ..process("2", &work) }]);
        assert_eq!(board.groups(), ["a", "passing"]);
    }
}

#[test]
fn a_turn_that_has_just_begun_is_not_interrupted_whichever_of_its_files_is_read_first() {
    for idle_after_millis in [-300, 300] {
        let (mut board, mut work) = (Board::new(Vec::new()), session("a", 1000, None));
        work.turn.as_mut().unwrap().stage = Stage::Running;
        let idle = [Process {
            status_at: Time::from_millis(minute(1000).millis() + idle_after_millis),
            ..process("1", &work)
        }];
        board.1 = Time::from_millis(minute(1000).millis() + 500);
        board.see(std::slice::from_ref(&work), &idle);
        assert_eq!(board.cards()[0].status.column, Column::InProgress);
        board.1 = minute(1001);
        board.see(&[work], &idle);
        assert_eq!(board.cards()[0].status.reason, Some(Reason::Interrupted));
    }
}

#[test]
fn two_stored_cards_for_one_session_become_one() {
    let mut board = Board::new(Vec::new());
    let seen = [session("a", 1, None)];
    board.see(&seen, &[]);
    let mut twin = Card { id: "card_twin".to_owned().into(), ..board.cards().remove(0) };
    twin.choices.name = Some("Named".to_owned());

    let mut board = Board::new([board.cards(), vec![twin]].concat());
    board.see(&seen, &[]);
    assert_eq!(board.cards().iter().map(Card::title).collect::<Vec<_>>(), ["Named"]);
}

#[test]
fn cards_that_become_one_keep_a_mute_both_names_and_every_prompt() {
    let mut board = Board::new(Vec::new());
    let seen = [session("a", 1, None)];
    board.see(&seen, &[]);
    let twins = [("card_1", false), ("card_2", true)].map(|(name, muted)| {
        let mut card = Card { id: name.to_owned().into(), ..board.cards().remove(0) };
        (card.choices.name, card.choices.muted) = (Some(name.to_owned()), muted);
        let prompt = QueuedPrompt { id: "imported-0".to_owned(), text: name.to_owned(), ..QueuedPrompt::default() };
        card.choices.queue.prompts.push(prompt);
        card
    });
    let mut board = Board::new(twins.into());
    board.see(&seen, &[]);
    let (card, step) = (board.cards().remove(0).id, Step::Sent("imported-0".to_owned()));
    board.act(Action::Stepped { card, step, request: None });
    let card = board.cards().remove(0);
    assert_eq!((card.choices.muted, card.all_titles()), (true, vec!["card_1", "card_2"]));
    assert_eq!(card.choices.queue.prompts.iter().map(|prompt| prompt.text.as_str()).collect::<Vec<_>>(), ["card_2"]);
}

#[test]
fn a_branch_named_after_a_prompt_stays_unshared_when_the_card_that_named_it_is_forgotten() {
    let branch = "worktree-rotate-the-key";
    let mut cards = ["maker", "fork"].map(|name| {
        let mut card = Card { id: name.to_owned().into(), machine: "local".to_owned(), ..Card::default() };
        (card.links.project, card.links.branch) = (Some("/src/shop".to_owned()), Some(branch.to_owned()));
        card
    });
    cards[0].links.prompt_branches.push(branch.to_owned());
    let mut board = Board::new(cards.into());
    board.act(Action::Forgot { card: "maker".to_owned().into(), request: Request::default() });
    let left: Vec<_> = board.cards().into_iter().map(|card| card.links.prompt_branches).collect();
    assert_eq!(left, [[branch]]);
}

#[test]
fn a_stored_card_is_left_alone_until_the_scan_reaches_it() {
    let mut board = Board::new(Vec::new());
    let late = session("late", 1, None);
    board.see(std::slice::from_ref(&late), &[process("1", &late)]);
    let stored = board.cards();

    let mut restarted = Board::new(stored.clone());
    let mut partial = Observation::default();
    partial.processes.changed.push(process("1", &late));
    assert_eq!(restarted.observe(partial), []);
    assert_eq!(restarted.cards(), stored);
}

#[test]
fn sessions_that_are_found_newest_first_are_listed_oldest_first() {
    let mut board = Board::new(Vec::new());
    board.see(&[session("new", 9, Some("fix"))], &[]);
    board.see(&[session("old", 1, Some("fix"))], &[]);
    assert_eq!(board.groups(), ["old+new"]);
}

#[test]
fn of_many_sessions_in_a_worktree_only_the_later_of_two_live_ones_leaves() {
    let sessions: Vec<_> = (0..40).map(|number| session(&format!("s{number}"), number, Some("fix"))).collect();
    let mut board = Board::new(Vec::new());
    board.see(&sessions, &[]);
    assert_eq!(board.cards().len(), 1);
    board.see(&[], &[process("1", &sessions[10]), process("2", &sessions[20])]);
    let size = |session| crate::board::find(&board.0, session).unwrap().links.sessions.len();
    assert_eq!([size("s10"), size("s20")], [39, 1]);
}

#[test]
fn a_change_holds_only_the_card_that_changed() {
    let mut board = Board::new(Vec::new());
    let mut sessions: Vec<_> = (0..200).map(|number| session(&format!("s{number}"), number, None)).collect();
    board.see(&sessions, &[]);
    sessions[7].tokens.output = 5;
    let effects = board.see(&sessions[7..8], &[]);
    let [Effect::Save(change), Effect::Publish(_)] = &effects[..] else { panic!("{effects:?}") };
    assert_eq!((change.seq, change.cards.len(), change.timeline.len()), (2, 1, 0));
}

/// A board with one task, which is being launched as this session or else as a job.
fn launching(session: Option<&str>) -> (Board, CardId) {
    let mut board = Board::new(Vec::new());
    board.see(&[], &[]);
    let task = Task { prompt: "Fix it".to_owned(), ..Task::default() };
    let task = NewTask { machine: MACHINE.to_owned(), project: PROJECT.to_owned(), dir: None, title: None, task };
    board.act(Action::Created { task, request: Request { id: "new".to_owned(), ..Request::default() } });
    let card = board.cards().remove(0).id;
    for step in [
        Step::Launching { session: session.map(str::to_owned), is_first: true, goal: None },
        Step::GaveWorktree {
            path: worktree("fix"),
            branch: "fix".to_owned(),
            base: None,
            is_named_after_prompt: false,
        },
        Step::Staged(LaunchStage::Starting),
    ] {
        board.act(Action::Stepped { card: card.clone(), step, request: None });
    }
    (board, card)
}

#[test]
fn a_launched_card_takes_no_older_session_of_its_folder() {
    let (mut board, card) = launching(Some("own"));
    board.see(&[session("own", 1001, Some("fix"))], &[]);
    board.see(&[session("older", 5, Some("fix"))], &[]);
    assert_eq!(board.groups(), ["older", "own"]);
    assert_eq!(crate::board::find(&board.0, "own").unwrap().id, card);
}

#[test]
fn a_launched_job_whose_session_is_read_before_its_state_is_never_a_second_card() {
    let (mut board, card) = launching(None);
    board.act(Action::Stepped { card, step: Step::JobStarted("e804dd45".to_owned()), request: None });
    let work = session("e804dd45-1234", 1001, None);
    board.see(std::slice::from_ref(&work), &[Process { background: true, ..process("1", &work) }]);
    assert_eq!(board.groups(), ["e804dd45-1234"]);
}

#[test]
fn a_session_that_is_split_off_takes_its_worktree_with_it() {
    let (mut board, launched) = launching(Some("own"));
    board.see(&[session("own", 1001, Some("fix")), session("other", 5, None)], &[]);
    let card = crate::board::find(&board.0, "other").unwrap().id.clone();
    for (id, edit) in [("1", Edit::Combine { other: launched }), ("2", Edit::Split { session: "own".to_owned() })] {
        let request = Request { id: id.to_owned(), ..Request::default() };
        board.act(Action::Edited { card: card.clone(), edit, request });
    }
    let worktree_of = |session| crate::board::find(&board.0, session).unwrap().links.worktree.clone();
    assert_eq!([worktree_of("other"), worktree_of("own")], [None, Some(worktree("fix"))]);
}

#[test]
fn a_job_that_ended_before_its_prompt_was_written_can_be_started_again() {
    for (state, can_start) in [(JobState::Working, false), (JobState::Stopped, true), (JobState::Failed, true)] {
        let (mut board, card) = launching(None);
        board.act(Action::Stepped { card, step: Step::JobStarted("j".to_owned()), request: None });
        let (session, first_sessions) = (Some("s".to_owned()), vec!["s".to_owned()]);
        let mut seen = Observation::default();
        seen.jobs.changed.push(Job { id: "j".into(), session, first_sessions, state: Some(state), ..Job::default() });
        board.observe(seen);
        assert_eq!(controls(&board.cards()[0], board.0.settings()).0.contains(&CardAction::Start), can_start);
    }
}

#[test]
fn a_failed_launch_is_dated_by_its_failure() {
    let (mut board, card) = launching(Some("own"));
    board.1 = minute(1005);
    let step = Step::Staged(LaunchStage::Over(Setback::new("It broke", "")));
    board.act(Action::Stepped { card, step, request: None });
    assert_eq!(board.cards()[0].facts.activity.evidence.at, minute(1005));
}
