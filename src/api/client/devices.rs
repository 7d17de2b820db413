//! Calls for paired devices.

use axum::http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::Client;
use crate::api::wire::devices::{Device, DeviceChange, PairingCode};
use crate::error::{Error, ErrorKind, Result};

impl Client {
    pub async fn pairing_code(&self) -> Result<PairingCode> {
        self.post("/api/pairing/codes".to_owned(), &()).await
    }

    pub async fn devices(&self) -> Result<Vec<Device>> {
        self.get("/api/devices", ()).await
    }

    pub async fn rename_device(&self, device: &str, name: String) -> Result<Device> {
        self.post(device_path(device)?, &DeviceChange { name }).await
    }

    pub async fn revoke_device(&self, device: &str) -> Result<Device> {
        self.call(Method::DELETE, device_path(device)?, Vec::new()).await
    }
}

fn device_path(device: &str) -> Result<String> {
    // Such names would be taken as part of the path.
    if device.trim_matches('.').is_empty() || device.len() > 4096 {
        let hint = "`andon device list` shows each device's id.";
        return Err(Error::new(ErrorKind::NotFound, "That is not the name of a device", hint));
    }
    Ok(format!("/api/devices/{}", utf8_percent_encode(device, NON_ALPHANUMERIC)))
}
