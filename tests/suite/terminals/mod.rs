//! A card's terminals, in real tmux: over the socket, from the command line, and in an editor.

mod commands;
mod desk;
mod job;
mod socket;
pub mod viewer;
