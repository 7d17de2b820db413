//! Prints what a search found.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::api::wire::search::SearchResult;
use crate::board::search::{Place, PlaceKind};
use crate::board::text::printable;
use crate::cli::brief::SHORT_ID;
use crate::cli::output::{self, BOLD, DIM, clean, fit, take_cells};

const MATCH: Style = Style::new().bold().underline();
const LABEL_WIDTH: usize = "thinking".len();

pub fn print(out: &mut dyn Write, results: &[SearchResult], is_full: bool) -> io::Result<()> {
    let width = output::terminal_width().unwrap_or(1000).max(40);
    for result in results {
        let (id, title) = (short_id(result), fit(&result.title, width - SHORT_ID - 2));
        writeln!(out, "{DIM}{id}{DIM:#}  {BOLD}{}{BOLD:#}", title.trim_end())?;
        writeln!(out, "  {DIM}{}{DIM:#}", fit(&facts(result), width - 2).trim_end())?;
        for (snippet, place) in result.snippets.iter().zip(&result.places) {
            let line = highlighted(snippet, &place.highlights, width - LABEL_WIDTH - 4);
            writeln!(out, "  {DIM}{:LABEL_WIDTH$}{DIM:#}  {line}", label(place))?;
        }
        writeln!(out)?;
    }
    if is_full {
        writeln!(out, "There may be more. Add a word or a filter, or raise --limit.")?;
    }
    results.first().map_or(Ok(()), |best| advise(out, best))
}

fn short_id(result: &SearchResult) -> &str {
    take_cells(result.card_id.as_str(), SHORT_ID)
}

fn facts(result: &SearchResult) -> String {
    let machine = Some(result.machine.as_str()).filter(|machine| *machine != crate::config::LOCAL);
    let age = format!("{} ago", output::age(result.updated_at));
    let (project, branch) = (result.project_name.as_deref(), result.branch.as_deref());
    [Some(result.column.label()), machine, project, branch, Some(&age)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}

fn label(place: &Place) -> &'static str {
    match place.kind {
        _ if place.agent.is_some() => "subagent",
        PlaceKind::Title => "title",
        PlaceKind::Prompt => "prompt",
        PlaceKind::Reply => "reply",
        PlaceKind::Thinking => "thinking",
        PlaceKind::ToolInput => "tool",
        PlaceKind::ToolOutput => "output",
    }
}

fn advise(out: &mut dyn Write, best: &SearchResult) -> io::Result<()> {
    let id = short_id(best);
    if best.session_id.is_none() {
        return writeln!(out, "`andon show {id}` shows the first.");
    }
    let place = best.places.iter().find(|place| place.entry.is_some());
    let agent = place.and_then(|place| place.agent.as_deref()).map(clean);
    let agent =
        agent.and_then(|agent| Some(format!(" --agent {}", shlex::try_quote(&agent).ok()?))).unwrap_or_default();
    let is_folded = place.is_some_and(|place| !matches!(place.kind, PlaceKind::Prompt | PlaceKind::Reply));
    let full = if is_folded { " --full" } else { "" };
    writeln!(out, "`andon transcript {id}{agent}{full}` prints the first, and `andon resume {id}` continues it.")
}

/// A snippet from its character `position` on, as plain and matching text by turns. Each is safe to show.
pub fn pieces(snippet: &str, highlights: &[[usize; 2]], mut position: usize) -> Vec<String> {
    let mut chars = snippet.chars().skip(position);
    let piece = |end: &usize| {
        let piece: String = chars.by_ref().take(end.saturating_sub(position)).collect();
        position = position.max(*end);
        printable(&piece).replace(['\n', '\t'], " ")
    };
    highlights.iter().flatten().chain([&usize::MAX]).map(piece).collect()
}

/// At most `width` cells, among them the first match.
fn highlighted(snippet: &str, highlights: &[[usize; 2]], width: usize) -> String {
    let mut pieces = pieces(snippet, highlights, 0);
    let after_lead: usize = pieces[1..].iter().map(|piece| piece.width()).sum();
    let excess = pieces[0].width().saturating_sub(width.saturating_sub(after_lead).max(width / 3));
    if excess > 0 && !highlights.is_empty() {
        // One cell for the ellipsis, and one in case the cut falls inside a wide character.
        pieces[0] = format!("…{}", &pieces[0][take_cells(&pieces[0], excess + 2).len()..]);
    }
    let is_cut = pieces[0].width() + after_lead > width;
    let (mut line, mut room) = (String::new(), width - usize::from(is_cut));
    for (piece, style) in pieces.iter().zip([Style::new(), MATCH].into_iter().cycle()) {
        let shown = take_cells(piece, room);
        line += &format!("{style}{shown}{style:#}");
        room = room.saturating_sub(shown.width());
        if shown.len() < piece.len() {
            return line + "…";
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_is_parted_by_characters_and_made_safe() {
        assert_eq!(pieces("修复 the\nlogin\u{7} form", &[[7, 12]], 1), ["复 the ", "login", " form"]);
        assert_eq!(pieces("short", &[[3, 40]], 0), ["sho", "rt", ""]);
    }
}
