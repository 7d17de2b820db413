//! The real binary, driven from outside. One test program, since linking is slow.

mod captured;
mod changes;
mod cleanup;
mod commands;
mod conversation;
mod corpus;
mod drive;
mod hooks;
mod lineage;
mod one_card;
mod projects;
mod queue;
mod reading;
mod rig;
mod server;
mod sources;
mod status;
mod store;
mod support;
mod terminals;
mod tidy;
mod whole_story;
mod worktrees;
