//! Paired devices.
