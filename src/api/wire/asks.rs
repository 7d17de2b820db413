//! What crosses the API for asks and their answers.
