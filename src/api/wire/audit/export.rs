//! Writes the trail as a file, a page at a time. JSON is exact. CSV gives that up where a spreadsheet would run a cell,
//! hide a part of it or refuse it.

use std::fmt::Write;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;
use utoipa::ToSchema;

use crate::board::audit::AuditEntry;
use crate::board::text::inert_json;

const COLUMNS: [&str; 9] = ["at", "kind", "actor", "origin", "card_id", "card_title", "summary", "input", "id"];
/// Without it, Excel reads the file in the system's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel holds 32,767 UTF-16 units in a cell.
const CELL_UNITS: usize = 32_000;
const CUT: &str = "… [cut here: the JSON export has all of it]";

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Json,
    Csv,
}

pub struct Export {
    format: ExportFormat,
    has_begun: bool,
}

impl Export {
    pub fn new(format: ExportFormat) -> Self {
        Self { format, has_begun: false }
    }

    /// The next part of the file. Only the last may have no events.
    pub fn part(&mut self, events: &[AuditEntry], is_last: bool) -> Vec<u8> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        match self.format {
            ExportFormat::Json => json(events, is_first, is_last).expect("an event holds only plain data"),
            ExportFormat::Csv => csv(events, is_first).expect("memory takes any row"),
        }
    }
}

/// One array, with an event on each line.
fn json(events: &[AuditEntry], is_first: bool, is_last: bool) -> serde_json::Result<Vec<u8>> {
    let mut out = if is_first { b"[".to_vec() } else { Vec::new() };
    for (index, event) in events.iter().enumerate() {
        out.extend_from_slice(if is_first && index == 0 { b"\n" } else { b",\n" });
        out.extend(inert_json(serde_json::to_string(event)?).as_bytes());
    }
    if is_last {
        out.extend_from_slice(if is_first && events.is_empty() { b"]\n" } else { b"\n]\n" });
    }
    Ok(out)
}

fn csv(events: &[AuditEntry], is_first: bool) -> csv::Result<Vec<u8>> {
    let mut out = if is_first { BYTE_ORDER_MARK.into() } else { Vec::new() };
    let mut rows = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(&mut out);
    if is_first {
        rows.write_record(COLUMNS)?;
    }
    for event in events {
        let AuditEntry { id, at, kind, actor, origin, card_id, card_title, summary, input } = event;
        let (card, title) = (card_id.as_ref().map_or("", |id| id.as_str()), card_title.as_deref().unwrap_or(""));
        rows.write_record(
            [&at.to_string(), kind.name(), actor, origin, card, title, summary, input.get(), id].map(cell),
        )?;
    }
    rows.flush()?;
    drop(rows);
    Ok(out)
}

/// One line that is text to every spreadsheet. Hidden characters are spelled as in JSON.
fn cell(text: &str) -> String {
    let mut cell = String::with_capacity(text.len().min(CELL_UNITS));
    let (mut units, mut may_start_a_cell) = (0, true);
    for (at, c) in text.char_indices() {
        if units >= CELL_UNITS {
            return cell + CUT;
        }
        let written = cell.len();
        if may_start_a_cell && starts_a_formula(&text[at..]) {
            cell.push('\'');
        }
        // Where the comma is the decimal mark, Excel splits a line at semicolons and overlooks our quotes.
        may_start_a_cell = c == ';';
        match c {
            '\n' => cell.push_str("\\n"),
            '\r' => cell.push_str("\\r"),
            '\t' => cell.push_str("\\t"),
            _ if is_hidden(c) => _ = write!(cell, "\\u{:04x}", u32::from(c)),
            _ => cell.push(c),
        }
        units += cell[written..].encode_utf16().count();
    }
    cell
}

fn starts_a_formula(text: &str) -> bool {
    let is_skipped = |c: char| c.is_whitespace() || c == '"' || c.width().is_none_or(|width| width == 0);
    // The compatibility form turns full-width and small signs into the plain ones.
    let first = text.trim_start_matches(is_skipped).chars().take(1).nfkc().next();
    matches!(first, Some('=' | '+' | '-' | '@' | '−'))
}

fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_cell_is_never_a_formula_and_hides_nothing() {
        for (text, expected) in [
            ("git push -f; ls", "git push -f; ls"),
            ("Grüße, 世界 👩‍💻", "Grüße, 世界 👩‍💻"),
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("-1", "'-1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("  =1", "'  =1"),
            ("\t=1", "'\\t=1"),
            ("\r\n=1", "'\\r\\n=1"),
            ("\u{a0}\u{3000}\u{feff}\u{200b}=1", "'\u{a0}\u{3000}\u{feff}\u{200b}=1"),
            ("＝1", "'＝1"),
            ("＋1", "'＋1"),
            ("－1", "'－1"),
            ("＠A", "'＠A"),
            ("\"=1\"", "'\"=1\""),
            ("a;=1; @b", "a;'=1;' @b"),
            ("a\n=1", "a\\n=1"),
            ("\0\u{1b}[2J\u{202e}", "\\u0000\\u001b[2J\\u202e"),
        ] {
            assert_eq!(cell(text), expected);
        }
    }

    #[test]
    fn a_long_cell_is_cut_to_what_excel_holds_and_says_so() {
        for long in ["x", "😀", "\u{1}", ";="].map(|piece| piece.repeat(40_000)) {
            let cell = cell(&long);
            assert!(cell.ends_with(CUT) && (CELL_UNITS..=32_767).contains(&cell.encode_utf16().count()));
        }
        assert_eq!(cell(&"é".repeat(CELL_UNITS)), "é".repeat(CELL_UNITS));
    }

    proptest! {
        #![proptest_config(crate::board::seeded(256))]

        #[test]
        fn no_piece_between_separators_starts_a_formula(text in "[a=+@＝;\" \t\r\n-]{0,12}") {
            for piece in cell(&text).split([';', '\t', '\r', '\n']) {
                prop_assert!(!piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝']), "{piece}");
            }
        }
    }
}
