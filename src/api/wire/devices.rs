//! Paired devices.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::Time;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub paired_at: Time,
    /// Of its last request, to within a minute.
    pub last_seen_at: Time,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Pairing {
    /// Where devices reach the server. Without one, none can be paired.
    #[schema(required)]
    pub public_url: Option<String>,
    /// The id of the device that asks, if a device does.
    #[schema(required)]
    pub this_device: Option<String>,
}

/// Good for one device.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PairingCode {
    /// The page that pairs, with the code filled in.
    pub url: String,
    /// For typing in, at the public address.
    pub code: String,
    pub expires_at: Time,
    /// `url` as a QR code.
    pub qr_svg: String,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct NewDevice {
    pub code: String,
    /// Up to 64 characters.
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DeviceChange {
    pub name: String,
}
