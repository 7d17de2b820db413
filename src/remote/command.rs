//! Runs one command on the server. Its output streams through, and records between the bytes say how it went.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::folder::Likeness;
use super::{Pair, quoted};

const HEARTBEAT: Duration = Duration::from_secs(5);
/// For a login that hangs.
const READY_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq)]
pub enum Ending {
    /// It surely did not run.
    NotStarted,
    /// `folder` is where it ended, from the root, if it succeeded within that.
    Exited { status: u8, folder: Option<PathBuf> },
    /// It may have run, in part or whole.
    CutOff,
}

pub async fn run(pair: &Pair, likeness: &Likeness, below: &Path, command: &str) -> Ending {
    let mark = format!("\u{1e}{}", uuid::Uuid::new_v4().simple());
    let script = format!(
        "__andon_mark={} __andon_below={} __andon_local={} __andon_command={}\n{} || exit\n{}\0",
        quoted(&mark),
        quoted(below),
        quoted(&pair.local),
        quoted(command),
        likeness.test(pair),
        include_str!("command.sh")
    );
    // A login shell, for the PATH that the person has there.
    let mut ssh = pair.ssh().bash("-lc");
    ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let Ok(mut child) = ssh.spawn() else { return Ending::NotStarted };
    let (Some(mut input), Some(mut output)) = (child.stdin.take(), child.stdout.take()) else {
        return Ending::NotStarted;
    };
    _ = input.write_all(script.as_bytes()).await;
    let (mut stream, mut chunk) = (Stream::new(&mark), vec![0; 64 << 10]);
    let (mut has_started, mut folder, begun) = (false, None, tokio::time::Instant::now());
    let mut beats = tokio::time::interval_at(begun + HEARTBEAT, HEARTBEAT);
    loop {
        let length = tokio::select! {
            read = output.read(&mut chunk) => read.unwrap_or(0),
            _ = beats.tick(), if has_started => {
                _ = input.write_all(b"\n").await;
                continue;
            }
            () = tokio::time::sleep_until(begun + READY_LIMIT), if !has_started => 0,
        };
        if length == 0 {
            return if has_started { Ending::CutOff } else { Ending::NotStarted };
        }
        stream.pending.extend_from_slice(&chunk[..length]);
        while let Some(piece) = stream.next() {
            match piece {
                Piece::Output(bytes) if has_started => {
                    let mut out = std::io::stdout().lock();
                    _ = out.write_all(&bytes).and_then(|()| out.flush());
                }
                // What a profile prints.
                Piece::Output(_) => {}
                Piece::Record(record) => match record.split_once(' ') {
                    Some(("in", path)) => folder = Some(PathBuf::from(path)),
                    Some(("exit", status)) => return Ending::Exited { status: status.parse().unwrap_or(1), folder },
                    _ => (has_started, _) = (true, input.write_all(b"\n").await),
                },
            }
        }
    }
}

#[derive(Debug, PartialEq)]
enum Piece {
    Output(Vec<u8>),
    Record(String),
}

/// A record is the mark, some text and a zero byte.
struct Stream<'a> {
    mark: &'a [u8],
    pending: Vec<u8>,
}

impl<'a> Stream<'a> {
    const MAX_RECORD_BYTES: usize = 8 << 10;

    fn new(mark: &'a str) -> Self {
        Self { mark: mark.as_bytes(), pending: Vec::new() }
    }

    fn next(&mut self) -> Option<Piece> {
        let may_be_mark = |at: &usize| self.pending[*at..].iter().zip(self.mark).all(|(one, other)| one == other);
        let mut at = memchr::memchr_iter(self.mark[0], &self.pending).find(may_be_mark).unwrap_or(self.pending.len());
        if at == 0 {
            let text = self.pending.get(self.mark.len()..)?;
            let end = memchr::memchr(0, text);
            let record = end.map(|end| String::from_utf8_lossy(&text[..end]).into_owned());
            // A command can print the mark, as `set` does.
            match record.filter(|record| record == "ready" || record.starts_with("in ") || record.starts_with("exit "))
            {
                Some(record) => {
                    self.pending.drain(..=self.mark.len() + end?);
                    return Some(Piece::Record(record));
                }
                None if end.is_none() && text.len() < Self::MAX_RECORD_BYTES => return None,
                None => at = self.mark.len(),
            }
        }
        Some(Piece::Output(self.pending.drain(..at).collect()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::board::seeded(300))]

        #[test]
        fn output_and_records_come_apart_however_the_bytes_arrive(output in "(\u{1e}|\u{1e}ma|\u{1e}mark|x|\0|\n){0,20}", size in 1..9_usize) {
            let (mut stream, mut printed, mut records) = (Stream::new("\u{1e}mark"), Vec::new(), Vec::new());
            for chunk in format!("\u{1e}markready\0{output}\u{1e}markin a b/\0\u{1e}markexit 3\0").as_bytes().chunks(size) {
                stream.pending.extend_from_slice(chunk);
                while let Some(piece) = stream.next() {
                    match piece {
                        Piece::Output(bytes) => printed.extend(bytes),
                        Piece::Record(record) => records.push(record),
                    }
                }
            }
            prop_assert_eq!(printed, output.as_bytes());
            prop_assert_eq!(records, ["ready", "in a b/", "exit 3"]);
        }
    }
}
