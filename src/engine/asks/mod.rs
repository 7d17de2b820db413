//! A machine's side of asks and their answers.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Asks;

#[async_trait]
impl Asks for Handle {}
