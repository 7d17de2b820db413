//! A machine's side of paired devices.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Devices;

#[async_trait]
impl Devices for Handle {}
