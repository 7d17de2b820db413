//! Carries out what a key means. The server says what a card allows, and why not.

use tokio::time::Instant;

use super::app::{App, Wish};
use super::dialogs::{Dialog, FilterBox, MessageBox, SearchBox, TaskForm};
use super::keys::{self, Action};
use super::text::quoted;
use crate::api::Client;
use crate::api::wire::Card;
use crate::api::wire::drive::Command;
use crate::api::wire::terminals::CLAUDE;
use crate::board::{CardAction, CardId, Column, Edit};
use crate::error::ErrorKind;

impl App {
    pub fn act(&mut self, action: Action, at: Instant) {
        let is_open = self.opened.is_some();
        match action {
            Action::Step(isize::MAX) if is_open => self.scroll_to_end(),
            Action::Step(rows) if !is_open => self.lanes.step(rows),
            Action::Step(rows) | Action::Scroll(rows) => self.preview.scroll(rows),
            Action::ScrollHalves(halves) => self.preview.scroll_halves(halves),
            Action::StepAside(_) if is_open => {}
            Action::StepAside(direction) => self.lanes.step_aside(direction),
            Action::NextNeeding if !self.lanes.next_needing(&self.live.cards) => {
                self.tell(
                    if self.lanes.needing > 0 { "The filter hides all that need you" } else { "No card needs you" },
                    "",
                );
            }
            Action::NextNeeding if is_open => {
                self.opened = None;
                self.open();
            }
            Action::NextNeeding => {}
            Action::Open | Action::Back if is_open => self.close(),
            Action::Open => self.open(),
            Action::Back => self.lanes.set_filter("", &self.live.cards),
            Action::Answer(verdict) => self.answer(verdict, at),
            Action::Do(choices) => self.control(choices),
            Action::NewTask => self.dialog = Some(Dialog::Task(TaskForm::open(self))),
            Action::Undo => self.undo(),
            Action::Filter => {
                self.close();
                self.dialog = Some(Dialog::Filter(FilterBox::new(&self.lanes.filter)));
            }
            Action::Search => self.dialog = Some(Dialog::Search(SearchBox::default())),
            Action::Help => self.dialog = Some(Dialog::Help { top: 0 }),
            Action::Quit => self.wish = Some(Wish::Quit),
        }
    }

    pub fn open(&mut self) {
        self.opened = self.card().map(|card| card.id.clone());
        self.mark_read();
    }

    fn close(&mut self) {
        self.opened = None;
        self.preview.rest();
    }

    fn mark_read(&mut self) {
        if let Some(card) = self.card().filter(|card| card.actions.contains(&CardAction::MarkRead)) {
            self.edit(card.id.clone(), Edit::MarkRead, |_, _| {});
        }
    }

    fn control(&mut self, choices: &[CardAction]) {
        let Some(card) = self.card().cloned() else { return };
        let Some(action) = keys::allowed(&card, choices) else { return self.refuse(&card, choices) };
        let id = card.id.clone();
        match action {
            CardAction::Attach | CardAction::OpenShell => self.visit(id, action == CardAction::OpenShell),
            CardAction::Send => self.dialog = Some(Dialog::Message(MessageBox::reply(self, &card))),
            CardAction::Rename => self.dialog = Some(Dialog::Message(MessageBox::rename(&card))),
            CardAction::Start => self.command(id, Command::Start, "Starting"),
            CardAction::Resume => self.command(id, Command::Resume, "Resuming"),
            CardAction::Interrupt => self.command(id, Command::Interrupt, "Interrupted"),
            CardAction::Archive => self.archive(card),
            CardAction::Restore => self.edit(id, Edit::Restore, Self::tell_restored),
            CardAction::Pin => self.edit(id, Edit::Pin, |_, _| {}),
            CardAction::Unpin => self.edit(id, Edit::Unpin, |_, _| {}),
            CardAction::MarkRead => self.edit(id, Edit::MarkRead, |_, _| {}),
            CardAction::MarkUnread => self.edit(id, Edit::MarkUnread, |_, _| {}),
            _ => {}
        }
    }

    pub fn refuse(&mut self, card: &Card, choices: &[CardAction]) {
        let is_enter = choices == [CardAction::Attach];
        if is_enter {
            self.open();
        }
        match card.unavailable.iter().find(|why| choices.contains(&why.action)) {
            Some(why) => self.tell(&why.message, &why.hint),
            None if is_enter => {}
            None => self.tell("That does not apply to this card now", ""),
        }
    }

    pub fn edit(&mut self, id: CardId, edit: Edit, then: impl FnOnce(&mut Self, Card) + Send + 'static) {
        self.change(|client| async move { client.edit(id.as_str(), &edit).await }, then);
    }

    fn command(&mut self, id: CardId, command: Command, news: &'static str) {
        self.change(
            |client| async move { client.command(id.as_str(), command).await },
            move |app, card| app.tell(format!("{news} {}", quoted(&card.title)), ""),
        );
    }

    fn archive(&mut self, before: Card) {
        let back = if before.moved_by_hand { Edit::Move { column: before.column } } else { Edit::Restore };
        self.edit(before.id, Edit::Archive, |app, card| {
            let title = quoted(&card.title);
            let news = match card.column {
                Column::Archive => format!("Archived {title}"),
                _ => format!("{title} goes to the archive once it is answered"),
            };
            app.tell(news, "z undoes it.");
            app.undo.push((card.id, back));
        });
    }

    fn undo(&mut self) {
        let Some((id, edit)) = self.undo.pop() else { return self.tell("There is nothing to undo", "") };
        let again = (id.clone(), edit.clone());
        self.send(
            String::new(),
            |client| async move { client.edit(id.as_str(), &edit).await },
            |app, result| match result {
                Ok(card) => app.tell_restored(card),
                Err(error) => {
                    app.undo.extend((error.kind == ErrorKind::Unavailable).then_some(again));
                    app.fail(error);
                }
            },
        );
    }

    fn tell_restored(&mut self, card: Card) {
        self.tell(format!("{} is back in {}", quoted(&card.title), card.column.label()), "");
        self.select_soon(card.id);
    }

    /// An answer can come before the change that it tells of.
    pub fn select_soon(&mut self, id: CardId) {
        self.lanes.awaited = self.dialog.is_none().then_some(id);
        self.board_changed();
    }

    fn visit(&mut self, id: CardId, in_shell: bool) {
        self.mark_read();
        let address = |client: Client| async move {
            let terminal = if in_shell { client.open_shell(id.as_str()).await?.id } else { CLAUDE.to_owned() };
            client.terminal_address(id.as_str(), &terminal).await
        };
        self.go(address, |app, address| app.wish = Some(Wish::Visit(address)));
    }
}
