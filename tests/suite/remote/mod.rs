//! Work that runs elsewhere: commands over a real sshd and Unison, and whole cards through a hub.

mod files;
mod machines;
mod settings;
mod stage;
mod story;
