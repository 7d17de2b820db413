//! Turns a word into what the program would get: quotes removed, and variables and substitutions filled in.

use brush_parser::ParserOptions;
use brush_parser::word::{self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource};

use super::outline::{self, Part};
use super::walk::Walk;
use super::{Trouble, UNKNOWN};
use crate::board::gates::wildcard;

/// Marks where one field ends and the next begins.
const BREAK: char = '\u{e001}';
/// Keeps a field that is empty, as `""` is.
const QUOTED: char = '\u{e002}';
/// The `{`, `,` and `}` that were not quoted.
const BRACES: [char; 3] = ['\u{e003}', '\u{e004}', '\u{e005}'];

impl Walk {
    pub fn fields(&mut self, word: &str) -> Vec<String> {
        let marked = self.marked(word, false);
        let Some(choices) = wildcard::alternatives(&marked, BRACES) else {
            self.give_up(Trouble::TooMuch);
            return vec![UNKNOWN.into()];
        };
        let fields = choices.iter().flat_map(|choice| choice.split(BREAK)).filter(|field| !field.is_empty());
        let fields: Vec<String> = fields.map(unmarked).collect();
        if self.spend(0, fields.iter().map(|field| field.len() + 24).sum()) { fields } else { vec![UNKNOWN.into()] }
    }

    /// For a place where a word is not split, such as an assignment.
    pub fn text(&mut self, word: &str) -> String {
        unmarked(&self.marked(word, true))
    }

    fn marked(&mut self, word: &str, is_quoted: bool) -> String {
        if !self.spend(0, word.len() * 4) {
            return UNKNOWN.into();
        }
        if !word.contains(['\'', '"', '\\', '$', '~', '{']) {
            return word.to_owned();
        }
        // It panics on a number that is too large.
        let pieces = std::panic::catch_unwind(|| word::parse(word, &ParserOptions::default()).ok());
        self.pieces(pieces.ok().flatten().as_deref(), is_quoted)
    }

    fn pieces(&mut self, pieces: Option<&[WordPieceWithSource]>, is_quoted: bool) -> String {
        let Some(pieces) = pieces else {
            self.give_up(Trouble::Unparsable);
            return UNKNOWN.into();
        };
        let mut text = String::new();
        for piece in pieces {
            let value = self.piece(&piece.piece, is_quoted);
            if !self.spend(0, value.len()) {
                return UNKNOWN.into();
            }
            text.push_str(&value);
        }
        text
    }

    fn piece(&mut self, piece: &WordPiece, is_quoted: bool) -> String {
        let split = |value: String| if is_quoted { value } else { value.replace([' ', '\t', '\n'], "\u{e001}") };
        match piece {
            WordPiece::Text(text) if is_quoted => text.clone(),
            WordPiece::Text(text) => text.chars().map(|c| "{,}".find(c).map_or(c, |index| BRACES[index])).collect(),
            WordPiece::SingleQuotedText(text) => format!("{QUOTED}{text}"),
            WordPiece::AnsiCQuotedText(text) => format!("{QUOTED}{}", unescape(text)),
            WordPiece::EscapeSequence(text) => text[1..].to_owned(),
            WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                format!("{QUOTED}{}", self.pieces(Some(inner), true))
            }
            WordPiece::TildeExpansion(TildeExpr::Home) => self.values("HOME").concat(),
            WordPiece::TildeExpansion(TildeExpr::WorkingDir) => self.values("PWD").concat(),
            WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => {
                format!("{}/../{user}", self.values("HOME").concat())
            }
            WordPiece::ParameterExpansion(ParameterExpr::Parameter { parameter, indirect: false }) => {
                split(self.parameter(parameter))
            }
            WordPiece::CommandSubstitution(number) => split(self.part(number)),
            _ => UNKNOWN.into(),
        }
    }

    pub fn values(&self, name: &str) -> Vec<String> {
        match self.scope.variables.get(name) {
            Some(values) => values.to_vec(),
            None if name == "PWD" => vec![self.scope.dir.display().to_string()],
            None => vec![UNKNOWN.into()],
        }
    }

    fn parameter(&self, parameter: &Parameter) -> String {
        let all = |name: &str, as_one: bool| self.values(name).join(if as_one { " " } else { "\u{e001}" });
        match parameter {
            Parameter::Named(name) => self.values(name).into_iter().next().unwrap_or_default(),
            Parameter::NamedWithAllIndices { name, concatenate } => all(name, *concatenate),
            Parameter::Special(SpecialParameter::AllPositionalParameters { concatenate }) => all("@", *concatenate),
            Parameter::Positional(number) => {
                self.values("@").into_iter().nth(*number as usize - 1).unwrap_or(UNKNOWN.into())
            }
            _ => UNKNOWN.into(),
        }
    }

    fn part(&mut self, number: &str) -> String {
        let output = match number.parse().ok().and_then(|number: usize| self.parts.get(number)).cloned() {
            Some(Part::Script(script)) => {
                let output = self.subshell(|walk| walk.script(&script, None));
                output.map(|output| output.trim_end_matches('\n').to_owned())
            }
            Some(Part::Document { body, expands: false }) => Some(body),
            Some(Part::Document { body, expands: true }) => self.document(&body),
            Some(Part::Expression(expression)) => self.document(&expression).and(None),
            None => {
                self.give_up(Trouble::Unparsable);
                None
            }
        };
        output.unwrap_or(UNKNOWN.into())
    }

    fn document(&mut self, body: &str) -> Option<String> {
        if !body.contains(['$', '`', '\\']) {
            return Some(body.to_owned());
        }
        self.spend(1, body.len() * 4).then_some(())?;
        let text = outline::of_text(body, &mut self.parts).map_err(|trouble| self.give_up(trouble)).ok()?;
        // The parser stumbles over `$'`, which means nothing here.
        let pieces = word::parse_heredoc(&text.replace("$'", "$\u{e002}'"), &ParserOptions::default()).ok();
        self.deeper(|walk| Some(unmarked(&walk.pieces(pieces.as_deref(), true))))
    }
}

fn unmarked(text: &str) -> String {
    let plain = |c| BRACES.iter().position(|mark| *mark == c).map_or(c, |index| ['{', ',', '}'][index]);
    text.chars().filter(|c| *c != QUOTED).map(|c| if c == BREAK { ' ' } else { plain(c) }).collect()
}

/// The escapes of `$'…'` and `printf`. One that gives a character by its number counts as unknown.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        plain.push(match if c == '\\' { chars.next() } else { None } {
            None => c,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('x' | 'u' | 'U' | '0'..='7') => {
                while chars.next_if(char::is_ascii_hexdigit).is_some() {}
                UNKNOWN
            }
            Some(other) => other,
        });
    }
    plain
}
