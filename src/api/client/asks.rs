//! Calls for asks and their answers.
