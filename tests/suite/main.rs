//! The real binary, driven from outside. One test program, since linking is slow.

mod captured;
mod commands;
mod conversation;
mod corpus;
mod one_card;
mod reading;
mod rig;
mod server;
mod sources;
mod status;
mod store;
mod support;
mod tidy;
mod worktrees;
