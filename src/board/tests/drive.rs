//! Launches, the queue, and what a card allows.

use proptest::prelude::*;

use super::{Board, MACHINE, PROJECT, minute, process, session};
use crate::board::observed::{Job, JobState, Observation, Process, ProcessStatus, Session, Stage, Turn};
use crate::board::{
    Action, Card, CardAction, Column, Edit, Effect, LaunchStage, NewTask, Operation, QueueEdit, QueuedPrompt, Reason,
    Request, Setback, Settings, Step, Task, controls, prompt, queue, reduce, slug,
};

/// A server's board, on which each action comes a minute after the last.
struct Desk {
    board: Board,
    clock: i64,
}

impl Desk {
    fn new(cards: Vec<Card>) -> Self {
        let mut desk = Self { board: Board::new(cards), clock: 1000 };
        desk.act(Action::Configured(Settings { sends_queues: true, ..desk.board.0.settings().clone() }));
        desk.see(Observation::default());
        desk
    }

    fn with_task(title: &str) -> Self {
        let mut desk = Self::new(Vec::new());
        desk.write(title);
        desk
    }

    fn with_session() -> Self {
        let mut desk = Self::new(Vec::new());
        desk.turn(Stage::Ended, ProcessStatus::Idle);
        desk
    }

    /// Whether it was accepted.
    fn act(&mut self, action: Action) -> bool {
        self.clock += 1;
        let effects;
        (self.board.0, effects) = reduce(std::mem::take(&mut self.board.0), action, minute(self.clock));
        !matches!(effects[..], [Effect::Refuse(_)])
    }

    fn request(&self) -> Request {
        Request { id: self.clock.to_string(), actor: "you".to_owned(), ..Request::default() }
    }

    fn write(&mut self, prompt: &str) {
        let task = Task { prompt: prompt.to_owned(), ..Task::default() };
        let task = NewTask { machine: MACHINE.to_owned(), project: PROJECT.to_owned(), dir: None, title: None, task };
        assert!(self.act(Action::Created { task, request: self.request() }));
    }

    fn see(&mut self, observation: Observation) {
        let observation = Box::new(Observation { complete: true, ..observation });
        self.act(Action::Observed { machine: MACHINE.to_owned(), observation });
    }

    /// Session `s` runs in a pane, and has just come to this.
    fn turn(&mut self, stage: Stage, status: ProcessStatus) {
        let (mut observation, at) = (Observation::default(), minute(self.clock + 1));
        let turn = Some(Turn { stage, started_at: at, at, ..Turn::default() });
        let session = Session { turn, active_at: Some(at), ..session("s", 900, None) };
        let (terminal, status) = (Some("a:@0.%0".to_owned()), Some(status));
        observation.processes.changed =
            vec![Process { pid: 7, terminal, status, status_at: at, ..process("7:1", &session) }];
        observation.sessions.changed = vec![session];
        self.see(observation);
    }

    #[track_caller]
    fn card(&self) -> Card {
        let [card] = <[Card; 1]>::try_from(self.board.cards()).unwrap();
        card
    }

    fn step(&mut self, step: Step) -> bool {
        self.act(Action::Stepped { card: self.card().id, step, request: None })
    }

    fn launch(&mut self, session: Option<&str>) {
        let goal = Some("/goal done".to_owned());
        assert!(self.step(Step::Launching { session: session.map(str::to_owned), is_first: true, goal }));
    }

    fn queue(&mut self, id: &str, now: bool) -> bool {
        self.step(Step::Queued(QueuedPrompt { id: id.to_owned(), text: id.to_owned(), now, ..Default::default() }))
    }

    fn change(&mut self, edit: QueueEdit) -> bool {
        self.act(Action::Edited { card: self.card().id, edit: Edit::Queue { edit }, request: self.request() })
    }

    fn due(&self) -> Option<String> {
        queue::due(&self.card()).map(|prompt| prompt.id.clone())
    }

    fn allows(&self, action: CardAction) -> bool {
        controls(&self.card(), self.board.0.settings()).0.contains(&action)
    }
}

#[test]
fn a_launch_takes_its_own_session_among_others_of_the_folder() {
    let mut desk = Desk::with_task("mine");
    desk.launch(Some("s"));
    let id = desk.card().id;
    assert!(!desk.allows(CardAction::Start) && !desk.allows(CardAction::EditTask) && desk.due().is_none());
    let mut observation = Observation::default();
    observation.sessions.changed =
        vec![session("older", 5, None), session("s", 1005, None), session("newer", 1006, None)];
    desk.see(observation);
    assert_eq!(desk.board.groups(), ["newer", "older", "s"]);
    let card = desk.board.0.card(&id).unwrap();
    assert_eq!((card.links.session_ids().collect::<Vec<_>>(), card.current_operation()), (vec!["s"], None));
}

