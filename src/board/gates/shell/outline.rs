//! One linear pass before the parser. The parser backtracks exponentially on nested expansions, and misreads a
//! here-document inside a substitution, so each of those is lifted out and leaves `$(NUMBER)` in its place.

use super::{MAX_DEPTH, Trouble};

#[derive(Debug, Clone)]
pub enum Part {
    Script(String),
    /// Arithmetic, or a parameter with an operator. It may hold substitutions.
    Expression(String),
    Document {
        body: String,
        expands: bool,
    },
}

pub fn of_script(text: &str, parts: &mut Vec<Part>) -> Result<String, Trouble> {
    let mut outline = Outline { rest: text, out: String::new(), parts, depth: 0 };
    outline.script(false)?;
    Ok(outline.out)
}

/// For text in which only `$`, backquotes and backslashes are special.
pub fn of_text(text: &str, parts: &mut Vec<Part>) -> Result<String, Trouble> {
    let mut outline = Outline { rest: text, out: String::new(), parts, depth: 0 };
    outline.text(None)?;
    Ok(outline.out)
}

struct Outline<'a> {
    rest: &'a str,
    out: String,
    parts: &'a mut Vec<Part>,
    depth: usize,
}

#[derive(PartialEq)]
enum Opener {
    Parenthesis,
    Block,
    Case,
}

struct AwaitedDocument {
    part: usize,
    tag: String,
    drops_tabs: bool,
}

const OPERATORS: &str = " \t\n;&|<>()";

