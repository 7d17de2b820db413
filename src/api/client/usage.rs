//! Calls for tokens and costs.
