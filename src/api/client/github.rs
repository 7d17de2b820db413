//! Calls for the connection to GitHub.
