//! Titles that follow the work.
