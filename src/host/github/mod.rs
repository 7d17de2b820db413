//! GitHub, through the person's own `gh`.

mod call;
pub mod changes;
pub mod checks;
pub mod detail;
mod head;
pub mod issues;
mod remote;
pub mod standing;

pub use call::{Answer, Fault, GhError, PROGRAM, check_login, graphql, rest};
pub use head::Quota;
pub use remote::Address;
