//! The bodies of private keys. Their lines may be numbered, quoted or escaped, and either end may be cut off.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{has_both_cases, pattern};

/// Room between two lines of Base64 for a header, a line number or a short last line.
const GAP_BYTES: usize = 120;

static MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern("-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"));
static LINE: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9+/=]{8,}…|[A-Za-z0-9+/=]{24,}"));

pub fn find(text: &str) -> Vec<Range<usize>> {
    let marks: Vec<_> = MARK.find_iter(text).map(Some).collect();
    let pairs = [None].iter().chain(&marks).zip(marks.iter().chain(&[None]));
    let between = |(before, after): (&Option<regex::Match>, &Option<regex::Match>)| {
        let begins = before.is_some_and(|mark| mark.as_str().contains("BEGIN"));
        let ends = after.is_some_and(|mark| mark.as_str().contains("END"));
        let start = before.map_or(0, |mark| mark.end());
        let stretch = &text[start..after.map_or(text.len(), |mark| mark.start())];
        let bodies = if begins || ends { bodies(stretch, begins, ends) } else { Vec::new() };
        bodies.into_iter().map(move |body| start + body.start..start + body.end)
    };
    pairs.flat_map(between).collect()
}

/// The runs of Base64 lines that touch a mark. Code that only names the marks has none.
fn bodies(stretch: &str, begins: bool, ends: bool) -> Vec<Range<usize>> {
    let lines = LINE.find_iter(stretch).filter(|line| has_both_cases(line.as_str()));
    let mut runs: Vec<Range<usize>> = lines.map(|line| line.range()).collect();
    runs.dedup_by(|next, kept| {
        let is_near = next.start - kept.end <= GAP_BYTES;
        if is_near {
            kept.end = next.end;
        }
        is_near
    });
    runs.retain_mut(|run| {
        let (at_start, at_end) = (begins && run.start <= GAP_BYTES, ends && stretch.len() - run.end <= GAP_BYTES);
        if at_start {
            run.start = stretch.len() - stretch.trim_start().len();
        }
        if at_end {
            run.end = stretch.trim_end().len();
        }
        at_start || at_end
    });
    runs
}
