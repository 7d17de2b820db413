//! Tokens and costs.
