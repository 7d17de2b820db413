//! What crosses the API for gates.
