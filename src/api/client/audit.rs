//! Calls for the audit trail.
