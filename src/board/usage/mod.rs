//! What the work used and cost, how full its context is, and how long it waited for a person.

mod context;
mod cost;
mod merges;
mod prices;
mod report;
mod spending;
mod spent;
#[cfg(test)]
mod tests;
mod waits;

pub use context::{Context, ContextUse};
pub use cost::Cost;
pub use prices::{LongPrompt, Price, Prices};
pub use report::{Item, Ledger, Scope, UsageReport, UsageRow, report};
pub use spending::{Amounts, PromptSize, Quarter, Spending, Tally, Tariff};
pub use spent::Spent;
pub use waits::{EndedWait, WaitSummary};
