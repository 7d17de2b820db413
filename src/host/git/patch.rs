//! Reads what `git diff` prints.

use std::collections::HashMap;

use crate::board::diff::{FileStatus, Hunk};

/// One file in the output of `--raw --numstat -z`.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub status: FileStatus,
    /// Old and new, which are the same unless it was renamed.
    pub paths: [Vec<u8>; 2],
    pub modes: [Option<String>; 2],
    /// Its line of `--raw`, which holds the ids of both sides.
    pub raw: String,
    /// Added and removed. `None` if git takes it for binary.
    pub counts: Option<(u64, u64)>,
}

pub fn entries(output: &[u8]) -> Vec<Entry> {
    let mut fields = output.split(|byte| *byte == 0).peekable();
    let mut entries = Vec::new();
    while let Some(raw) = fields.next_if(|field| field.starts_with(b":")) {
        let raw = String::from_utf8_lossy(&raw[1..]).into_owned();
        let words: Vec<&str> = raw.split(' ').collect();
        let status = match words.last().and_then(|word| word.chars().next()) {
            Some('A') => FileStatus::Added,
            Some('D') => FileStatus::Deleted,
            Some('R') => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        let old = fields.next().unwrap_or_default();
        let new = if status == FileStatus::Renamed { fields.next().unwrap_or_default() } else { old };
        let modes = [0, 1].map(|at| words.get(at).filter(|mode| **mode != "000000").map(|mode| (*mode).to_owned()));
        entries.push(Entry { status, paths: [old.to_vec(), new.to_vec()], modes, raw, counts: Some((0, 0)) });
    }
    let mut counts = HashMap::new();
    while let Some(field) = fields.next() {
        let [added, removed, path] = field.splitn(3, |byte| *byte == b'\t').collect::<Vec<_>>()[..] else { continue };
        let path = if path.is_empty() { fields.nth(1).unwrap_or_default() } else { path };
        let number = |digits| str::from_utf8(digits).ok()?.parse::<u64>().ok();
        counts.insert(path, number(added).zip(number(removed)));
    }
    for entry in &mut entries {
        entry.counts = counts.get(entry.paths[1].as_slice()).copied().unwrap_or(entry.counts);
    }
    entries
}

impl Entry {
    /// The line that opens its patch. Two names with spaces cannot be told apart in one, so it is built and not parsed.
    pub fn header(&self) -> String {
        format!("diff --git {} {}", quoted("a/", &self.paths[0]), quoted("b/", &self.paths[1]))
    }
}

fn quoted(prefix: &str, path: &[u8]) -> String {
    let escape = |byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(*byte)),
        7..=13 => format!("\\{}", char::from(b"abtnvfr"[usize::from(byte - 7)])),
        b' '..=b'~' => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let escaped: String = path.iter().map(escape).collect();
    if escaped.len() == path.len() { format!("{prefix}{escaped}") } else { format!("\"{prefix}{escaped}\"") }
}

/// By header, the hunks of each file. A file that turns into a link has two parts, which are joined.
pub fn hunks(patch: &str) -> HashMap<&str, Vec<Hunk>> {
    let mut files: HashMap<&str, Vec<Hunk>> = HashMap::new();
    let (mut header, mut is_in_hunk) = ("", false);
    // Not `lines`, which would drop carriage returns.
    for line in patch.split('\n') {
        if line.starts_with("diff --git ") {
            (header, is_in_hunk) = (line, false);
        } else if let Some(hunk) = opening(line) {
            files.entry(header).or_default().push(hunk);
            is_in_hunk = true;
        } else if is_in_hunk
            && line.starts_with([' ', '+', '-', '\\'])
            && let Some(hunk) = files.get_mut(header).and_then(|hunks| hunks.last_mut())
        {
            hunk.lines.push(line.to_owned());
        }
    }
    files
}

fn opening(line: &str) -> Option<Hunk> {
    let (ranges, heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        start.parse().ok().zip(length.parse().ok())
    };
    let (old, new) = ranges.split_once(" +")?;
    let ((old_start, old_lines), (new_start, new_lines)) = (range(old)?, range(new)?);
    Some(Hunk { old_start, old_lines, new_start, new_lines, heading: heading.trim().to_owned(), lines: Vec::new() })
}
