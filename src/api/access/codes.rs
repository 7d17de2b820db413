//! The codes that pair a device. One is short enough to type, so guesses are rationed.

use std::time::Duration;

use super::same;
use crate::board::Time;

const LIFE: Duration = Duration::from_secs(300);
const MAX_CODES: usize = 8;
/// Crockford's base 32, which has no I, L, O or U.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 8;
/// From everyone together, since an address behind a proxy proves nothing.
const MAX_MISSES: usize = 10;
pub const MISS_WINDOW: Duration = Duration::from_secs(60);

/// Times are the wall clock's, which also runs while the machine sleeps.
#[derive(Default)]
pub struct Codes {
    open: Vec<Code>,
    misses: Vec<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Code {
    symbols: String,
    pub expires_at: Time,
}

#[derive(Debug, PartialEq)]
pub enum Miss {
    Wrong,
    TooMany,
}

impl Code {
    pub fn text(&self) -> String {
        let (first, second) = self.symbols.split_at(LENGTH / 2);
        format!("{first}-{second}")
    }
}

impl Codes {
    pub fn issue(&mut self, now: Time) -> Code {
        let mut random = [0; LENGTH];
        getrandom::fill(&mut random).expect("the system has a source of random numbers");
        let symbols = random.iter().map(|byte| char::from(ALPHABET[usize::from(*byte) % ALPHABET.len()])).collect();
        let code = Code { symbols, expires_at: now + LIFE };
        self.put_back(code.clone());
        self.misses.clear();
        code
    }

    pub fn take(&mut self, typed: &str, now: Time) -> Result<Code, Miss> {
        self.misses.retain(|at| now.since(*at) < MISS_WINDOW);
        if self.misses.len() >= MAX_MISSES {
            return Err(Miss::TooMany);
        }
        let read = |symbol: char| match symbol.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            symbol => symbol,
        };
        let offered: String = typed.chars().filter(char::is_ascii_alphanumeric).map(read).collect();
        self.open.retain(|code| now < code.expires_at);
        let found = self.open.extract_if(.., |code| same(&code.symbols, &offered)).next();
        found.ok_or(Miss::Wrong).inspect_err(|_| self.misses.push(now))
    }

    pub fn put_back(&mut self, code: Code) {
        self.open.truncate(MAX_CODES - 1);
        self.open.insert(0, code);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_good_once_for_five_minutes_however_it_is_typed() {
        let (mut codes, start) = (Codes::default(), Time::from_millis(1_000_000));
        let (used, late) = (codes.issue(start), codes.issue(start));
        let typed = used.text().to_lowercase().replace('-', " – ").replace('0', "o").replace('1', "l");
        assert_eq!(codes.take(&typed, start + Duration::from_secs(299)), Ok(used));
        assert_eq!(codes.take(&typed, start), Err(Miss::Wrong));
        assert_eq!(codes.take(&late.text(), start + Duration::from_secs(300)), Err(Miss::Wrong));
    }

    #[test]
    fn after_ten_misses_even_the_right_code_waits_a_minute() {
        let (mut codes, start) = (Codes::default(), Time::from_millis(1_000_000));
        let code = codes.issue(start);
        for _ in 0..10 {
            assert_eq!(codes.take("", start), Err(Miss::Wrong));
        }
        assert_eq!(codes.take(&code.text(), start + Duration::from_secs(59)), Err(Miss::TooMany));
        assert_eq!(codes.take(&code.text(), start + Duration::from_secs(60)), Ok(code));
    }
}
