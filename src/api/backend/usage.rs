//! What a backend does about tokens and costs.

pub trait Usage {}
