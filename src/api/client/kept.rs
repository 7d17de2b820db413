//! Calls for kept history.
