//! Copies of the long tool output that Claude Code saved beside a transcript. Each is one plain zstd file, which has
//! the date of its original.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folder::{DRAFT, escape, unescape};
use super::writer::{LEVEL, Progress, SLICE_BYTES, create_private};
use super::{Folder, is_copy};
use crate::claude::transcript::{SessionPaths, saved_output};

const ENDING: &str = ".output.zst";

pub fn output_name(session: &str, name: &str) -> String {
    format!("{}.{}{ENDING}", escape(session), escape(name))
}

struct Output {
    original: PathBuf,
    written_at: SystemTime,
    copy: PathBuf,
}

impl Output {
    /// Its size, if it holds what the original does.
    fn current_copy(&self) -> Option<u64> {
        self.copy.metadata().ok().filter(|copy| copy.modified().ok() == Some(self.written_at)).map(|copy| copy.len())
    }
}

impl Folder {
    fn outputs(&self, paths: &SessionPaths) -> impl Iterator<Item = Output> {
        let main = paths.main.iter().filter(|main| !is_copy(main));
        let entries = main.flat_map(|main| fs::read_dir(main.with_extension("").join(saved_output::FOLDER)));
        entries.flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok().filter(|name| saved_output::is_text(name))?;
            let written_at = entry.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
            Some(Output { original: entry.path(), written_at, copy: self.dir.join(output_name(&paths.session, &name)) })
        })
    }

    pub(super) fn update_outputs(&self, paths: &SessionPaths, room: &mut i64) -> io::Result<Progress> {
        let mut bytes_read = 0;
        for output in self.outputs(paths).filter(|output| output.current_copy().is_none()) {
            if bytes_read >= SLICE_BYTES {
                return Ok(Progress::Partly);
            }
            let Ok(mut original) = File::open(&output.original).map(|file| file.take(saved_output::MAX_BYTES)) else {
                continue;
            };
            let packed = zstd::encode_all(&mut original, LEVEL)?;
            bytes_read += saved_output::MAX_BYTES - original.limit();
            let growth = packed.len() as i64 - output.copy.metadata().map_or(0, |old| old.len() as i64);
            if growth > *room {
                return Ok(Progress::NoRoom);
            }
            let mut draft = create_private(&self.dir.join(DRAFT))?;
            draft.write_all(&packed)?;
            draft.set_modified(output.written_at)?;
            draft.sync_all()?;
            fs::rename(self.dir.join(DRAFT), &output.copy)?;
            *room -= growth;
        }
        Ok(Progress::Done)
    }

    pub(super) fn remove_spare_outputs(&self, paths: &SessionPaths, room: &mut i64) -> io::Result<()> {
        for output in self.outputs(paths) {
            if let Some(size) = output.current_copy() {
                fs::remove_file(&output.copy)?;
                *room += size as i64;
            }
        }
        Ok(())
    }

    /// Each copy, and where its original belongs in this project's folder.
    pub(super) fn kept_outputs(&self, session: &str, project: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let (start, folder) = (format!("{}.", escape(session)), project.join(session).join(saved_output::FOLDER));
        let place = |(name, copy): (String, fs::DirEntry)| {
            let name = unescape(name.strip_prefix(&start)?.strip_suffix(ENDING)?);
            Some((copy.path(), folder.join(Path::new(&name).file_name()?)))
        };
        Ok(self.entries()?.into_iter().filter_map(place).collect())
    }
}
