//! What the work used and cost, how full its context is, and how long it waited for a person.

mod context;
mod cost;
mod merges;
mod prices;
mod report;
mod spending;
#[cfg(test)]
mod tests;
mod waits;

pub use context::{Context, ContextUse};
pub use cost::Cost;
pub use prices::{LongPrompt, Price, Prices};
pub use report::{Scope, UsageReport, UsageRow, report};
pub use spending::{Amounts, PromptSize, Quarter, Spending, Tally, Tariff};
pub use waits::{EndedWait, WaitSummary};
