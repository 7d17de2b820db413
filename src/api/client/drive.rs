//! Calls for starting, steering and stopping work.
