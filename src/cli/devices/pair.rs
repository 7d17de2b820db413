//! A pairing code, drawn for a camera.

use std::io::{self, Write};

use anstyle::{Ansi256Color, Color, Style};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

use crate::api::wire::devices::PairingCode;
use crate::cli::output::{BOLD, DIM};

/// White on black from the part of the palette that no theme changes.
const PAPER: Style =
    Style::new().fg_color(Some(Color::Ansi256(Ansi256Color(231)))).bg_color(Some(Color::Ansi256(Ansi256Color(16))));

pub fn show(out: &mut dyn Write, PairingCode { url, code, .. }: &PairingCode) -> io::Result<()> {
    // The light squares are the ones drawn, so that it is also right without colours on a dark terminal.
    let picture = QrCode::new(url).map_err(|cause| io::Error::other(cause.to_string()))?;
    let picture = picture.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    for line in picture.lines() {
        writeln!(out, "{PAPER}{line}{PAPER:#}")?;
    }
    let page = url.split('#').next().unwrap_or(url);
    writeln!(out, "\nScan this with the device's camera, or open {page} on it and type {BOLD}{code}{BOLD:#}")?;
    writeln!(
        out,
        "{DIM}The code pairs one device, within five minutes. That device can do what you can do here.{DIM:#}"
    )
}
