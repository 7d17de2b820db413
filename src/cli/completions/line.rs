//! A command line that is still being typed, so that its last word may be empty or inside a quote.

use super::Shell;

pub struct Line {
    /// From the program on, without their quoting. The last is the one at the cursor.
    pub words: Vec<String>,
    open_quote: Option<char>,
}

impl Line {
    /// Nothing is expanded.
    pub fn read(text: &str, shell: Shell) -> Self {
        let (mut words, mut word, mut open_quote) = (Vec::new(), None::<String>, None);
        let mut letters = text.chars().peekable();
        while let Some(letter) = letters.next() {
            let escapes = |next: &char| match open_quote {
                None => true,
                Some('"') => "\"\\$`".contains(*next),
                Some(_) => shell == Shell::Fish && "'\\".contains(*next),
            };
            match letter {
                '\\' if letters.peek().is_some_and(escapes) => {
                    if let Some(next) = letters.next().filter(|next| *next != '\n') {
                        word.get_or_insert_default().push(next);
                    }
                }
                // Where two titles part, what they have in common may end in half of an escape.
                '\\' if letters.peek().is_none() && open_quote != Some('\'') => {}
                '"' | '\'' if open_quote.is_none_or(|open| open == letter) => {
                    open_quote = open_quote.xor(Some(letter));
                    word.get_or_insert_default();
                }
                ' ' | '\t' | '\n' if open_quote.is_none() => words.extend(word.take()),
                _ => word.get_or_insert_default().push(letter),
            }
        }
        let assignments = words.iter().take_while(|word| word.contains('=')).count();
        words.drain(..assignments);
        words.push(word.unwrap_or_default());
        Self { words, open_quote }
    }

    /// What bash must add to this line for its last word to be `word`. bash itself quotes nothing, but closes a quote.
    pub fn continuation(&self, word: &str) -> String {
        let typed = self.words.last().map_or(0, |typed| typed.chars().count());
        let escaped = |letter: char| match (self.open_quote, letter) {
            (Some('\''), '\'') => r"'\''".to_owned(),
            (Some('"'), '!') => r#""\!""#.to_owned(),
            (Some('"'), '"' | '\\' | '$' | '`') => format!("\\{letter}"),
            (None, _) if letter.is_ascii() && !letter.is_alphanumeric() && !"-_./,+%".contains(letter) => {
                format!("\\{letter}")
            }
            _ => letter.to_string(),
        };
        let rest: String = word.chars().skip(typed).map(escaped).collect();
        // At either end, bash would take such a quote for the one that opens or closes the word.
        let doubled = |is_there: bool| self.open_quote.filter(|_| is_there).map(String::from).unwrap_or_default();
        let is_quote = |letter| Some(letter) == self.open_quote;
        format!("{}{rest}{}", doubled(rest.starts_with(is_quote)), doubled(rest.ends_with(is_quote)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::board::seeded(512))]

        #[test]
        fn a_completed_word_is_read_back_as_it_was(word in r#"[ab板 '"\\$`!#~*;=:()]{1,8}"#, quote in r#"['"]?"#) {
            let typed = format!("andon show {quote}");
            let added = Line::read(&typed, Shell::Bash).continuation(&word);
            // As readline does, it adds a quote at either end unless one is there.
            let quote_unless = |is_there: bool| if is_there { "" } else { quote.as_str() };
            let (open, close) = (quote_unless(added.starts_with(&quote)), quote_unless(added.ends_with(&quote)));
            let (line, words) = (format!("andon show {open}{added}{close}"), ["andon", "show", &word].map(String::from));
            prop_assert_eq!(shlex::split(&line).unwrap_or_default(), &words);
            prop_assert_eq!(Line::read(&line, Shell::Bash).words, words);
        }
    }
}
