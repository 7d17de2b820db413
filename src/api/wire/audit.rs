//! What crosses the API for the audit trail.
