//! GitHub, through the person's own `gh`.

mod call;
pub mod issues;

pub use call::{Answer, Fault, GhError, Quota, graphql, rest};
