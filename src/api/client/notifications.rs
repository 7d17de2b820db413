//! Calls for notifications.
