//! What a backend does about kept history.

pub trait KeptHistory {}
