//! Making, merging and opening the one tantivy segment of a piece.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, FileHandle, FileSlice, OwnedBytes, RamDirectory, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::fastfield::{AliveBitSet, write_alive_bitset};
use tantivy::indexer::merge_filtered_segments;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};
use tantivy::{BitSet, Index, IndexSettings, InvertedIndexReader, Segment, SegmentReader};
use tantivy::{SingleSegmentIndexWriter, TantivyDocument};

use super::words::Words;

const TEXT: Field = Field::from_field_id(0);
const TOKENIZER: &str = "words";

pub type Files = Vec<(PathBuf, OwnedBytes)>;

pub struct SegmentWriter {
    writer: SingleSegmentIndexWriter,
    folder: RamDirectory,
    words: Arc<AtomicU64>,
}

impl SegmentWriter {
    /// `expected_bytes` only sizes its first table.
    pub fn new(expected_bytes: usize) -> io::Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(TOKENIZER)
            .set_fieldnorms(false)
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let mut schema = Schema::builder();
        schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
        let (tokenizers, splitter, folder) = (TokenizerManager::new(), Splitter::default(), RamDirectory::create());
        let words = splitter.words.clone();
        tokenizers.register(TOKENIZER, splitter);
        let index = Index::builder().schema(schema.build()).settings(settings()).tokenizers(tokenizers);
        let writer = index.single_segment_index_writer(folder.clone(), expected_bytes).map_err(io::Error::other)?;
        Ok(Self { writer, folder, words })
    }

    /// Returns its number of words.
    pub fn add(&mut self, text: &str) -> io::Result<u64> {
        let mut document = TantivyDocument::with_capacity(text.len() + 8);
        document.add_text(TEXT, text);
        self.writer.add_document(document).map_err(io::Error::other)?;
        Ok(self.words.swap(0, Ordering::Relaxed))
    }

    pub fn memory(&self) -> usize {
        self.writer.mem_usage()
    }

    pub fn finish(self) -> io::Result<Files> {
        files_of(&self.writer.finalize().map_err(io::Error::other)?, &self.folder)
    }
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
    let segments = Index::open(ReadOnlyFolder(Arc::new(files))).and_then(|index| index.searchable_segments());
    segments.map_err(io::Error::other)?.pop().ok_or_else(|| io::ErrorKind::InvalidData.into())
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

#[derive(Clone, Default)]
struct Splitter {
    token: Token,
    words: Arc<AtomicU64>,
}

struct Tokens<'a> {
    splitter: &'a mut Splitter,
    words: Words<'a>,
}

impl Tokenizer for Splitter {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        Tokens { splitter: self, words: Words::new(text) }
    }
}

impl TokenStream for Tokens<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        let token = &mut self.splitter.token;
        let Some(word) = self.words.next(&mut token.text) else {
            self.splitter.words.store(self.words.count().into(), Ordering::Relaxed);
            return false;
        };
        word.shape.append_to(&mut token.text);
        token.position = word.position as usize;
        true
    }

    fn token(&self) -> &Token {
        &self.splitter.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.splitter.token
    }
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
