//! One line of a transcript, parsed in a single pass that borrows what it keeps and skips the rest.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::claude::fields::{LossyText, Object, Raw};
use crate::claude::problems::{ProblemKind, Problems};

/// `Bulk` is how tool output is taken: `IgnoredAny` to skip it, which is most of a file, or `&RawValue` to keep it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "Bulk: Deserialize<'de>, 'de: 'a"))]
pub struct Row<'a, Bulk> {
    #[serde(rename = "type")]
    pub kind: Raw<'a>,
    pub subtype: Raw<'a>,
    pub uuid: Raw<'a>,
    pub parent_uuid: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub session_id: Raw<'a>,
    pub request_session_id: Raw<'a>,
    pub requested_model: Raw<'a>,
    pub forked_from: Raw<'a>,
    pub cwd: Raw<'a>,
    pub git_branch: Raw<'a>,
    pub entrypoint: Raw<'a>,
    pub session_kind: Raw<'a>,
    pub is_sidechain: Raw<'a>,
    pub is_meta: Raw<'a>,
    pub is_compact_summary: Raw<'a>,
    pub queue_transcript_only: Raw<'a>,
    pub is_api_error_message: Raw<'a>,
    pub api_error_status: Raw<'a>,
    pub error: Raw<'a>,
    pub message: Option<Message<'a, Bulk>>,
    pub tool_use_result: Option<Bulk>,
    pub attachment: Option<Bulk>,
    pub content: Option<Bulk>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "Bulk: Deserialize<'de>, 'de: 'a"))]
pub struct Message<'a, Bulk> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Raw<'a>,
    pub content: Option<Content<'a, Bulk>>,
}

pub enum Content<'a, Bulk> {
    Text(String),
    Blocks(Vec<Block<'a, Bulk>>),
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "Bulk: Deserialize<'de>, 'de: 'a"))]
pub struct Block<'a, Bulk> {
    #[serde(rename = "type")]
    pub kind: Raw<'a>,
    pub text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub is_error: Raw<'a>,
    pub thinking: Option<Bulk>,
    pub content: Option<Bulk>,
}

/// Whether a value is exactly this word, without decoding it.
pub fn is(raw: Raw, word: &str) -> bool {
    raw.and_then(|raw| raw.get().strip_prefix('"')?.strip_suffix('"')) == Some(word)
}

impl<'a, Bulk: Deserialize<'a>> Row<'a, Bulk> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        line.starts_with(b"{").then(|| serde_json::from_slice(line).ok())?
    }

    pub fn blocks(&self) -> &[Block<'a, Bulk>] {
        match self.message.as_ref().and_then(|message| message.content.as_ref()) {
            Some(Content::Blocks(blocks)) => blocks,
            _ => &[],
        }
    }

    /// The message's text, or that of each of its text blocks.
    pub fn texts(&self, problems: &mut Problems) -> Vec<Cow<'_, str>> {
        if let Some(Content::Text(text)) = self.message.as_ref().and_then(|message| message.content.as_ref()) {
            return vec![Cow::Borrowed(text)];
        }
        let blocks = self.blocks().iter().filter(|block| is(block.kind, "text"));
        blocks.filter_map(|block| problems.text("text", block.text)).collect()
    }
}

/// The same row without a large `toolUseResult`, which is 40% of a history's bytes. It is cut out unread, so the line
/// must be known to be whole. `None` if there is none, or its end is not plain to see.
pub fn without_tool_details(line: &[u8]) -> Option<Vec<u8>> {
    const WORTH_CUTTING: usize = 2048;
    const LONGEST_TAIL: usize = 768;
    // Inside a string these quotes would be escaped, so a match is always a key.
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#","toolUseResult":{"#));
    static END: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"},""#));

    let start = START.find(&line[..line.len().checked_sub(WORTH_CUTTING)?])?;
    let window = &line[line.len() - LONGEST_TAIL..];
    // What follows an object that is still inside the details has one bracket too many.
    let mut tails = END.find_iter(window).map(|at| &window[at + 2..]);
    let tail = tails.find(|tail| serde_json::from_slice::<IgnoredAny>(&[b"{", *tail].concat()).is_ok())?;
    // A row that broke off just after the details would otherwise pass for a whole one.
    let names_the_row = [&br#""uuid":"#[..], br#"AssistantUUID":"#].iter().any(|key| memmem::find(tail, key).is_some());
    names_the_row.then(|| [&line[..start], b",", tail].concat())
}

/// For a line that `Row::parse` refused: the same row without the parts that have the wrong shape.
/// `None` if it is not a JSON object at all.
pub fn repair(line: &[u8], problems: &mut Problems) -> Option<String> {
    let json = String::from_utf8_lossy(line);
    let row = Object::parse(&json)?;
    if matches!(json, Cow::Owned(_)) {
        problems.note(ProblemKind::DamagedLine, "not UTF-8");
    }
    let message: Option<Object> = row.get("message", problems);
    let message = message.and_then(|message| {
        let content = message.raw("content").and_then(|content| repair_content(content, problems));
        with_field(&message, "content", content.as_deref())
    });
    Some(with_field(&row, "message", message.as_deref())?.get().to_owned())
}

fn repair_content(content: &RawValue, problems: &mut Problems) -> Option<Box<RawValue>> {
    if content.get().starts_with('"') {
        return Some(content.to_owned());
    }
    let mut blocks: Vec<&RawValue> = problems.value("content", Some(content))?;
    blocks.retain(|block| problems.value::<Object>("content", Some(block)).is_some());
    to_raw_value(&blocks).ok()
}

fn with_field(object: &Object, name: &str, value: Raw) -> Option<Box<RawValue>> {
    let mut fields: BTreeMap<&str, Raw> = object.entries().collect();
    fields.insert(name, value);
    to_raw_value(&fields).ok()
}

impl<'de: 'a, 'a, Bulk: Deserialize<'de>> Deserialize<'de> for Content<'a, Bulk> {
    /// Asked for bytes, serde_json gives either a string, even with half a surrogate pair, or an array.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(ContentVisitor(PhantomData))
    }
}

struct ContentVisitor<'a, Bulk>(PhantomData<Content<'a, Bulk>>);

impl<'de: 'a, 'a, Bulk: Deserialize<'de>> Visitor<'de> for ContentVisitor<'a, Bulk> {
    type Value = Content<'a, Bulk>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or blocks")
    }

    fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        LossyText.visit_bytes(bytes).map(Content::Text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(blocks)).map(Content::Blocks)
    }
}
