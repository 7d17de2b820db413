//! File systems whose files can change without this kernel hearing of it.

use std::path::Path;

/// By the type that `statfs` gives. WSL2 reaches Windows' drives through 9p or virtiofs.
#[cfg(target_os = "linux")]
const SILENT: [(u32, &str); 2] =
    [(0x0102_1997, "a 9p mount, such as WSL's /mnt/c"), (0x6573_5546, "a FUSE or virtiofs mount")];

#[cfg(target_os = "linux")]
pub fn silent_kind(path: &Path) -> Option<&'static str> {
    let found = u32::try_from(rustix::fs::statfs(path).ok()?.f_type).ok()?;
    SILENT.into_iter().find_map(|(number, kind)| (number == found).then_some(kind))
}

#[cfg(not(target_os = "linux"))]
pub fn silent_kind(_: &Path) -> Option<&'static str> {
    None
}