impl<'a> Outline<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    fn copy(&mut self, bytes: usize) {
        let taken = self.take(bytes);
        self.out.push_str(taken);
    }

    fn lift(&mut self, part: Part) {
        self.out.push_str(&format!("$({})", self.parts.len()));
        self.parts.push(part);
    }

    fn check_depth(&self, more: usize) -> Result<(), Trouble> {
        if self.depth + more > MAX_DEPTH { Err(Trouble::TooDeep) } else { Ok(()) }
    }

    /// Inside a substitution, it stops before the closing parenthesis.
    fn script(&mut self, is_inside: bool) -> Result<(), Trouble> {
        let (mut open, mut awaited) = (Vec::new(), Vec::new());
        let (mut starts_command, mut prefixes) = (true, 0);
        while let Some(c) = self.rest.chars().next() {
            match c {
                '\\' if self.rest.starts_with("\\\n") => _ = self.take(2),
                '#' => _ = self.take(self.rest.find('\n').unwrap_or(self.rest.len())),
                '<' if self.rest.starts_with("<<<") => self.copy(3),
                '<' if self.rest.starts_with("<<") => awaited.push(self.document_tag()?),
                '(' if self.arithmetic_length().is_some() => self.arithmetic_command(),
                '(' => {
                    // The parser takes any two in a row for arithmetic.
                    if self.out.trim_end_matches([' ', '\t']).ends_with('(') {
                        self.out.push('\n');
                    }
                    open.push(Opener::Parenthesis);
                    self.copy(1);
                }
                ')' if open.is_empty() && is_inside => return Ok(()),
                ')' => {
                    open.pop_if(|opener| *opener == Opener::Parenthesis);
                    self.copy(1);
                }
                '\n' => {
                    self.copy(1);
                    awaited.drain(..).for_each(|document| self.document_body(&document, is_inside));
                }
                _ if OPERATORS.contains(c) => self.copy(1),
                _ => {
                    let word = self.word()?;
                    prefixes = if matches!(word, "!" | "coproc") { prefixes + 1 } else { 0 };
                    let follows_a_name =
                        || self.out.rsplit([' ', '\t', '\n']).nth(2).is_some_and(|word| word.ends_with("function"));
                    match word {
                        "{" if starts_command || follows_a_name() => open.push(Opener::Block),
                        "if" | "for" | "while" | "until" if starts_command => open.push(Opener::Block),
                        "case" if starts_command => open.push(Opener::Case),
                        "fi" | "done" | "}" if starts_command => _ = open.pop_if(|last| *last == Opener::Block),
                        "esac" => _ = open.pop_if(|last| *last == Opener::Case),
                        _ => {}
                    }
                    let leads = "if then elif else while until do { } fi done esac ! time coproc";
                    starts_command = word == "{" || (starts_command && super::is_in(leads, word));
                }
            }
            starts_command |= "\n;&|()".contains(c);
            // The parser reads the last branch of each `case` twice.
            let cases = open.iter().filter(|opener| **opener == Opener::Case).count();
            self.check_depth(open.len() + cases * 2 + prefixes)?;
        }
        if is_inside { Err(Trouble::Unparsable) } else { Ok(()) }
    }

    fn word(&mut self) -> Result<&'a str, Trouble> {
        let (start, mut brackets) = (self.rest, 0_usize);
        while let Some(c) = self.rest.chars().next().filter(|c| !OPERATORS.contains(*c)) {
            match c {
                '\'' => self.copy(self.rest[1..].find('\'').ok_or(Trouble::Unparsable)? + 2),
                '$' if self.rest.starts_with("$'") => self.copy(escaped_length(&self.rest[2..], '\'')? + 3),
                '"' => {
                    self.copy(1);
                    self.text(Some('"'))?;
                    self.copy(1);
                }
                _ => self.piece(c)?,
            }
            brackets = (brackets + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
            self.check_depth(brackets)?;
        }
        Ok(&start[..start.len() - self.rest.len()])
    }

    /// Stops before `end`.
    fn text(&mut self, end: Option<char>) -> Result<(), Trouble> {
        loop {
            match self.rest.chars().next() {
                next if next == end => return Ok(()),
                Some(c) => self.piece(c)?,
                None => return Err(Trouble::Unparsable),
            }
        }
    }

    fn piece(&mut self, c: char) -> Result<(), Trouble> {
        match (c, self.rest[c.len_utf8()..].chars().next()) {
            ('\\', Some('\n')) => _ = self.take(2),
            ('\\', Some(escaped)) => self.copy(1 + escaped.len_utf8()),
            ('`', _) => {
                let quoted = self.take(escaped_length(&self.rest[1..], '`')? + 2);
                let pieces = quoted[1..quoted.len() - 1].split("\\\\");
                let pieces: Vec<_> = pieces.map(|piece| piece.replace("\\`", "`").replace("\\$", "$")).collect();
                self.lift(Part::Script(pieces.join("\\")));
            }
            ('$', Some('(')) => {
                self.take(1);
                let part = match self.arithmetic_length() {
                    Some(length) => Part::Expression(self.take(length).to_owned()),
                    None => Part::Script(self.enclosed(|inner| inner.script(true))?.to_owned()),
                };
                self.lift(part);
            }
            ('$', Some('{')) => {
                self.take(1);
                let inner = self.enclosed(Self::parameter)?;
                let name = inner.trim_end_matches("[@]").trim_end_matches("[*]");
                if name == "@" || (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
                    self.out.push_str(&format!("${{{inner}}}"));
                } else {
                    self.lift(Part::Expression(inner.to_owned()));
                }
            }
            ('$', Some('$')) => self.copy(2),
            ('$', Some('[')) => {
                self.out.push('\\');
                self.copy(1);
            }
            _ => self.copy(c.len_utf8()),
        }
        Ok(())
    }

    fn parameter(&mut self) -> Result<(), Trouble> {
        loop {
            match self.rest.chars().next().ok_or(Trouble::Unparsable)? {
                '}' => return Ok(()),
                '\'' if self.rest[1..].starts_with("\"'") || self.rest[1..].starts_with("}'") => self.copy(3),
                '"' => {
                    self.copy(1);
                    self.text(Some('"'))?;
                    self.copy(1);
                }
                c => self.piece(c)?,
            }
        }
    }

    /// What lies between a bracket and its partner, which `find_end` stops before.
    fn enclosed(&mut self, find_end: fn(&mut Self) -> Result<(), Trouble>) -> Result<&'a str, Trouble> {
        self.take(1);
        let (start, written, lifted) = (self.rest, self.out.len(), self.parts.len());
        self.depth += 1;
        self.check_depth(0)?;
        find_end(self)?;
        self.depth -= 1;
        self.out.truncate(written);
        self.parts.truncate(lifted);
        let inner = &start[..start.len() - self.rest.len()];
        self.take(1);
        Ok(inner)
    }

    /// As in bash, `((` opens arithmetic only if `))` closes it.
    fn arithmetic_length(&self) -> Option<usize> {
        const LONGEST: usize = 1000;
        let mut open = 1;
        let end = self.rest.strip_prefix("((")?.bytes().take(LONGEST).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        })?;
        self.rest[end + 3..].starts_with(')').then_some(end + 4)
    }

    fn arithmetic_command(&mut self) {
        let expression = self.take(self.arithmetic_length().unwrap_or(0)).to_owned();
        let is_loop = self.out.trim_end().ends_with("for");
        self.out.push_str(if is_loop { " _ in " } else { " : " });
        self.lift(Part::Expression(expression));
        if is_loop && self.rest.trim_start_matches(' ').starts_with("do") {
            self.out.push(';');
        }
    }

    fn document_tag(&mut self) -> Result<AwaitedDocument, Trouble> {
        let drops_tabs = self.rest.starts_with("<<-");
        self.rest = self.rest[2 + usize::from(drops_tabs)..].trim_start_matches([' ', '\t']);
        let (written, quotes) = (self.out.len(), ['\'', '"', '\\']);
        let tag = Some(self.word()?).filter(|tag| !tag.is_empty()).ok_or(Trouble::Unparsable)?;
        self.out.truncate(written);
        self.out.push_str("<<<");
        self.lift(Part::Document { body: String::new(), expands: !tag.contains(quotes) });
        Ok(AwaitedDocument { part: self.parts.len() - 1, tag: tag.replace(quotes, ""), drops_tabs })
    }

    fn document_body(&mut self, document: &AwaitedDocument, is_inside: bool) {
        let mut lines = String::new();
        while !self.rest.is_empty() {
            if document.drops_tabs {
                self.rest = self.rest.trim_start_matches('\t');
            }
            let after_tag = self.rest.strip_prefix(&document.tag);
            if let Some(rest) = after_tag.filter(|rest| is_inside && rest.starts_with(')')) {
                self.rest = rest;
                break;
            }
            let line = self.take(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
            if line.trim_end_matches('\n') == document.tag {
                break;
            }
            lines.push_str(line);
        }
        if let Some(Part::Document { body, .. }) = self.parts.get_mut(document.part) {
            *body = lines;
        }
    }
}

/// The bytes before the first `end` that has no backslash.
fn escaped_length(text: &str, end: char) -> Result<usize, Trouble> {
    let mut is_escaped = false;
    let found = text.find(|c| {
        let ends = c == end && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    });
    found.ok_or(Trouble::Unparsable)
}
