//! The team's hub, with real machines, on SQLite and on PostgreSQL.

mod board;
mod commands;
mod link;
mod people;
pub mod postgres;
mod privacy;
mod replicas;
mod roles;
pub mod stage;
