//! Kept history.
