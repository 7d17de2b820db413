//! One text about a card: a prompt, the reason for a denial, or a title.

use crossterm::event::KeyCode;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::Input;
use crate::api::wire::Card;
use crate::api::wire::drive::NewPrompt;
use crate::board::ask::{Answer, Ask};
use crate::board::{CardId, Edit};
use crate::cli::tui::app::App;
use crate::cli::tui::field::Field;
use crate::cli::tui::keys::Hint;
use crate::cli::tui::text::{ACCENT, BOLD, DIM, quoted, span};
use crate::cli::tui::view::Canvas;

enum Purpose {
    Reply,
    Denial(Box<Ask>),
    Rename,
}

/// It stays with the card, and the ask, that it was opened for.
pub struct MessageBox {
    card: CardId,
    /// The card's title, quoted.
    name: String,
    purpose: Purpose,
    field: Field,
}

impl MessageBox {
    pub fn reply(app: &mut App, card: &Card) -> Self {
        let field = Field::lines(&app.drafts.remove(&card.id).unwrap_or_default());
        Self { card: card.id.clone(), name: quoted(&card.title), purpose: Purpose::Reply, field }
    }

    pub fn denial(app: &mut App, card: &Card, ask: &Ask) -> Self {
        Self { purpose: Purpose::Denial(Box::new(ask.clone())), ..Self::reply(app, card) }
    }

    pub fn rename(card: &Card) -> Self {
        let field = Field::line(&card.title);
        Self { card: card.id.clone(), name: quoted(&card.title), purpose: Purpose::Rename, field }
    }

    pub fn take(mut self, app: &mut App, input: &Input) -> Option<Self> {
        match (input.plain_key(), &self.purpose) {
            (Some(KeyCode::Enter), Purpose::Reply) if self.field.is_blank() => {}
            (Some(KeyCode::Enter), _) => {
                self.submit(app);
                return None;
            }
            (Some(KeyCode::PageUp), _) => app.preview.scroll_halves(-2),
            (Some(KeyCode::PageDown), _) => app.preview.scroll_halves(2),
            _ => input.type_into(&mut self.field, app),
        }
        Some(self)
    }

    fn submit(self, app: &mut App) {
        let Self { card, name, purpose, field } = self;
        let text = field.text().to_owned();
        match purpose {
            Purpose::Rename => app.edit(card, Edit::Rename { title: text }, |_, _| {}),
            Purpose::Denial(ask) => {
                app.send_answer(&ask, Answer::Deny { message: (!field.is_blank()).then(|| text.clone()) }, text);
            }
            Purpose::Reply => {
                let (id, prompt) = (card.clone(), NewPrompt { text: text.clone(), ..NewPrompt::default() });
                app.tell(format!("Sending to {name}"), "");
                app.preview.rest();
                app.send(
                    text.clone(),
                    |client| async move { client.send_prompt(id.as_str(), &prompt).await },
                    move |app, delivery| match delivery.map(|delivery| delivery.why) {
                        Ok(None) => app.tell(format!("Sent to {name}"), ""),
                        Ok(Some(why)) => app.tell(format!("Queued for {name}"), &why),
                        Err(error) => app.fail_with_draft(error, &card, &text),
                    },
                );
            }
        }
    }

    pub fn close(self, app: &mut App) {
        if !matches!(self.purpose, Purpose::Rename) {
            app.keep_draft(&self.card, self.field.text());
        }
    }

    pub fn height(&self, screen: Rect) -> u16 {
        self.field.height(screen.width - 4, screen.height / 4) + 2
    }

    pub fn draw(&self, app: &App, canvas: &mut Canvas, area: Rect) {
        let is_open =
            |ask: &Ask| app.live.cards.get(&self.card).is_some_and(|it| it.asks.iter().any(|it| it.id == ask.id));
        let (title, placeholder) = match &self.purpose {
            Purpose::Reply => (format!("Reply to {}", self.name), "A prompt"),
            Purpose::Denial(ask) if !is_open(ask) => ("That ask is no longer open. Esc keeps your text".to_owned(), ""),
            Purpose::Denial(ask) => (format!("Deny {}", quoted(&ask.detail)), "Why, or what to do instead"),
            Purpose::Rename => (format!("Rename {}", self.name), "An empty title gives the automatic one back"),
        };
        let inner = canvas.panel(area, span(&title, BOLD), ACCENT).inner(Margin::new(1, 0));
        self.field.draw(canvas, inner, placeholder, true);
        if !matches!(self.purpose, Purpose::Rename) {
            canvas.row_at_right(Canvas::bottom_edge(area), Span::styled(" ^j new line ", DIM));
        }
    }

    pub fn hints(&self) -> Vec<Hint> {
        let (enter, escape) = match self.purpose {
            Purpose::Reply => ("send", "keep as a draft"),
            Purpose::Denial(_) => ("deny", "keep as a draft"),
            Purpose::Rename => ("rename", "cancel"),
        };
        vec![(KeyCode::Enter, enter), (KeyCode::Esc, escape)]
    }
}
