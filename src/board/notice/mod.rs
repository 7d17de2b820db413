//! When a person is told that a card waits for them. `docs/notifications.md` gives the rules in words.

mod notifier;
mod quiet;
#[cfg(test)]
mod tests;
mod wait;

pub use notifier::{Due, Notifier, Owed, Rules};
pub use quiet::QuietHours;
pub use wait::{Cause, Wait};
