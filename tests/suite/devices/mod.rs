//! Who may call: paired devices, people, and no session.

mod callers;
mod pairing;
pub mod phone;
