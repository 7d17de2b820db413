//! A temporary folder that goes when andon ends, however andon ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Another process removes it, once its pipe from andon closes. Any earlier, a thread could still write it back.
pub fn folder(prefix: &str) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix(prefix).tempdir()?;
    let mut remover = Command::new("/bin/sh");
    remover.args(["-c", r#"read -r word; command -p rm -rf -- "$0""#]).arg(folder.path());
    // In a group of its own, it does not get the terminal's signals.
    remover.current_dir("/").process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    std::mem::forget(remover.spawn()?);
    Ok(folder.keep())
}
