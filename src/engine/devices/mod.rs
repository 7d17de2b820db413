//! A machine's side of paired devices, and of other callers.

mod callers;
mod registry;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;

pub use self::callers::is_inside_session;
use self::registry::{Entry, checked_name, position};
use super::{Handle, aside, now};
use crate::api::backend::{Caller, Devices};
use crate::api::wire::devices::Device;
use crate::board::Request;
use crate::board::audit::{AuditEvent, AuditKind};
use crate::error::{Error, ErrorKind, Result};

const MAX_DEVICES: usize = 100;
/// A visit is written down at most this often.
const VISIT_GAP: Duration = Duration::from_secs(60);

impl Handle {
    async fn read_devices(&self) -> Result<Vec<Entry>> {
        let path = self.places.devices_file();
        aside(move || registry::read(&path)).await
    }

    async fn change_devices<T: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut Vec<Entry>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.places.devices_file();
        aside(move || registry::change(&path, edit)).await
    }

    async fn remove_device(&self, device: String) -> Result<Device> {
        self.change_devices(move |entries| Ok(entries.remove(position(entries, &device)?).device)).await
    }

    async fn audit_device(&self, summary: String, device: &Device, request: &Request) -> Result<()> {
        let input = json!({"device": device.id, "name": device.name});
        // The caller chooses a request's id, and must not be able to hide a change by repeating one.
        let id = uuid::Uuid::new_v4().to_string();
        self.audit(AuditEvent { id, ..AuditEvent::of(request, AuditKind::Device, now(), summary, input) }).await
    }
}

#[async_trait]
impl Devices for Handle {
    async fn is_inside_session(&self, caller: Caller) -> Result<bool> {
        let places = self.places.clone();
        aside(move || Ok(is_inside_session(caller, &places.claude_dir))).await
    }

    async fn devices(&self) -> Result<Vec<Device>> {
        Ok(self.read_devices().await?.into_iter().map(|entry| entry.device).collect())
    }

    async fn visit_of_device(&self, token_sha256: String) -> Result<Option<Device>> {
        let found = self.read_devices().await?.into_iter().find(|entry| entry.token_sha256 == token_sha256);
        let Some(Entry { device, .. }) = found else { return Ok(None) };
        if now().since(device.last_seen_at) >= VISIT_GAP {
            let id = device.id.clone();
            let note = move |entries: &mut Vec<Entry>| {
                position(entries, &id).map(|at| entries[at].device.last_seen_at = now())
            };
            // A full disk is no reason to lock anyone out.
            _ = self.change_devices(note).await;
        }
        Ok(Some(device))
    }

    async fn add_device(&self, name: String, token_sha256: String, request: Request) -> Result<Device> {
        let (id, at) = (format!("device_{:08x}", uuid::Uuid::new_v4().as_fields().0), now());
        let device = Device { id, name: checked_name(&name)?, paired_at: at, last_seen_at: at };
        let entry = Entry { device: device.clone(), token_sha256 };
        let add = |entries: &mut Vec<Entry>| {
            if entries.len() >= MAX_DEVICES {
                let message = format!("{MAX_DEVICES} devices are paired already");
                return Err(Error::new(ErrorKind::Conflict, message, "Revoke one with `andon device revoke`."));
            }
            entries.push(entry);
            Ok(())
        };
        self.change_devices(add).await?;
        if let Err(error) = self.audit_device(format!("Paired {}", device.name), &device, &request).await {
            self.remove_device(device.id).await?;
            return Err(error);
        }
        Ok(device)
    }

    async fn rename_device(&self, device: String, name: String, request: Request) -> Result<Device> {
        let name = checked_name(&name)?;
        let rename = move |entries: &mut Vec<Entry>| {
            let at = position(entries, &device)?;
            Ok((std::mem::replace(&mut entries[at].device.name, name), entries[at].device.clone()))
        };
        let (old_name, device) = self.change_devices(rename).await?;
        self.audit_device(format!("Renamed {old_name} to {}", device.name), &device, &request).await?;
        Ok(device)
    }

    async fn revoke_device(&self, device: String, request: Request) -> Result<Device> {
        let device = self.remove_device(device).await?;
        // A lost phone must be shut out even when the store is in trouble.
        if let Err(error) = self.audit_device(format!("Revoked {}", device.name), &device, &request).await {
            tracing::warn!("{} is revoked, but the audit trail does not show it: {error}", device.name);
        }
        Ok(device)
    }
}
