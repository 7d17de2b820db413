//! Calls for forks and checkpoints.
