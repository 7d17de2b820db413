//! What crosses the API for paired devices.
