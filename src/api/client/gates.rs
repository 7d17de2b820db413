//! Calls for gates.
