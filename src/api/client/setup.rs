//! Calls for projects, settings and hooks.
