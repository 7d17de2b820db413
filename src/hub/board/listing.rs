//! Finding cards: in the mirror, and in the database for the archive.

use std::sync::Arc;

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use unicode_normalization::UnicodeNormalization;

use super::entry::{Entry, Eyes, Stored, select_cards};
use crate::api::wire::link::encode;
use crate::api::wire::{Card, CardQuery};
use crate::board::{Column, Refusal, Standing, TimelineEntry, TimelineKind, Words};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::Hub;
use crate::hub::database::{Cells, text};

const MAX_LISTED: usize = 50_000;
const MAX_MOVES: i64 = 1000;

/// As on a machine, but only the whole id finds a card in the archive.
const NAMES: [fn(&Entry, &str) -> bool; 5] = [
    |entry, name| {
        let card = entry.reported();
        card.session_ids.iter().chain(&card.job_id).any(|id| id.eq_ignore_ascii_case(name))
    },
    |entry, name| entry.title() == name,
    |entry, name| entry.title().to_lowercase().nfc().eq(name.to_lowercase().nfc()),
    |entry, name| {
        let id = entry.id().as_str();
        id.starts_with(name) || id.trim_start_matches("card_").starts_with(name)
    },
    |entry, name| name.len() >= 8 && entry.reported().session_ids.iter().any(|id| id.starts_with(name)),
];

impl Hub {
    pub async fn find(&self, name: &str) -> Result<Arc<Entry>> {
        let name = text(name.trim());
        if let Some(entry) = self.mirror.board().cards.get(&name.clone().into()) {
            return Ok(entry.clone());
        }
        // Another replica may have made it an instant ago.
        self.catch_up().await?;
        let query =
            sqlx::query(concat!(select_cards!(), "WHERE id = $1 OR former_id = $1 ORDER BY id <> $1")).bind(&name);
        let stored = query.try_map(|row: AnyRow| Stored::read(&row)).fetch_optional(&self.database.pool).await?;
        let board = self.mirror.board();
        if let Some(entry) = stored.and_then(|stored| board.entry(stored)) {
            return Ok(entry);
        }
        for fits in NAMES.iter().filter(|_| !name.is_empty()) {
            let found: Vec<_> = board.cards.values().filter(|entry| fits(entry, &name)).take(5).collect();
            match found[..] {
                [] => {}
                [entry] => return Ok(entry.clone()),
                _ => {
                    let some = found.iter().map(|entry| (entry.id().clone(), entry.stored.shared.plain.title.clone()));
                    return Err(Refusal::Ambiguous(name, some.collect()).into());
                }
            }
        }
        Err(Refusal::NoSuchCard(name).into())
    }

    /// As a JSON array, made piece by piece since it may be large.
    pub async fn cards(&self, eyes: Eyes<'_>, query: &CardQuery) -> Result<String> {
        let words = Words::new(query.q.as_deref().unwrap_or_default());
        let fits = |entry: &Entry| {
            let is =
                |wanted: &Option<String>, own: Option<&str>| wanted.as_deref().is_none_or(|wanted| Some(wanted) == own);
            let (repository, project) =
                (entry.stored.shared.repository.as_deref(), entry.reported().project.as_deref());
            (is(&query.project, repository) || is(&query.project, project))
                && is(&query.machine, Some(entry.machine_name()))
                && is(&query.person, entry.responsible())
                && query.column.is_none_or(|column| column == entry.reported().column)
                && (words.is_empty() || entry.card(eyes).mentions(&words))
        };
        let mut live: Vec<_> = self.mirror.board().cards.values().cloned().collect();
        live.retain(|entry| fits(entry));
        live.sort_by_cached_key(|entry| {
            let Card { column, reason, pinned, order, since, updated_at, .. } = *entry.reported();
            let standing = Standing { column, reason, pinned, needs_you: entry.needs(eyes), order, since, updated_at };
            (standing.rank(), entry.id().clone())
        });

        let mut page = Page { json: "[".to_owned(), to_skip: query.offset.unwrap_or(0), limit: query.limit, listed: 0 };
        for entry in &live {
            page.add(|| entry.json(eyes).to_owned())?;
        }
        if query.column.map_or(query.all == Some(true), |column| column == Column::Archive) {
            let archive =
                concat!(select_cards!(), "WHERE column_name = 'archive' ORDER BY pinned DESC, updated_at DESC, id");
            let mut rows = sqlx::query(archive).fetch(&self.database.pool);
            while !page.is_full()
                && let Some(row) = rows.try_next().await?
            {
                let (stored, board) = (Stored::read(&row)?, self.mirror.board());
                // One that has only just gone there is listed above.
                if let Some(entry) =
                    board.entry(stored).filter(|entry| !board.cards.contains_key(entry.id()) && fits(entry))
                {
                    page.add(|| encode(&entry.card(eyes)))?;
                }
            }
        }
        Ok(page.json + "]")
    }

    /// All that is known of a card whose machine shares no content, or is away.
    pub async fn moves(&self, entry: &Entry) -> Result<Vec<TimelineEntry>> {
        let moved = |row: AnyRow| {
            let text = format!("Reported by {}.", entry.machine_name());
            let (column, reason) = (Some(row.word("column_name")?), row.word("reason")?);
            Ok(TimelineEntry { column, reason, ..TimelineEntry::new(TimelineKind::Moved, row.time("at")?, text) })
        };
        let query =
            sqlx::query("SELECT * FROM moves WHERE card_id = $1 ORDER BY at DESC LIMIT $2").bind(entry.id().as_str());
        Ok(query.bind(MAX_MOVES).try_map(moved).fetch_all(&self.database.pool).await?.into_iter().rev().collect())
    }
}

struct Page {
    json: String,
    to_skip: usize,
    limit: Option<usize>,
    listed: usize,
}

impl Page {
    fn is_full(&self) -> bool {
        self.limit == Some(self.listed)
    }

    fn add(&mut self, card: impl FnOnce() -> String) -> Result<()> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if !self.is_full() {
            if self.listed == MAX_LISTED {
                let message = format!("More than {MAX_LISTED} cards fit");
                return Err(Error::new(ErrorKind::TooLarge, message, "Ask for a part, with limit and offset."));
            }
            self.json.extend([if self.listed == 0 { "" } else { "," }, &card()]);
            self.listed += 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::wire::team::SharedCard;
    use crate::board::team::{HUB, PlainNames};
    use crate::board::{self, Settings};

    #[test]
    fn a_prefix_is_of_the_id_that_the_hub_shows() {
        let local = board::Card { id: "card_OnItsMachine".to_owned().into(), ..board::Card::default() };
        let plain = PlainNames { title: String::new(), branch: None };
        let stored = Stored {
            id: "card_OnTheHub".to_owned().into(),
            machine_id: HUB.to_owned(),
            shared: SharedCard { card: Card::new(&local, &Settings::default()), plain, repository: None },
            assignee: None,
            comments: 0,
            starter: None,
            version: 1,
        };
        let entry = Entry::new(Arc::new(stored), None);
        let finds = |name: &str| NAMES.iter().any(|fits| fits(&entry, name));
        assert_eq!(["card_OnThe", "OnThe", "card_OnIts"].map(finds), [true, true, false]);
    }
}
