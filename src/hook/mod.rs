//! `andon hook`, which Claude Code runs for each event.
