//! Reads one prompt for what it asks, and words that as a title.

use super::words::{LEXICON, Word, telling};
use crate::board::text::{one_line, prefix};

/// People say what they want first, and a 13 MB prompt must cost no more than a short one.
pub const READ_BYTES: usize = 600;
const TITLE_CHARS: usize = 72;
const SHORTEST_TITLE_BYTES: usize = 20;
const OPENING_CLAUSES: usize = 4;
const OPENING_WORDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Opening {
    /// Such as "New task:".
    Announced,
    /// It follows a commit or a pause, or opens with such as "Thanks." or "Moving on,".
    AfterAnEnd,
    Plain,
}

/// A sentence that could begin a piece of work.
pub struct Ask<'a> {
    pub opening: Opening,
    pub sentence: &'a str,
    pub words: Vec<Word>,
}

pub struct Prompt<'a> {
    /// What the person wrote, up to anything that they pasted.
    pub own: &'a str,
    pub pasted: &'a str,
}

impl<'a> Prompt<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = prefix(text.trim_start(), READ_BYTES);
        let lines = text.split_inclusive('\n').take_while(|line| !is_output(line));
        let written: usize = lines.map(str::len).sum();
        let marks = ["```", "<pasted_content"].into_iter().filter_map(|mark| text.find(mark));
        let (own, pasted) = text.split_at(marks.fold(written, usize::min));
        Self { own, pasted }
    }

    /// In a prompt that says more, only the first word counts.
    pub fn wraps_up(&self, says_little: bool) -> bool {
        LEXICON.wrap_ups.occur_in(self.own, if says_little { usize::MAX } else { 1 })
    }

    /// Whether its words stand in an order that English allows. Other languages mostly pass.
    pub fn is_prose(&self) -> bool {
        let words: Vec<&str> = self.own.split_whitespace().collect();
        let is_garbled = |pair: &[&str]| {
            let bare = |word: &str| word.trim_end_matches([',', '.', ':']).len();
            let is_article = pair[0] != "A" && LEXICON.articles.has(&pair[0][..bare(pair[0])]);
            is_article && (bare(pair[0]) < pair[0].len() || LEXICON.joints.has(&pair[1][..bare(pair[1])]))
        };
        let is_code = |word: &&&str| word.contains(['/', '_']) || word.starts_with(|c: char| c.is_ascii_digit());
        !words.windows(2).any(is_garbled) && words.iter().filter(is_code).count() * 4 <= words.len()
    }

    pub fn ask(&self, follows_an_end: bool) -> Option<Ask<'a>> {
        match self.announcement() {
            Some((opening, rest)) => {
                let sentence = sentences(without_lead_ins(rest).0).next()?;
                let is_question =
                    sentence.ends_with(['?', '？']) && !is_request(sentence) && !sentence.contains(" you ");
                let opening = if is_question { Opening::Plain } else { opening };
                let is_clear = opening == Opening::Announced || !refers_back(sentence);
                is_clear.then(|| Ask { opening, sentence, words: telling(sentence) })
            }
            // With a log, it is news of how the work went.
            None if self.pasted.is_empty() => self.request(follows_an_end),
            None => None,
        }
    }

    /// Also gives what follows it.
    fn announcement(&self) -> Option<(Opening, &'a str)> {
        let mut rest = self.own;
        for _ in 0..OPENING_CLAUSES {
            let end = rest.find(ends_clause).into_iter().chain([" - ", " but "].iter().filter_map(|it| rest.find(it)));
            let (clause, after) = rest.split_at(end.min()?);
            let mut shorter = std::iter::successors(Some(clause.trim()), |clause| {
                let lists = [&LEXICON.lead_ins, &LEXICON.approvals, &LEXICON.padding];
                lists.iter().find_map(|list| list.strip(clause)).map(str::trim_start)
            });
            rest = after.trim_start_matches(is_gap);
            let opening = |clause: &str| {
                let announced = LEXICON.announcements.has(clause).then_some(Opening::Announced);
                announced.or_else(|| LEXICON.hints.has(clause).then_some(Opening::AfterAnEnd))
            };
            if let Some(opening) = shorter.find_map(opening).filter(|_| !after.starts_with('?')) {
                return Some((opening, rest));
            }
            // Such as "Here is the log:". What follows is not the person's own.
            if after.strip_prefix(':').is_some_and(|quoted| quoted.trim_start_matches([' ', '\r']).starts_with('\n')) {
                return None;
            }
        }
        None
    }

    fn request(&self, mut follows_an_end: bool) -> Option<Ask<'a>> {
        for whole in sentences(self.own).take(OPENING_CLAUSES) {
            let (sentence, approves) = without_lead_ins(whole);
            let words = telling(sentence);
            follows_an_end |= approves || (words.is_empty() && Self::new(whole).wraps_up(true));
            if !words.is_empty() {
                // In the middle of work, a tweak or a fault is nearly always about that work.
                let asks = match follows_an_end {
                    true => is_request(sentence) || LEXICON.faults.occur_in(sentence, usize::MAX),
                    false => is_request(sentence) && LEXICON.tweaks.strip(sentence).is_none(),
                };
                let opening = if follows_an_end { Opening::AfterAnEnd } else { Opening::Plain };
                return (asks && !refers_back(sentence) && self.is_prose()).then_some(Ask { opening, sentence, words });
            }
        }
        None
    }
}

