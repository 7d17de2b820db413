//! Where andon's files are, and what `config.toml` says.

mod file;
mod places;

pub use file::{Config, LOCAL, Project, Source};
pub use places::{Lock, Places, write_private};
