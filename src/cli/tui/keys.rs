//! What each key and click means, and which keys a card offers now.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tokio::time::Instant;

use super::answer::Verdict;
use super::app::{App, Wish};
use super::dialogs::Input;
use crate::api::wire::Card;
use crate::board::{CardAction, CardId};

const WHEEL_ROWS: isize = 3;

#[derive(Clone, Copy)]
pub enum Action {
    /// Through the cards, or through an open card's rows.
    Step(isize),
    StepAside(isize),
    Scroll(isize),
    /// By half the preview's height.
    ScrollHalves(isize),
    NextNeeding,
    Open,
    Back,
    Answer(Verdict),
    /// The first of these that the card allows.
    Do(&'static [CardAction]),
    NewTask,
    Undo,
    Filter,
    Search,
    Help,
    Quit,
}

/// The keys that act on a card, in the footer's order.
const CONTROLS: [(KeyCode, &[CardAction]); 9] = {
    use CardAction as A;
    use KeyCode::Char;
    [
        (KeyCode::Enter, &[A::Attach]),
        (Char('s'), &[A::Start, A::Resume]),
        (Char('c'), &[A::Send]),
        (Char('i'), &[A::Interrupt]),
        (Char('p'), &[A::Pin, A::Unpin]),
        (Char('e'), &[A::Archive, A::Restore]),
        (Char('r'), &[A::Rename]),
        (Char('u'), &[A::MarkRead, A::MarkUnread]),
        (Char('T'), &[A::OpenShell]),
    ]
};

fn label(action: CardAction) -> &'static str {
    match action {
        CardAction::Attach => "attach",
        CardAction::Start => "start",
        CardAction::Resume => "resume",
        CardAction::Send => "reply",
        CardAction::Interrupt => "interrupt",
        CardAction::Pin => "pin",
        CardAction::Unpin => "unpin",
        CardAction::Archive => "archive",
        CardAction::Restore => "restore",
        CardAction::Rename => "rename",
        CardAction::MarkRead => "mark read",
        CardAction::MarkUnread => "mark unread",
        _ => "shell",
    }
}

