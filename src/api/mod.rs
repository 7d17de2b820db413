//! The one API through which every surface reads and changes the board.

mod access;
pub mod backend;
mod caller;
mod client;
mod network;
mod page;
mod routes;
mod server;
pub mod wire;

pub use backend::{Backend, LiveFrame, Subscription};
pub use caller::{refusal_of_agent, speak_for_mcp};
pub use client::{Client, LiveBoard};
pub use routes::openapi;
pub use server::{Server, ServerFile, link_address};
