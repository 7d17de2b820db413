//! Making, merging and opening the one tantivy segment of a piece.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, FileHandle, FileSlice, OwnedBytes, RamDirectory, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::fastfield::{AliveBitSet, write_alive_bitset};
use tantivy::index::SegmentComponent;
use tantivy::indexer::merge_filtered_segments;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{BitSet, Index, IndexSettings, InvertedIndexReader, Segment, SegmentReader, TantivyDocument};

use super::inverter::Inverter;

const TEXT: Field = Field::from_field_id(0);
const SMALL_BUDGET_BYTES: usize = 64 << 10;

pub type Files = Vec<(PathBuf, OwnedBytes)>;

pub fn write(inverter: Inverter) -> io::Result<Files> {
    let folder = RamDirectory::create();
    let index = write_to(&folder, inverter).map_err(io::Error::other)?;
    files_of(&index, &folder)
}

/// tantivy makes a segment of empty documents, whose postings are then written anew.
fn write_to(folder: &RamDirectory, inverter: Inverter) -> tantivy::Result<Index> {
    let indexing =
        TextFieldIndexing::default().set_fieldnorms(false).set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    let builder = Index::builder().schema(schema.build()).settings(settings());
    let mut writer = builder.single_segment_index_writer(folder.clone(), SMALL_BUDGET_BYTES)?;
    (0..inverter.docs()).try_for_each(|_| writer.add_document(TantivyDocument::with_capacity(0)))?;
    let index = writer.finalize()?;
    let segment = only_segment(&index)?;
    for part in [SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::Positions] {
        folder.delete(&segment.relative_path(part)).map_err(io::Error::other)?;
    }
    let mut postings = InvertedIndexSerializer::open(&segment)?;
    let mut field = postings.new_field(TEXT, 0, None)?;
    inverter.write(&mut field)?;
    field.close()?;
    postings.close()?;
    Ok(index)
}

fn only_segment(index: &Index) -> io::Result<Segment> {
    index.searchable_segments().map_err(io::Error::other)?.pop().ok_or_else(|| io::ErrorKind::InvalidData.into())
}

fn settings() -> IndexSettings {
    IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() }
}

fn files_of(index: &Index, folder: &RamDirectory) -> io::Result<Files> {
    let names = index.directory().list_managed_files().into_iter();
    let read = |name: PathBuf| Ok((name.clone(), folder.open_read(&name).map_err(io::Error::other)?.read_bytes()?));
    names.map(read).collect()
}

pub fn open(files: HashMap<PathBuf, FileSlice>) -> io::Result<Segment> {
    only_segment(&Index::open(ReadOnlyFolder(Arc::new(files))).map_err(io::Error::other)?)
}

pub fn postings_of(segment: &Segment) -> io::Result<Arc<InvertedIndexReader>> {
    SegmentReader::open(segment).and_then(|reader| reader.inverted_index(TEXT)).map_err(io::Error::other)
}

/// Each comes with the documents to keep. They stay in their order.
pub fn merge(inputs: Vec<(Segment, BitSet)>) -> io::Result<Files> {
    let (segments, kept): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
    let filter = |kept: BitSet| {
        let mut bytes = Vec::new();
        write_alive_bitset(&kept, &mut bytes).map(|()| Some(AliveBitSet::open(OwnedBytes::new(bytes))))
    };
    let (filters, folder) = (kept.into_iter().map(filter).collect::<io::Result<_>>()?, RamDirectory::create());
    let merged = merge_filtered_segments(&segments, settings(), filters, folder.clone()).map_err(io::Error::other)?;
    files_of(&merged, &folder)
}

#[derive(Debug, Clone)]
struct ReadOnlyFolder(Arc<HashMap<PathBuf, FileSlice>>);

impl Directory for ReadOnlyFolder {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        let file = self.0.get(path).ok_or_else(|| OpenReadError::FileDoesNotExist(path.to_owned()))?;
        Ok(Arc::new(file.clone()))
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let bytes = self.open_read(path)?.read_bytes();
        bytes.map(|bytes| bytes.to_vec()).map_err(|cause| OpenReadError::wrap_io_error(cause, path.to_owned()))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: Arc::new(read_only()), filepath: path.to_owned() })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.to_owned()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}
