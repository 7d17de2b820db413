//! The one API through which every surface reads and changes the board.

pub mod access;
pub mod backend;
mod caller;
mod client;
mod engine;
mod hub;
pub mod network;
pub mod page;
pub mod routes;
mod server;
pub mod wire;

pub use backend::{Backend, LiveFrame, Subscription};
pub use caller::{refusal_of_agent, speak_for_mcp};
pub use client::{Client, LiveBoard};
pub use engine::EngineOptions;
pub use hub::{HubOptions, RunningHub};
pub use routes::openapi;
pub use server::{Server, ServerFile, add_security_headers, lasting_secret, link_address};
