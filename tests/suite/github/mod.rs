//! The real `gh`, against the mock in `tests/github`.

mod actions;
mod finding;
mod issues;
mod mock;
mod status;
