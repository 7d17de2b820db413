//! The command lines that start and stop Claude Code.
