//! `andon import`. Whatever is imported goes to the server as a board file.

mod kanban_code;
mod report;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::files::{expanded, read_within};
use super::output::{Format, Outcome};
use super::{Launcher, connect};
use crate::api::wire::transfer::{BoardFile, MAX_FILE_BYTES, too_large};
use crate::board::transfer::LeftOut;
use crate::error::{Error, ErrorKind, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Bring in the cards, projects and Pushover keys of Kanban Code. Its files are only read
    KanbanCode {
        /// Its folder, or a copy of its links.json [default: ~/.kanban-code]
        dir: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Restore a board that `andon export --board` wrote
    Board {
        /// The file, or - for standard input
        file: PathBuf,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Args)]
pub struct Options {
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    let ((board, mut left_out), Options { dry_run, format }) = match command {
        Command::KanbanCode { dir, options } => (kanban_code::read(dir.as_deref())?, options),
        Command::Board { file, options } => (read_board(&file)?, options),
    };
    if board.len() > MAX_FILE_BYTES {
        return Err(too_large("The board, with its images,").into());
    }
    connect::with_client(launcher, Vec::new(), async |client| {
        let mut report = client.import(board, dry_run).await?;
        report.left_out.append(&mut left_out);
        format.print(&report, |out| report::print(out, &report))
    })
    .await
}

fn read_board(path: &Path) -> Result<(Vec<u8>, Vec<LeftOut>)> {
    let (name, bytes) = match path == "-" {
        true => ("Standard input".to_owned(), read_within(io::stdin(), MAX_FILE_BYTES)),
        false => (path.display().to_string(), read_file(&expanded(path), MAX_FILE_BYTES)),
    };
    let bytes = bytes.map_err(|cause| unreadable(&name, &cause))?;
    // Here too, so that a refusal names the file and waits for no scan.
    BoardFile::parse(&bytes, &name)?;
    Ok((bytes, Vec::new()))
}

fn read_file(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit as u64 {
        Err(io::ErrorKind::FileTooLarge.into())
    } else {
        read_within(file, limit)
    }
}

fn unreadable(name: &str, cause: &io::Error) -> Error {
    let kind = match cause.kind() {
        io::ErrorKind::FileTooLarge => return too_large(name),
        io::ErrorKind::NotFound => ErrorKind::NotFound,
        _ => ErrorKind::Unavailable,
    };
    Error::new(kind, format!("Could not read {name}: {cause}"), "Check the path and its permissions.")
}
