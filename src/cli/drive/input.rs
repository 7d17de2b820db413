//! A prompt and its images, as they are given on a command line.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::api::Client;
use crate::api::wire::drive::MAX_IMAGE_BYTES;
use crate::board::prompt::MAX_PROMPT_BYTES;
use crate::cli::files::{expanded, read_within};
use crate::error::{Error, ErrorKind, Result};

/// The words, or else what is piped in.
pub fn prompt(words: &[String]) -> Result<String> {
    if words.is_empty() && !io::stdin().is_terminal() { read_standard_input() } else { written(words) }
}

/// The words. A lone `-` stands for standard input.
pub fn written(words: &[String]) -> Result<String> {
    if words == ["-"] { read_standard_input() } else { Ok(words.join(" ")) }
}

fn read_standard_input() -> Result<String> {
    let refuse = |why: &dyn std::fmt::Display, hint| {
        Error::new(ErrorKind::Invalid, format!("The prompt on standard input {why}"), hint)
    };
    let bytes = match read_within(io::stdin(), MAX_PROMPT_BYTES) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
            let hint = "Put the long part in a file, and name that file in the prompt.";
            return Err(refuse(&format!("has more than {MAX_PROMPT_BYTES} bytes"), hint));
        }
        Err(cause) => return Err(refuse(&format!("could not be read: {cause}"), "Give it after `--` instead.")),
    };
    // UTF-16 without its mark is valid UTF-8, but for the zeros.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| refuse(&"is not UTF-8 text", "Save it as UTF-8. An image goes with --image."))
}

/// Stores each file, and gives their ids.
pub async fn images(client: &Client, files: &[PathBuf]) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for file in files {
        let named = |error: Error| Error { message: format!("{}: {error}", file.display()), ..error };
        ids.push(client.add_image(read_image(file).map_err(named)?).await.map_err(named)?.id);
    }
    Ok(ids)
}

fn read_image(file: &Path) -> Result<Vec<u8>> {
    let read = File::open(expanded(file)).and_then(|file| read_within(file, MAX_IMAGE_BYTES));
    read.map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => {
            let message = format!("An image may have {} MiB", MAX_IMAGE_BYTES >> 20);
            Error::new(ErrorKind::TooLarge, message, "Make it smaller.")
        }
        _ => Error::new(ErrorKind::Invalid, cause, "Give the path of an image file."),
    })
}

/// A server would take a relative path from its own folder.
pub fn folder(written: &str) -> Result<String> {
    if written.starts_with('~') {
        return Ok(written.to_owned());
    }
    let hint = "Give a folder with --project.";
    let whole = std::path::absolute(written).map_err(|cause| Error::new(ErrorKind::Invalid, cause, hint))?;
    Ok(whole.display().to_string())
}
