//! A conversation's entries as rows: what was said in full, and tools folded.

use ratatui::text::Span;

use super::markdown;
use crate::board::conversation::{Entry, EntryKind};
use crate::cli::tui::text::{self, ACCENT, BOLD, DIM, INDENT, Margin, PLAIN, RED, Row, paragraph, span};

pub const PROMPT_MARK: &str = "❯ ";
const FOLDED_LINES: usize = 2;

pub fn rows(entries: &[Entry], width: usize) -> Vec<Row> {
    entries.iter().flat_map(|entry| entry_rows(entry, width)).collect()
}

fn entry_rows(entry: &Entry, width: usize) -> Vec<Row> {
    let tool = entry.tool.clone().unwrap_or_default();
    let mut said = match entry.kind {
        EntryKind::Thinking => return Vec::new(),
        EntryKind::ToolCall => {
            let [name, summary] = [tool.name, tool.summary].map(Option::unwrap_or_default);
            let row = vec![Span::styled("▸ ", DIM), span(&name, BOLD), " ".into(), span(&summary, PLAIN)];
            return vec![text::cut(row, width)];
        }
        EntryKind::ToolResult | EntryKind::CommandOutput => return folded(&entry.text, tool.failed, width),
        EntryKind::Prompt | EntryKind::Command => {
            paragraph(&entry.text, BOLD, width, Margin(PROMPT_MARK, "  ", ACCENT.patch(BOLD)))
        }
        EntryKind::Reply => markdown::rows(&entry.text, width),
        EntryKind::Error => paragraph(&entry.text, RED, width, Margin("✗ ", "  ", RED)),
        EntryKind::Notice => paragraph(&entry.text, DIM, width, INDENT),
        EntryKind::Compaction => paragraph("The conversation was compacted.", DIM, width, INDENT),
    };
    if entry.truncated && entry.kind != EntryKind::Compaction {
        said.extend(paragraph("… `andon transcript` prints the rest.", DIM, width, INDENT));
    }
    said.insert(0, Row::default());
    said
}

fn folded(output: &str, has_failed: bool, width: usize) -> Vec<Row> {
    let (mark, style) = if has_failed { ("  ✗ ", RED) } else { ("  │ ", DIM) };
    let mut lines = output.lines().filter(|line| !line.trim().is_empty());
    let row = |line: &str| text::cut(vec![Span::styled(mark, style), span(line, style)], width);
    let mut rows: Vec<Row> = lines.by_ref().take(FOLDED_LINES).map(row).collect();
    if let more @ 1.. = lines.count() {
        rows.push(Span::styled(format!("  │ … {more} more"), DIM).into());
    }
    rows
}
