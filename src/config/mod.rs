//! Where andon's files are, and what `config.toml` says.

pub mod audit_box;
pub mod edit;
mod file;
pub mod fill;
mod forgotten;
pub mod gates;
pub mod history;
mod launch_file;
mod links;
mod lock;
mod login;
mod mcp;
mod membership;
pub mod notifications;
mod places;
mod prices;
mod private_file;
mod project;
mod reach;
mod remotes;
pub mod user_file;

pub use file::{Config, LOCAL, Source, duration};
pub use forgotten::ForgottenSessions;
pub use launch_file::{LaunchFile, lasting_program, own_program};
pub use lock::Lock;
pub use login::login_name;
pub use mcp::Mcp;
pub use membership::Membership;
pub use places::Places;
pub use private_file::{create_private_dir, write_durably, write_private, write_through_draft};
pub use project::{Project, project_path};
pub use reach::{Listen, PublicUrl, Reach};
pub use remotes::{Remote, SyncProgram, WhenOffline};
