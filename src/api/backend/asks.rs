//! What a backend does about asks and their answers.

use async_trait::async_trait;

#[async_trait]
pub trait Asks {}
