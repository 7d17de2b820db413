//! Shows a tmux pane to a viewer, and starts the person's editor.

pub mod editor;
mod view;

pub use self::view::{View, close_unless_watched, target_at_home};
