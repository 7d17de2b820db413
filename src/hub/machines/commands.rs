//! A command is on record before it goes out, goes out once, and is never kept for a machine that is away.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Machine;
use crate::api::wire::link::{Order, Receipt, Wish, encode};
use crate::board::Edit;
use crate::board::audit::AuditKind;
use crate::board::team::Teammate;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::board::Entry;
use crate::hub::people::Caller;
use crate::hub::{Hub, Shared, detached, forbidden, now};

/// Long enough for a machine to dial another replica.
const WAIT_FOR_MACHINE: Duration = Duration::from_secs(5);
/// A machine may have to make a worktree first.
const WAIT_FOR_RECEIPT: Duration = Duration::from_secs(170);
const WAIT_FOR_FIRST_TRY: Duration = Duration::from_secs(20);

/// One request of one person. Trying it again gives the same id.
#[derive(Clone)]
pub struct Attempt {
    pub by: Caller,
    pub id: String,
}

pub struct Plan {
    /// `None` for a task that comes from a machine.
    pub entry: Option<Arc<Entry>>,
    pub machine: Arc<Machine>,
    pub order: Order,
}

impl Plan {
    pub fn on(entry: Arc<Entry>, order: Order) -> Result<Self> {
        Ok(Self { machine: entry.its_machine()?, entry: Some(entry), order })
    }
}

fn unknown(machine: &str) -> Error {
    let message = format!("It is not known whether {machine} did that");
    Error::new(ErrorKind::Unavailable, message, "It will not be sent again. Look at the card before you repeat it.")
}

impl Hub {
    /// `plan` is not looked at for a request that has been carried out, whose card or ask may be gone by now.
    /// The receipt names the card by its id on the hub.
    pub async fn command(self: &Shared, attempt: Attempt, plan: impl Future<Output = Result<Plan>>) -> Result<Receipt> {
        let receipt = match self.earlier(&attempt).await? {
            Some(receipt) => receipt,
            None => detached(self.clone().carry_out(attempt, plan.await?)).await?,
        };
        self.catch_up().await.map(|()| receipt)
    }

    /// `None` if it has not been tried, or is known to have done nothing.
    pub async fn earlier(&self, attempt: &Attempt) -> Result<Option<Receipt>> {
        let deadline = Instant::now() + WAIT_FOR_FIRST_TRY;
        loop {
            let query = sqlx::query_as("SELECT state, receipt FROM commands WHERE id = $1").bind(&attempt.id);
            let row: Option<(String, Option<String>)> = query.fetch_optional(&self.database.pool).await?;
            match row.as_ref().map(|(state, receipt)| (state.as_str(), receipt)) {
                None | Some(("refused" | "expired", _)) => return Ok(None),
                Some((_, Some(receipt))) => return Ok(serde_json::from_str(receipt).ok()),
                Some(("sent", _)) if Instant::now() < deadline => sleep(Duration::from_millis(100)).await,
                Some(_) => return Err(unknown("the machine")),
            }
        }
    }

    async fn carry_out(self: Shared, attempt: Attempt, Plan { entry, machine, order }: Plan) -> Result<Receipt> {
        let (sender, words) = (machine.teammate(&attempt.by), order.in_words());
        let only_there = || forbidden("That cannot be done from the hub", format!("Do it on {}.", machine.name));
        machine.permit(order.grant().ok_or_else(only_there)?, &sender)?;
        let card = entry.as_ref().map(|entry| entry.id().clone());
        let is_start = card.is_some() && matches!(order, Order::Start { .. });
        let card = card.unwrap_or_default();
        let is_worth_telling = !matches!(order, Order::Edit { edit: Edit::MarkRead | Edit::MarkUnread, .. });
        let event = |summary: String| {
            let event = attempt.by.event(AuditKind::Command, summary);
            entry.iter().fold(event, |event, entry| entry.about(event))
        };

        let mut write = self.database.write().await?;
        let claim = sqlx::query(
            "INSERT INTO commands VALUES ($1, $2, $3, $4, $5, 'sent', $6, NULL, NULL) ON CONFLICT (id) DO UPDATE
             SET state = 'sent', machine_id = $3, created_at = $6, finished_at = NULL WHERE commands.state IN ('refused', 'expired')",
        );
        let claim = claim.bind(&attempt.id).bind(&sender.name).bind(&machine.id).bind(card.as_str()).bind(order.name());
        if claim.bind(now().millis()).execute(&mut *write).await?.rows_affected() == 0 {
            drop(write);
            return self.earlier(&attempt).await?.ok_or_else(|| unknown(&machine.name));
        }
        let is_first_start = is_start && write.reserve_task(&card, &machine).await?;
        if is_worth_telling {
            let mut asked = event(format!("Asked {} to {words}", machine.name));
            // It was written here, and the machine may never share it back.
            if is_start && let Order::Start { task, .. } = &order {
                asked.input = serde_json::from_str(&encode(task)).expect("it is JSON");
            }
            write.record(None, &asked).await?;
        }
        write.commit().await?;
        self.metrics.commands.fetch_add(1, Ordering::Relaxed);

        // Whoever starts a task, and however often, the machine makes one card of it.
        let key = if is_start { card.to_string() } else { attempt.id.clone() };
        let (state, mut outcome) = self.deliver(&machine, sender, Wish::Order { key, order: Box::new(order) }).await;

        let mut write = self.database.write().await?;
        if let Ok(receipt) = &mut outcome {
            receipt.card = write.id_of(&machine.id, &receipt.card).await?.unwrap_or_else(|| card.clone());
            if is_start && receipt.card != card {
                write.replace_task(&card, &receipt.card).await?;
            }
        } else if is_worth_telling {
            write.record(None, &event(format!("The command to {words} on {} ended as {state}", machine.name))).await?;
        }
        if is_first_start && matches!(state, "refused" | "expired") {
            write.set_starter(&card, None).await?;
        }
        let finish = sqlx::query("UPDATE commands SET state = $2, finished_at = $3, receipt = $4 WHERE id = $1");
        finish
            .bind(&attempt.id)
            .bind(state)
            .bind(now().millis())
            .bind(outcome.as_ref().ok().map(encode))
            .execute(&mut *write)
            .await?;
        write.commit().await?;
        outcome
    }

    async fn deliver(
        self: &Shared,
        machine: &Machine,
        sender: Teammate,
        wish: Wish,
    ) -> (&'static str, Result<Receipt>) {
        _ = self.catch_up().await;
        let online = tokio::time::timeout(WAIT_FOR_MACHINE, self.mirror.when_online(&machine.id)).await;
        let Some(mut line) = online.ok().and_then(|machine| self.call(&machine, sender, wish).ok()) else {
            let message = format!("{} is offline, so the command has expired", machine.name);
            return (
                "expired",
                Err(Error::new(ErrorKind::Unavailable, message, "Nothing was done. Try again when it is back.")),
            );
        };
        let read = |json: Box<_>| serde_json::from_str::<Receipt>(serde_json::value::RawValue::get(&json)).ok();
        match line.outcome(WAIT_FOR_RECEIPT).await.map(|outcome| outcome.map(read)) {
            Some(Ok(Some(receipt))) if receipt.card.is_sound() => ("done", Ok(receipt)),
            Some(Err(error)) => ("refused", Err(error)),
            _ => ("unknown", Err(unknown(&machine.name))),
        }
    }
}
