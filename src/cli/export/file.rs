//! Where an export goes. A file is private, appears whole or not at all, and never takes the place of another.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use tokio::signal::unix::{SignalKind, signal};

use crate::cli::files::expanded;
use crate::cli::output::{Failure, Outcome};
use crate::error::{Error, ErrorKind};

/// Without a path, or with `-`, it is standard output.
pub async fn write(path: Option<&Path>, fill: impl AsyncFnOnce(&mut dyn Write) -> Outcome) -> Outcome {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout());
        fill(&mut out).await?;
        return Ok(out.flush()?);
    };
    let path = expanded(path);
    write_new(&path, fill).await.map_err(|failure| match failure {
        Failure::Io(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
            let message = format!("{} exists already", path.display());
            Error::new(ErrorKind::Conflict, message, "Choose another name, or remove it first.").into()
        }
        Failure::Io(cause) if cause.kind() == io::ErrorKind::NotFound => {
            let message = format!("The folder of {} does not exist", path.display());
            Error::new(ErrorKind::NotFound, message, "Make it first, or choose another.").into()
        }
        Failure::Io(cause) => {
            let message = format!("Could not write {}: {}", path.display(), cause.kind());
            Error::new(ErrorKind::Unavailable, message, "Check its folder, and the free space.").into()
        }
        refused => refused,
    })
}

async fn write_new(path: &Path, fill: impl AsyncFnOnce(&mut dyn Write) -> Outcome) -> Outcome {
    if path.symlink_metadata().is_ok() {
        return Err(io::Error::from(io::ErrorKind::AlreadyExists).into());
    }
    let [mut interrupt, mut end, mut hangup] =
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?];
    let stopped = async {
        tokio::select! { _ = interrupt.recv() => {}, _ = end.recv() => {}, _ = hangup.recv() => {} }
    };
    let draft = tempfile::Builder::new().prefix(".andon-").tempfile_in(path.parent().unwrap_or(path))?;
    let mut out = BufWriter::with_capacity(64 << 10, draft.as_file());
    tokio::select! {
        outcome = fill(&mut out) => outcome?,
        () = stopped => {
            return Err(Error::new(ErrorKind::Unavailable, "The export was stopped", "No file was written.").into());
        }
    }
    out.into_inner().map_err(io::Error::from)?.sync_all()?;
    draft.persist_noclobber(path).map_err(io::Error::from)?;
    Ok(())
}
