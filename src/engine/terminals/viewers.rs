//! Joins each viewer to a tmux client, through queues that are too short to grow.

use std::time::Duration;

use axum::body::Bytes;
use tokio::io::AsyncReadExt;
use tokio::sync::{Semaphore, mpsc};

use crate::api::backend::{Viewer, ViewerInput};
use crate::api::wire::terminals::TerminalSize;
use crate::engine::drive::tmux_error;
use crate::error::{Error, ErrorKind, Result};
use crate::host::terminal::{self, View};
use crate::host::tmux::Target;

/// Each takes a pty and a process.
const MAX_VIEWERS: usize = 32;
const READ_BYTES: usize = 16 << 10;
const QUEUE_LENGTH: usize = 4;
/// Long enough for a page to reload.
const JOB_LINGER: Duration = Duration::from_secs(3);

static SEATS: Semaphore = Semaphore::const_new(MAX_VIEWERS);

pub async fn admit(pane: Target, size: TerminalSize, is_job: bool) -> Result<Viewer> {
    let seat = SEATS.try_acquire().map_err(|_| {
        let message = format!("{MAX_VIEWERS} terminals are being watched");
        Error::new(ErrorKind::Conflict, message, "Close a browser tab that shows one.")
    })?;
    let view = View::open(pane.clone(), size.columns, size.rows).await.map_err(tmux_error)?;
    let view = view.ok_or_else(|| Error::new(ErrorKind::NotFound, "The terminal has closed", "Open another."))?;
    let ((shown, output), (input, typed)) = (mpsc::channel(QUEUE_LENGTH), mpsc::channel(QUEUE_LENGTH));
    tokio::spawn(async move {
        attend(view, shown, typed).await;
        drop(seat);
        // `claude attach` is a large process, and a person can lead it to another job. The job runs on without it.
        if is_job {
            tokio::time::sleep(JOB_LINGER).await;
            _ = terminal::close_unless_watched(&pane).await;
        }
    });
    Ok(Viewer { output, input })
}

async fn attend(view: View, shown: mpsc::Sender<Bytes>, mut typed: mpsc::Receiver<ViewerInput>) {
    let View { mut output, mut keyboard, link } = view;
    // While this waits for the viewer, tmux drops what the client does not read, and later draws the screen afresh.
    let show = async {
        let mut buffer = vec![0; READ_BYTES];
        while let Ok(length @ 1..) = output.read(&mut buffer).await {
            // If the viewer has gone, its last keys are still to be typed.
            _ = shown.send(Bytes::copy_from_slice(&buffer[..length])).await;
        }
    };
    let obey = async {
        while let Some(input) = typed.recv().await {
            match input {
                ViewerInput::Keys(keys) => keyboard.press(&keys).await?,
                ViewerInput::Resize(size) => keyboard.resize(size.columns, size.rows)?,
            }
        }
        keyboard.leave_scrollback().await;
        std::io::Result::Ok(())
    };
    tokio::select! {
        () = show => {}
        _ = obey => {}
        () = link.broken() => {}
    }
    link.close().await;
}
