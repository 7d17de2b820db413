//! `andon pair` and `andon device`.

mod pair;

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::output::{DIM, Format, Outcome, age, clean, fit, local_time};
use super::{Launcher, connect};
use crate::api::wire::devices::Device;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a QR code that pairs a phone or another device
    Pair(Format),
    /// List, rename or revoke paired devices
    #[command(subcommand)]
    Device(DeviceCommand),
}

#[derive(clap::Subcommand)]
pub enum DeviceCommand {
    /// List the paired devices
    List(Format),
    /// Give a device another name
    Rename {
        /// Its id or its name
        device: String,
        /// The new name
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Shut a device out, at once
    Revoke {
        /// Its id or its name
        device: String,
        #[command(flatten)]
        format: Format,
    },
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| match command {
        Command::Pair(format) => {
            let code = client.pairing_code().await?;
            format.print(&code, |out| pair::show(out, &code))
        }
        Command::Device(DeviceCommand::List(format)) => {
            let devices = client.devices().await?;
            format.print(&devices, |out| list(out, &devices))
        }
        Command::Device(DeviceCommand::Rename { device, name, format }) => {
            let device = client.rename_device(&device, name).await?;
            format.print(&device, |out| writeln!(out, "{} is now called {}", clean(&device.id), clean(&device.name)))
        }
        Command::Device(DeviceCommand::Revoke { device, format }) => {
            let device = client.revoke_device(&device).await?;
            format.print(&device, |out| writeln!(out, "Revoked {}", clean(&device.name)))
        }
    })
    .await
}

fn list(out: &mut dyn Write, devices: &[Device]) -> io::Result<()> {
    let Some(width) = devices.iter().map(|device| device.name.width()).max() else {
        return writeln!(out, "No device is paired. `andon pair` adds one.");
    };
    devices.iter().try_for_each(|device| {
        let (seen, paired) = (age(device.last_seen_at), local_time(device.paired_at));
        let (id, name) = (clean(&device.id), fit(&device.name, width));
        writeln!(out, "{DIM}{id}{DIM:#}  {name}  {DIM}paired {paired}, last seen {seen} ago{DIM:#}")
    })
}
