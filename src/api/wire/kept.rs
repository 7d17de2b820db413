//! The types for kept history.
