//! `andon export --board`.

use std::path::Path;

use super::file;
use crate::api::wire::transfer::MAX_FILE_BYTES;
use crate::cli::output::{self, Outcome};
use crate::cli::{Launcher, connect};

pub async fn run(output: Option<&Path>, launcher: &dyn Launcher) -> Outcome {
    file::write(output, async |out| {
        connect::with_client(launcher, Vec::new(), async |client| {
            let board = client.export_board().await?;
            if board.len() > MAX_FILE_BYTES {
                let message = format!("The file is larger than the {} MiB that one import takes", MAX_FILE_BYTES >> 20);
                output::warn(&message, "To restore it, divide its cards and images among several files.");
            }
            Ok(out.write_all(&board)?)
        })
        .await
    })
    .await
}
