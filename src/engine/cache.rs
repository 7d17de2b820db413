//! Keeps a scanner's memory between runs. It may be deleted at any time, and anything wrong with it means a full scan.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use crate::claude::scan::Memory;
use crate::config::write_through_draft;

pub struct Cache {
    path: PathBuf,
    /// Ties the checksum to this build's readers and to one directory.
    seed: u64,
}

impl Cache {
    pub fn new(cache_dir: &Path, source: &str, dir: &Path) -> Self {
        let identity = format!("{}{}", env!("ANDON_READER_VERSION"), dir.display());
        Self { path: cache_dir.join(format!("{}.bin", Self::stem(source))), seed: xxh3_64(identity.as_bytes()) }
    }

    /// How the names of a source's file and of its draft begin.
    pub fn stem(source: &str) -> String {
        format!("scan-{:016x}", xxh3_64(source.as_bytes()))
    }

    pub fn load(&self) -> Option<Memory> {
        let bytes = std::fs::read(&self.path).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        (xxh3_64_with_seed(body, self.seed).to_le_bytes() == *checksum).then(|| postcard::from_bytes(body).ok())?
    }

    pub fn save(&self, memory: &Memory) {
        let saved = write_through_draft(&self.path, |file| {
            let summed = Summed { file, sum: Xxh3::with_seed(self.seed) };
            let written = postcard::to_io(memory, BufWriter::with_capacity(64 << 10, summed));
            let Summed { file, sum } = written.map_err(io::Error::other)?.into_inner().map_err(|it| it.into_error())?;
            file.write_all(&sum.digest().to_le_bytes())
        });
        if let Err(cause) = saved {
            tracing::info!("The next start will read everything again. {cause}");
        }
    }
}

struct Summed<'a> {
    file: &'a mut File,
    sum: Xxh3,
}

impl Write for Summed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|written| self.sum.update(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