/// A key and a word for what it does.
pub type Hint = (KeyCode, &'static str);

pub fn allowed(card: &Card, choices: &[CardAction]) -> Option<CardAction> {
    choices.iter().copied().find(|action| card.actions.contains(action))
}

pub fn offered(card: &Card) -> impl Iterator<Item = Hint> {
    CONTROLS.into_iter().filter_map(|(key, choices)| Some((key, label(allowed(card, choices)?))))
}

fn action(key: KeyEvent) -> Option<Action> {
    use KeyCode::{BackTab, Char, Down, End, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up};
    if !key.modifiers.difference(KeyModifiers::SHIFT).is_empty() {
        return match key.code {
            _ if key.modifiers != KeyModifiers::CONTROL => None,
            Char('c') => Some(Action::Quit),
            Char('d') => Some(Action::ScrollHalves(1)),
            Char('u') => Some(Action::ScrollHalves(-1)),
            Char('k') => Some(Action::Search),
            _ => None,
        };
    }
    Some(match key.code {
        Char('j') | Down => Action::Step(1),
        Char('k') | Up => Action::Step(-1),
        Char('G') | End => Action::Step(isize::MAX),
        Char('g') | Home => Action::Step(isize::MIN),
        Char('l') | Right | Tab => Action::StepAside(1),
        Char('h') | Left | BackTab => Action::StepAside(-1),
        Char('J') => Action::Scroll(1),
        Char('K') => Action::Scroll(-1),
        PageDown => Action::ScrollHalves(2),
        PageUp => Action::ScrollHalves(-2),
        Char('w') => Action::NextNeeding,
        Char(' ') => Action::Open,
        Esc => Action::Back,
        Char('y') => Action::Answer(Verdict::Yes),
        Char('Y') => Action::Answer(Verdict::YesAndMore),
        Char('N') => Action::Answer(Verdict::No),
        Char('M') => Action::Answer(Verdict::NoBecause),
        Char(digit @ '1'..='9') => Action::Answer(Verdict::Option(digit as usize - '1' as usize)),
        Char('n') => Action::NewTask,
        Char('z') => Action::Undo,
        Char('/') => Action::Filter,
        Char('f') => Action::Search,
        Char('?') => Action::Help,
        Char('q') => Action::Quit,
        code => Action::Do(CONTROLS.iter().find(|(key, _)| *key == code)?.1),
    })
}

/// What lies under the pointer.
#[derive(Clone)]
pub enum Target {
    Key(KeyCode),
    Card(CardId),
    Lane(usize),
    Preview,
    /// Of a dialog.
    Row(usize),
}

impl App {
    pub fn take(&mut self, (event, at): (Event, Instant)) {
        let is_control = |key: KeyEvent, letter| key == KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL);
        match event {
            Event::Resize(..) => self.wish = Some(Wish::Repaint),
            Event::Key(key) if is_control(key, 'l') => self.wish = Some(Wish::Repaint),
            Event::Key(key) if is_control(key, 'z') => self.wish = Some(Wish::Suspend),
            // Nothing is done to what cannot be seen.
            Event::Key(key) if self.is_too_small => {
                self.wish = matches!(action(key), Some(Action::Quit)).then_some(Wish::Quit);
            }
            Event::Key(key) if self.holding_keys.is_some() => {
                self.holding_keys.take_if(|_| key.code == KeyCode::Esc || is_control(key, 'c'));
            }
            _ if self.holding_keys.is_some() => {}
            Event::Key(key) if is_control(key, 'c') && self.dialog.is_some() => self.press(KeyCode::Esc.into(), at),
            Event::Key(key) => self.press(key, at),
            Event::Paste(text) if self.dialog.is_some() => self.pass_to_dialog(Input::Paste(text)),
            Event::Paste(_) => self.tell("Pasted text is not taken as keys", "Press c or n first."),
            Event::Mouse(mouse) => self.point(mouse, at),
            Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn press(&mut self, key: KeyEvent, at: Instant) {
        (self.notice, self.lanes.awaited) = (None, None);
        if self.dialog.is_some() {
            self.pass_to_dialog(Input::Key(key));
        } else if let Some(action) = action(key) {
            self.act(action, at);
        }
    }

    fn pass_to_dialog(&mut self, input: Input) {
        self.dialog = self.dialog.take().and_then(|dialog| dialog.take(self, input));
    }

    fn point(&mut self, mouse: MouseEvent, at: Instant) {
        let position = Position::new(mouse.column, mouse.row);
        let mut under = self.targets.iter().rev().filter(|(area, _)| area.contains(position)).map(|(_, it)| it.clone());
        let (direction, arrow) = match mouse.kind {
            MouseEventKind::ScrollUp => (-1, KeyCode::Up),
            MouseEventKind::ScrollDown => (1, KeyCode::Down),
            MouseEventKind::Down(MouseButton::Left) => {
                (self.notice, self.lanes.awaited) = (None, None);
                match under.next() {
                    Some(Target::Key(key)) => self.press(key.into(), at),
                    Some(Target::Row(row)) => self.pass_to_dialog(Input::Row(row)),
                    _ if self.dialog.is_some() => {}
                    Some(Target::Card(id)) if self.lanes.selected() == Some(&id) => self.act(Action::Open, at),
                    Some(Target::Card(id)) => _ = self.lanes.select(&id),
                    Some(Target::Lane(lane)) => self.lanes.enter(lane),
                    Some(Target::Preview) | None => {}
                }
                return;
            }
            _ => return,
        };
        match under.find(|target| matches!(target, Target::Lane(_) | Target::Preview)) {
            Some(Target::Preview) => self.preview.scroll(direction * WHEEL_ROWS),
            _ if self.dialog.is_some() => self.pass_to_dialog(Input::Key(arrow.into())),
            Some(Target::Lane(lane)) if lane == self.lanes.current => self.lanes.step(direction),
            Some(Target::Lane(lane)) => self.lanes.enter(lane),
            _ => {}
        }
    }
}
