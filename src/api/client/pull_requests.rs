//! Calls for reading, opening and merging pull requests.
