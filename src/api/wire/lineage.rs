//! What crosses the API for forks and checkpoints.
