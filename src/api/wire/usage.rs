//! The types for tokens and costs.
