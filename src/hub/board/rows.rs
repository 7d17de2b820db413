//! Writes to `cards`. A row is found by its machine and that machine's own id, so no machine can reach another's.

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, Row};

use crate::api::wire::link::encode;
use crate::api::wire::team::SharedCard;
use crate::board::CardId;
use crate::board::team::other_id;
use crate::board::text::one_line;
use crate::error::Result;
use crate::hub::database::{Write, word};
use crate::hub::now;

const UPDATE: &str =
    "UPDATE cards SET title = $3, repository = $4, branch = $5, column_name = $6, reason = $7, model = $8,
    created_at = $9, updated_at = $10, since = $11, input_tokens = $12, output_tokens = $13, cache_write_tokens = $14,
    cache_read_tokens = $15, cost_microdollars = $16, digest = $17, version = $18, body = $19, spent = $20
    WHERE machine_id = $1 AND local_id = $2 RETURNING id";
const INSERT: &str = "INSERT INTO cards (machine_id, local_id, title, repository, branch, column_name, reason, model,
    created_at, updated_at, since, input_tokens, output_tokens, cache_write_tokens, cache_read_tokens, cost_microdollars,
    digest, version, body, spent, id)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)
    ON CONFLICT (id) DO NOTHING";

impl Write<'_> {
    /// The columns for SQL hold no content, whatever is shared.
    fn with_card<'q>(
        &self,
        sql: &'static str,
        key: (&str, &str),
        shared: &SharedCard,
        digest: &str,
        spent: &str,
    ) -> Query<'q, Any, AnyArguments> {
        let (card, line) = (&shared.card, |text: &String| one_line(text, 300));
        let count = |tokens: u64| i64::try_from(tokens).unwrap_or(i64::MAX);
        sqlx::query(sql)
            .bind(key.0.to_owned())
            .bind(key.1.to_owned())
            .bind(line(&shared.plain.title))
            .bind(shared.repository.as_ref().map(line))
            .bind(shared.plain.branch.as_ref().map(line))
            .bind(word(card.column))
            .bind(card.reason.map(word))
            .bind(card.model.as_ref().map(line))
            .bind(card.created_at.millis())
            .bind(card.updated_at.millis())
            .bind(card.since.millis())
            .bind(count(card.tokens.input))
            .bind(count(card.tokens.output))
            .bind(count(card.tokens.cache_write))
            .bind(count(card.tokens.cache_read))
            .bind(card.cost.usd.map(|usd| (usd * 1e6).round() as i64))
            .bind(one_line(digest, 64))
            .bind(self.version)
            .bind(encode(shared))
            .bind(spent.to_owned())
    }

    /// Gives its id on the hub, if the hub has it.
    pub async fn update_card(
        &mut self,
        machine: &str,
        local: &str,
        shared: &SharedCard,
        digest: &str,
        spent: &str,
    ) -> Result<Option<CardId>> {
        let updated = self.with_card(UPDATE, (machine, local), shared, digest, spent).fetch_all(&mut **self).await?;
        Ok(updated.first().map(|row| row.try_get::<String, _>("id")).transpose()?.map(CardId::from))
    }

    /// It keeps its id, unless another machine's card has that.
    pub async fn insert_card(
        &mut self,
        machine: &str,
        local: &str,
        shared: &SharedCard,
        digest: &str,
        spent: &str,
    ) -> Result<CardId> {
        let (mut id, mut attempt) = (shared.card.id.clone(), 0);
        loop {
            let insert = self.with_card(INSERT, (machine, local), shared, digest, spent).bind(id.to_string());
            if insert.execute(&mut **self).await?.rows_affected() == 1 {
                return Ok(id);
            }
            attempt += 1;
            id = other_id(machine, &shared.card.id, shared.card.created_at, attempt);
        }
    }

    pub async fn id_of(&mut self, machine: &str, local: &CardId) -> Result<Option<CardId>> {
        let query = sqlx::query_scalar("SELECT id FROM cards WHERE machine_id = $1 AND local_id = $2");
        let id: Option<String> = query.bind(machine).bind(local.as_str()).fetch_optional(&mut **self).await?;
        Ok(id.map(CardId::from))
    }

    /// Its events stay, without their content. So do its comments, in case the card is shared again.
    pub async fn remove_card(&mut self, id: &CardId) -> Result<()> {
        for sql in [
            "DELETE FROM cards WHERE id = $1",
            "DELETE FROM moves WHERE card_id = $1",
            "UPDATE audit SET summary = plain_summary, input = '{}', card_title = NULL WHERE card_id = $1",
        ] {
            sqlx::query(sql).bind(id.as_str()).execute(&mut **self).await?;
        }
        let query = sqlx::query(
            "INSERT INTO removals VALUES ($1, $2, $3) ON CONFLICT (card_id) DO UPDATE SET version = $2, at = $3",
        );
        query.bind(id.as_str()).bind(self.version).bind(now().millis()).execute(&mut **self).await?;
        Ok(())
    }

    /// Gives what people added to one card to another.
    pub async fn hand_over(&mut self, from: &CardId, to: &CardId) -> Result<()> {
        for sql in
            ["UPDATE comments SET card_id = $2 WHERE card_id = $1", "UPDATE audit SET card_id = $2 WHERE card_id = $1"]
        {
            sqlx::query(sql).bind(from.as_str()).bind(to.as_str()).execute(&mut **self).await?;
        }
        let query = sqlx::query(
            "UPDATE cards SET former_id = $1, version = $3,
             assignee = coalesce(assignee, (SELECT assignee FROM cards WHERE id = $1)),
             pinned = coalesce((SELECT max(pinned) FROM cards WHERE id IN ($1, $2)), 0) WHERE id = $2",
        );
        query.bind(from.as_str()).bind(to.as_str()).bind(self.version).execute(&mut **self).await?;
        Ok(())
    }
}
