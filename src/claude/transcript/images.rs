//! The images inside a row: pasted into a prompt, or given back by a tool.

use crate::board::conversation::EntryImage;
use crate::claude::fields::Object;
use crate::claude::problems::Problems;

/// Those of the row's entry with this index. Its tool results are its first entries, and its prompt comes after them.
pub fn of_line(line: &[u8], index: usize) -> Vec<EntryImage> {
    let (json, problems) = (String::from_utf8_lossy(line), &mut Problems::default());
    let row = Object::parse(&json).unwrap_or_default();
    let is = |block: &Object, kind| block.text("type", &mut Problems::default()).as_deref() == Some(kind);
    let mut blocks = row.object("message", problems).objects("content", problems);
    blocks.extend(row.object("attachment", problems).objects("prompt", problems));
    if let Some(result) = blocks.iter().filter(|block| is(block, "tool_result")).nth(index) {
        blocks = result.objects("content", problems);
    }
    let image = |block: &Object| {
        let source = block.object("source", problems);
        Some(EntryImage { media_type: source.text("media_type", problems)?, base64: source.text("data", problems)? })
    };
    blocks.iter().filter(|block| is(block, "image")).filter_map(image).collect()
}