/// A line of a log, a trace, a shell or a program.
fn is_output(line: &str) -> bool {
    const STARTS: [&str; 14] = [
        "$ ",
        "> ",
        "[",
        "{",
        "at ",
        "File \"",
        "Traceback",
        "error",
        "Error",
        "ERROR",
        "WARN",
        "FAIL",
        "npm ",
        "thread '",
    ];
    let line = line.trim();
    let is_sign = |byte: &u8| byte.is_ascii_digit() || b"{}[]()<>=|\\:;#".contains(byte);
    STARTS.iter().any(|start| line.starts_with(start))
        || line.split_once(": ").is_some_and(|(label, _)| label.ends_with("Error") || label.ends_with("Exception"))
        || line.bytes().filter(is_sign).count() * 5 > line.len()
}

fn ends_clause(c: char) -> bool {
    matches!(c, '.' | ',' | ':' | ';' | '!' | '?' | '\n' | '—' | '–' | '，' | '。' | '、' | '：' | '！' | '？')
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == '-' || ends_clause(c)
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim_start();
    std::iter::from_fn(move || {
        let is_end = |(at, mark): &(usize, &str)| {
            let word = rest[..*at].rsplit([' ', '(']).next().unwrap_or_default();
            let is_abbreviation =
                *mark == "." && ["e.g", "i.e", "vs", "cf"].iter().any(|it| it.eq_ignore_ascii_case(word));
            !matches!(*mark, "." | "!" | "?") || (rest[at + 1..].starts_with(char::is_whitespace) && !is_abbreviation)
        };
        let end = rest.match_indices(['.', '!', '?', '\n', '。', '！', '？']).find(is_end);
        let (sentence, after) = rest.split_at(end.map_or(rest.len(), |(at, mark)| at + mark.len()));
        rest = after.trim_start();
        (!sentence.is_empty()).then(|| sentence.trim_end())
    })
}

/// Also says whether one of them was an approval.
fn without_lead_ins(mut text: &str) -> (&str, bool) {
    let mut approves = false;
    loop {
        let approval = LEXICON.approvals.strip(text).filter(|rest| rest.is_empty() || rest.starts_with(ends_clause));
        approves |= approval.is_some();
        match approval.or_else(|| LEXICON.lead_ins.strip(text)) {
            Some(rest) => text = rest.trim_start_matches(is_gap),
            None => return (text, approves),
        }
    }
}

fn is_request(sentence: &str) -> bool {
    let verbs = [&LEXICON.verbs, &LEXICON.crafts, &LEXICON.tweaks];
    verbs.iter().filter_map(|verbs| verbs.strip(sentence)).any(|object| object.starts_with(' '))
}

fn refers_back(sentence: &str) -> bool {
    LEXICON.pointers.occur_in(sentence, OPENING_WORDS) || LEXICON.back_references.occur_in(sentence, usize::MAX)
}

/// A long sentence loses its reasons and its asides, and only then its end.
pub fn title(sentence: &str) -> String {
    const ASIDES: [&str; 11] = [", ", "; ", ": ", " - ", " — ", " (", " so ", " because ", " since ", " which ", "，"];
    let line = one_line(&sentence.replace(['`', '*'], ""), READ_BYTES);
    let mut text = line.trim_start_matches(['#', ' ']).trim_end_matches(is_gap);
    for label in ["Plan: ", "Plan for ", "Implementation plan: ", "Implementation Plan: "] {
        text = text.strip_prefix(label).unwrap_or(text);
    }
    text = text.strip_suffix(" please").unwrap_or(text).trim_end_matches(is_gap);
    let limit = text.char_indices().nth(TITLE_CHARS - 1).map(|(at, _)| at);
    let fits = |at: &usize| *at >= SHORTEST_TITLE_BYTES && limit.is_none_or(|limit| *at <= limit);
    let aside = ASIDES.iter().flat_map(|aside| text.match_indices(aside)).map(|(at, _)| at).filter(fits).min();
    let mut title = match (aside.filter(|_| text.len() > TITLE_CHARS * 2 / 3), limit) {
        (Some(at), _) => text[..at].to_owned(),
        (None, Some(limit)) => format!("{}…", &text[..text[..limit].rfind(' ').filter(fits).unwrap_or(limit)]),
        (None, None) => text.to_owned(),
    };
    // An identifier keeps its spelling.
    let first_word = title.split(' ').next().unwrap_or_default();
    if let Some(first) = first_word.chars().next().filter(|_| first_word.chars().all(char::is_lowercase)) {
        title.replace_range(..first.len_utf8(), &first.to_uppercase().to_string());
    }
    title
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abbreviation_ends_no_title_and_a_quoted_announcement_makes_none() {
        let title_of = |text| Prompt::new(text).ask(false).map(|ask| title(ask.sentence));
        assert_eq!(title_of("New task: compare MySQL vs. Postgres. Be quick.").unwrap(), "Compare MySQL vs. Postgres");
        assert_eq!(title_of("New task:\ncompile the assets").unwrap(), "Compile the assets");
        assert_eq!(title_of("Here is the log:\nNew task: compile assets for the worker\nERROR 2026 failed"), None);
    }
}
