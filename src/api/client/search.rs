//! Calls for search.