#[test]
fn a_job_that_shows_before_its_id_is_known_never_has_a_second_card() {
    let mut desk = Desk::with_task("mine");
    desk.launch(None);
    desk.step(Step::Staged(LaunchStage::Starting));
    let mut observation = Observation::default();
    let (session_id, first_sessions) = (Some("s".to_owned()), vec!["s".to_owned()]);
    let job =
        Job { id: "j".into(), session: session_id, first_sessions, state: Some(JobState::Working), ..Job::default() };
    (observation.sessions.changed, observation.jobs.changed) = (vec![session("s", 1005, None)], vec![job]);
    desk.see(observation);
    desk.step(Step::JobStarted("j".to_owned()));
    assert_eq!((desk.board.groups(), desk.card().current_operation()), (vec!["s".to_owned()], None));
}

#[test]
fn a_process_that_was_stopped_has_not_crashed_whatever_its_file_goes_on_to_say() {
    let see = |desk: &mut Desk, key: &str, alive| {
        let mut observation = Observation::default();
        let session = Session { turn: Some(Turn::default()), ..session("s", 900, None) };
        observation.processes.changed =
            vec![Process { alive, status: Some(ProcessStatus::Busy), ..process(key, &session) }];
        observation.sessions.changed = vec![session];
        desk.see(observation);
        (desk.card().facts.live, desk.card().has_crashed())
    };
    let mut desk = Desk::new(Vec::new());
    see(&mut desk, "7:1", true);
    desk.step(Step::Stopping("7:1".to_owned()));
    assert_eq!([true, false].map(|alive| see(&mut desk, "7:1", alive)), [(true, false), (false, false)]);
    desk.step(Step::Exited("7:1".to_owned()));
    // A scan from just before its exit may be told after it.
    assert_eq!([true, false].map(|alive| see(&mut desk, "7:1", alive)), [(false, false); 2]);
    assert_eq!(desk.card().status.column, Column::Done);
    assert_eq!([true, false].map(|alive| see(&mut desk, "8:2", alive)), [(true, false), (false, true)]);
}

#[test]
fn a_launch_that_fails_or_loses_its_andon_is_a_task_again() {
    let mut failed = Desk::with_task("mine");
    failed.launch(Some("s"));
    let restarted = Desk::new(failed.board.cards());
    failed.step(Step::Staged(LaunchStage::Over(Setback::new("It broke", ""))));
    for (desk, cause) in [(failed, "It broke"), (restarted, "andon stopped in the middle of the launch")] {
        let card = desk.card();
        assert_eq!((card.status.column, card.facts.activity.detail.as_deref()), (Column::Backlog, Some(cause)));
        assert!(card.links.sessions.is_empty() && card.choices.queue.prompts.is_empty());
        assert!(card.title() == "mine" && desk.allows(CardAction::Start));
    }
}

#[test]
fn a_live_session_is_never_resumed_and_operations_never_meet() {
    let mut desk = Desk::with_session();
    assert!(!desk.step(Step::Began(CardAction::Resume, Operation::Resuming)));
    assert!(!desk.step(Step::Launching { session: Some("s".to_owned()), is_first: false, goal: None }));
    assert!(desk.step(Step::Began(CardAction::Stop, Operation::Stopping)));
    assert!(!desk.step(Step::Began(CardAction::Fork, Operation::Forking)));
    assert!(desk.queue("later", true) && desk.due().is_none());
}

#[test]
fn after_trouble_only_a_newer_prompt_goes_out_until_the_queue_is_resumed() {
    for stage in [Stage::Interrupted, Stage::Failed(Reason::Error), Stage::Failed(Reason::RateLimit)] {
        let mut desk = Desk::with_session();
        desk.turn(Stage::Running, ProcessStatus::Busy);
        desk.queue("old", false);
        desk.turn(stage, ProcessStatus::Idle);
        assert!(desk.due().is_none() && queue::pause(&desk.card()).is_some());
        desk.queue("answer", false);
        assert_eq!((desk.due().as_deref(), desk.card().status.column), (Some("answer"), Column::Waiting));
        desk.change(QueueEdit::Resume);
        assert_eq!((desk.due().as_deref(), queue::pause(&desk.card())), (Some("old"), None));
    }
}

#[test]
fn a_prompt_that_follows_a_resume_is_not_held_for_the_turn_that_was_cut_off() {
    let mut desk = Desk::with_session();
    desk.turn(Stage::Running, ProcessStatus::Busy);
    desk.queue("before", false);
    let started_at = minute(desk.clock + 1);
    desk.queue("after", false);
    let (terminal, status_at) = (Some("a:@0.%0".to_owned()), minute(desk.clock + 1));
    let resumed = Process { pid: 8, terminal, started_at, status_at, ..process("8:1", &session("s", 900, None)) };
    let mut observation = Observation::default();
    (observation.processes.changed, observation.processes.gone) = (vec![resumed], vec!["7:1".to_owned()]);
    desk.see(observation);
    assert_eq!(desk.due().as_deref(), Some("after"));
}

