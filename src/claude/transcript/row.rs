//! One line of a transcript, read in a single pass that borrows what it keeps and decodes nothing.

use std::borrow::Cow;

use crate::claude::fields::{self, Raw};
use crate::claude::problems::Problems;
use crate::claude::skim::Skimmer;

/// A message holds a few. Each takes fifty times the memory of the `{}` that it can be written as.
const MAX_BLOCKS: usize = 10_000;

#[derive(Default)]
pub struct Row<'a> {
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
    pub message: Option<Message<'a>>,
    pub tool_use_result: Raw<'a>,
    pub attachment: Raw<'a>,
    pub content: Raw<'a>,
    /// The names of the parts that were left out for their shape.
    pub misshapen: Vec<&'static str>,
}

#[derive(Default)]
pub struct Message<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Raw<'a>,
    /// The content is either this or blocks.
    text: Raw<'a>,
    blocks: Vec<Block<'a>>,
}

#[derive(Default)]
pub struct Block<'a> {
    pub kind: Raw<'a>,
    pub text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub is_error: Raw<'a>,
    pub thinking: Raw<'a>,
    pub content: Raw<'a>,
}

/// Whether a value is exactly this word, without decoding it.
pub fn is(raw: Raw, word: &str) -> bool {
    raw.and_then(|raw| raw.get().strip_prefix('"')?.strip_suffix('"')) == Some(word)
}

impl<'a> Row<'a> {
    /// `None` if the line is not one JSON object.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (mut skimmer, mut row) = (Skimmer::new(line), Self::default());
        skimmer.object(|name, skimmer| {
            let slot = match name {
                "type" => &mut row.kind,
                "subtype" => &mut row.subtype,
                "uuid" => &mut row.uuid,
                "parentUuid" => &mut row.parent_uuid,
                "timestamp" => &mut row.timestamp,
                "sessionId" => &mut row.session_id,
                "requestSessionId" => &mut row.request_session_id,
                "requestedModel" => &mut row.requested_model,
                "forkedFrom" => &mut row.forked_from,
                "cwd" => &mut row.cwd,
                "gitBranch" => &mut row.git_branch,
                "entrypoint" => &mut row.entrypoint,
                "sessionKind" => &mut row.session_kind,
                "isSidechain" => &mut row.is_sidechain,
                "isMeta" => &mut row.is_meta,
                "isCompactSummary" => &mut row.is_compact_summary,
                "queueTranscriptOnly" => &mut row.queue_transcript_only,
                "isApiErrorMessage" => &mut row.is_api_error_message,
                "apiErrorStatus" => &mut row.api_error_status,
                "error" => &mut row.error,
                "toolUseResult" => &mut row.tool_use_result,
                "attachment" => &mut row.attachment,
                "content" => &mut row.content,
                "message" if skimmer.peek()? == b'{' => {
                    return row.message.insert(Message::default()).read(skimmer, &mut row.misshapen);
                }
                "message" => return leave_out(skimmer, "message", &mut row.misshapen),
                _ => return skimmer.pass(),
            };
            skimmer.take(slot)
        })?;
        skimmer.peek().is_none().then_some(row)
    }

    pub fn blocks(&self) -> &[Block<'a>] {
        self.message.as_ref().map_or(&[], |message| &message.blocks)
    }

    /// The message's text, or that of each of its text blocks.
    pub fn texts(&self, problems: &mut Problems) -> Vec<Cow<'a, str>> {
        if let Some(text) = self.message.as_ref().and_then(|message| fields::text(message.text?)) {
            return vec![text];
        }
        let blocks = self.blocks().iter().filter(|block| is(block.kind, "text"));
        blocks.filter_map(|block| problems.text("text", block.text)).collect()
    }
}

impl<'a> Message<'a> {
    fn read(&mut self, skimmer: &mut Skimmer<'a>, misshapen: &mut Vec<&'static str>) -> Option<()> {
        skimmer.object(|name, skimmer| match (name, skimmer.peek()?) {
            ("id", _) => skimmer.take(&mut self.id),
            ("model", _) => skimmer.take(&mut self.model),
            ("stop_reason", _) => skimmer.take(&mut self.stop_reason),
            ("usage", _) => skimmer.take(&mut self.usage),
            ("content", b'"') => skimmer.take(&mut self.text),
            ("content", b'[') => skimmer.array(|skimmer| match skimmer.peek()? {
                b'{' if self.blocks.len() < MAX_BLOCKS => self.blocks.push_mut(Block::default()).read(skimmer),
                _ => leave_out(skimmer, "content", misshapen),
            }),
            ("content", _) => leave_out(skimmer, "content", misshapen),
            _ => skimmer.pass(),
        })
    }
}

impl<'a> Block<'a> {
    fn read(&mut self, skimmer: &mut Skimmer<'a>) -> Option<()> {
        skimmer.object(|name, skimmer| match name {
            "type" => skimmer.take(&mut self.kind),
            "text" => skimmer.take(&mut self.text),
            "id" => skimmer.take(&mut self.id),
            "name" => skimmer.take(&mut self.name),
            "input" => skimmer.take(&mut self.input),
            "tool_use_id" => skimmer.take(&mut self.tool_use_id),
            "is_error" => skimmer.take(&mut self.is_error),
            "thinking" => skimmer.take(&mut self.thinking),
            "content" => skimmer.take(&mut self.content),
            _ => skimmer.pass(),
        })
    }
}

fn leave_out(skimmer: &mut Skimmer, name: &'static str, misshapen: &mut Vec<&'static str>) -> Option<()> {
    let mut value = None;
    skimmer.take(&mut value)?;
    if value.is_some() && !misshapen.contains(&name) {
        misshapen.push(name);
    }
    Some(())
}
