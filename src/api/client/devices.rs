//! Calls for paired devices.
