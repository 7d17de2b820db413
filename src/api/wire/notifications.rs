//! What crosses the API for notifications.