#[test]
fn a_prompt_that_was_being_typed_when_andon_died_is_neither_lost_nor_sent_twice() {
    let mut desk = Desk::with_session();
    desk.queue("one", true);
    assert!(desk.step(Step::Sending("one".to_owned())));
    assert!(!desk.change(QueueEdit::Remove { prompt: "one".to_owned() }));
    let mut desk = Desk::new(desk.board.cards());
    desk.turn(Stage::Ended, ProcessStatus::Idle);
    assert!(desk.due().is_none() && queue::pause(&desk.card()).unwrap().contains("See whether"));
    desk.change(QueueEdit::Resume);
    assert_eq!(desk.due().as_deref(), Some("one"));
}

#[test]
fn a_template_takes_the_prompt_as_text() {
    assert_eq!(prompt::with_template("Fix: {prompt}. Test.", "the {prompt} tag"), "Fix: the {prompt} tag. Test.");
    assert_eq!(prompt::with_template("Be brief.\n", "Go"), "Be brief.\n\nGo");
    assert_eq!(prompt::with_template("Be brief.", ""), "");
}

#[test]
fn review_comments_are_one_prompt_in_the_order_of_the_code() {
    let comment = |path: &str, line, text: &str| prompt::ReviewComment {
        start_line: None,
        path: path.to_owned(),
        line,
        removed: false,
        code: "let x;".to_owned(),
        text: text.to_owned(),
    };
    let text = prompt::of_review("", &[comment("b.rs", 10, "Two"), comment("b.rs", 9, "One"), comment("a.rs", 1, " ")]);
    assert!(text.ends_with("changes.\n\nb.rs:9\n> let x;\nOne\n\nb.rs:10\n> let x;\nTwo"), "{text}");
    let range = prompt::ReviewComment { start_line: Some(7), ..comment("b.rs", 9, "All") };
    assert!(prompt::of_review("", &[range]).ends_with("\n\nb.rs:7-9\n> …\n> let x;\nAll"));
}

proptest! {
    #![proptest_config(crate::board::seeded(200))]

    #[test]
    fn the_queue_loses_nothing_and_never_types_at_a_dialog(events in prop::collection::vec((0..10u8, 0..6usize), 0..40)) {
        let (mut desk, mut expected, mut status) = (Desk::with_session(), Vec::new(), ProcessStatus::Idle);
        for (index, (event, number)) in events.into_iter().enumerate() {
            let pick = |at: usize| expected.get(at).cloned();
            let (prompt, before): (String, _) = (pick(number).unwrap_or_default(), pick(number / 2));
            match event {
                0..=2 => expected.extend(Some(index.to_string()).filter(|id| desk.queue(id, number == 0))),
                3 => _ = desk.change(QueueEdit::Move { prompt, before }),
                4 => _ = desk.change(QueueEdit::Hold { prompt }),
                5 => _ = desk.change(QueueEdit::Release { prompt, text: None }),
                6 => _ = desk.change(if number < 2 { QueueEdit::Pause } else { QueueEdit::Resume }),
                7 => {
                    status = [ProcessStatus::Idle, ProcessStatus::Busy, ProcessStatus::Permission][number % 3];
                    desk.turn(if status == ProcessStatus::Idle { Stage::Ended } else { Stage::Running }, status);
                }
                _ => if let Some(due) = queue::due(&desk.card()).cloned() {
                    prop_assert!(!due.held && status != ProcessStatus::Permission);
                    prop_assert!(due.now || (status == ProcessStatus::Idle && queue::pause(&desk.card()).is_none()));
                    prop_assert!(desk.step(Step::Sending(due.id.clone())) && desk.due().is_none());
                    desk.step(Step::Sent(due.id.clone()));
                    expected.retain(|id| *id != due.id);
                },
            }
            let mut left: Vec<String> = desk.card().choices.queue.prompts.into_iter().map(|prompt| prompt.id).collect();
            left.sort_by_key(|id| id.parse::<usize>().unwrap());
            prop_assert_eq!(&left, &expected);
        }
    }

    #[test]
    fn backlog_keeps_the_order_that_it_was_given(moves in prop::collection::vec((0..5usize, 0..5usize), 0..12)) {
        let mut desk = Desk::new(Vec::new());
        (0..5).for_each(|number| desk.write(&number.to_string()));
        let in_order = |desk: &Desk| {
            let mut cards = desk.board.cards();
            cards.sort_by_key(Card::order);
            cards.into_iter().map(|card| card.id).collect::<Vec<_>>()
        };
        let mut expected = in_order(&desk);
        for (from, to) in moves {
            let card = expected.remove(from);
            let edit = Edit::Reorder { before: expected.get(to).cloned() };
            expected.insert(to, card.clone());
            desk.act(Action::Edited { card, edit, request: desk.request() });
            prop_assert_eq!(&in_order(&desk), &expected);
        }
    }

    #[test]
    fn any_text_gives_a_prompt_without_keys_and_a_name_for_a_branch(text in "(\\PC|[\r\n\t\u{1b}\u{3}\u{9b}]|\\[201~){0,60}") {
        let cleaned = prompt::clean(&text).unwrap();
        prop_assert!(cleaned.chars().all(|c| !c.is_control() || c == '\n' || c == '\t'));
        let name = slug(&text);
        prop_assert!((1..=33).contains(&name.len()) && !name.starts_with('-'));
        prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
    }
}
