//! The words of a notice, which are the same on every channel and short enough for all of them.

use serde::Serialize;

use crate::board::github::Event;
use crate::board::notice::{Cause, Wait};
use crate::board::text::one_line;
use crate::board::{CardId, Reason, Time};

/// At four bytes each, these fit ntfy's 1 KB and 4,096 bytes. Pushover takes 250 and 1,024 characters.
const MAX_TITLE_CHARS: usize = 120;
const MAX_BODY_CHARS: usize = 1000;
const MAX_WORDS_CHARS: usize = 400;
const MAX_LINES: usize = 6;
/// With these, a webhook's body stays near the 20 KB that its standard advises.
const MAX_ITEMS: usize = 20;

#[derive(Debug, Clone, Serialize)]
pub struct Message {
    /// The same for each attempt.
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub at: Time,
    /// Something cannot go on until the person acts.
    #[serde(skip)]
    pub is_urgent: bool,
    pub title: String,
    pub body: String,
    /// Of the card, or of the board if there are several. A test with no server running has none.
    pub url: Option<String>,
    /// Empty in a test.
    pub cards: Vec<Item>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Item {
    id: CardId,
    title: String,
    reason: Cause,
    project: Option<String>,
    detail: Option<String>,
    url: Option<String>,
    since: Time,
}

impl Item {
    /// `address` is the board's, with no slash at its end.
    pub fn new(wait: &Wait, project: Option<&str>, address: Option<&str>, titles_only: bool) -> Self {
        let private = |text: Option<&str>, max_chars| {
            text.filter(|_| !titles_only).map(|text| one_line(text, max_chars)).filter(|text| !text.is_empty())
        };
        let title = one_line(&wait.title, MAX_TITLE_CHARS);
        Self {
            id: wait.card.clone(),
            title: if title.is_empty() { "Untitled".to_owned() } else { title },
            reason: wait.cause,
            project: private(project, 40),
            detail: private(wait.words.as_deref(), MAX_WORDS_CHARS),
            url: address.map(|address| format!("{address}/cards/{}", wait.card)),
            since: wait.since,
        }
    }

    fn news(&self) -> &'static str {
        let reason = match self.reason {
            Cause::Waiting(reason) => reason,
            Cause::PullRequest(Event::ChecksFailed) => return "Checks failed",
            Cause::PullRequest(Event::ChangesRequested) => return "Changes requested",
            Cause::PullRequest(Event::Merged) => return "Merged",
        };
        match reason {
            Reason::Permission => "Needs permission",
            Reason::Question => "Has a question",
            Reason::Plan => "Has a plan to approve",
            Reason::Gate => "Held at a gate",
            Reason::Trust => "Asks you to trust its folder",
            Reason::RateLimit => "Hit a rate limit",
            Reason::Error => "Stopped on an error",
            Reason::Crashed => "Crashed",
            Reason::YourTurn | Reason::Interrupted => "Your turn",
        }
    }

    fn in_full(&self) -> String {
        let place = self.project.iter().map(|project| format!(" · {project}"));
        let words = self.detail.iter().map(|words| format!("\n{words}"));
        self.news().to_owned() + &place.chain(words).collect::<String>()
    }

    fn in_a_line(&self) -> String {
        let words: String = self.detail.iter().map(|words| format!(" · {words}")).collect();
        let line = format!("{}: {}{words}", self.news(), one_line(&self.title, 50));
        one_line(&line, MAX_BODY_CHARS / (MAX_LINES + 1))
    }
}

impl Message {
    pub fn new(id: String, at: Time, mut cards: Vec<Item>, address: Option<&str>) -> Self {
        cards.sort_by_key(|item| (!item.reason.needs_approval(), !item.reason.went_wrong(), item.since));
        let (title, body, url) = match &cards[..] {
            [only] => (only.title.clone(), only.in_full(), only.url.clone()),
            all => {
                let rest = (all.len() > MAX_LINES).then(|| format!("and {} more", all.len() - MAX_LINES));
                let lines: Vec<_> = all.iter().take(MAX_LINES).map(Item::in_a_line).chain(rest).collect();
                let has_merge = all.iter().any(|item| item.reason == Cause::PullRequest(Event::Merged));
                let verb = if has_merge { "have news" } else { "need you" };
                (format!("{} cards {verb}", all.len()), lines.join("\n"), board_url(address))
            }
        };
        cards.truncate(MAX_ITEMS);
        Self { id, at, is_urgent: cards.iter().any(|item| item.reason.needs_approval()), title, body, url, cards }
    }

    pub fn test(id: String, at: Time, address: Option<&str>) -> Self {
        let (title, body) =
            ("A test from andon".to_owned(), "This is how you will hear that a card needs you.".to_owned());
        Self { id, at, is_urgent: false, title, body, url: board_url(address), cards: Vec::new() }
    }
}

fn board_url(address: Option<&str>) -> Option<String> {
    address.map(|address| format!("{address}/"))
}

/// Writes each character as `escape` says, and cuts between two of them. It counts in UTF-16, the stricter way.
pub(super) fn escaped(text: &str, limit: usize, escape: impl Fn(char) -> String) -> String {
    let mut length = 0;
    let mut kept = String::new();
    for piece in text.chars().map(escape) {
        length += piece.encode_utf16().count();
        if length >= limit {
            return kept + "…";
        }
        kept += &piece;
    }
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::board::text::as_entity;

    proptest! {
        #![proptest_config(crate::board::seeded(64))]

        #[test]
        fn any_text_fits_every_service(text in "[a\n\r\u{1b}\u{202e}<&😀]{0,1500}", count in 1..30usize) {
            let wait = Wait::sample(&text);
            let items = vec![Item::new(&wait, Some(&text), Some("http://board"), false); count];
            let Message { title, body, .. } = Message::new(String::new(), Time::default(), items, Some("http://board"));
            prop_assert!((1..=250).contains(&title.chars().count()) && title.len() <= 1024);
            prop_assert!((1..=1024).contains(&body.chars().count()) && body.len() <= 4096);
            prop_assert!(!title.contains(char::is_control));
            prop_assert!(!body.contains(['\r', '\u{1b}', '\u{202e}']), "the body has a control character");
            let cut = escaped(&body, 100, as_entity);
            prop_assert!(cut.encode_utf16().count() <= 100);
            prop_assert!(!cut.replace("&amp;", "").replace("&lt;", "").contains(['&', '<']));
        }
    }
}
