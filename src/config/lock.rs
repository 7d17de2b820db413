//! A lock on a file, for whatever must have one writer.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::error::{Error, Result};

/// The system releases it when the process ends, however it ends.
pub struct Lock {
    file: File,
}

impl Lock {
    /// A child that is given this holds the lock too, for as long as it lives.
    pub fn share(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// `None` if another process holds it.
    pub fn take(path: &Path) -> Result<Option<Self>> {
        let opened = File::options().create(true).truncate(false).write(true).mode(0o600).open(path);
        let file = opened.map_err(|cause| Error::file("open", path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::file("lock", path, cause)),
        }
    }
}
