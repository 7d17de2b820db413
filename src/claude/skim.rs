//! Finds where the values of a JSON text lie, without decoding them. Nine tenths of a history are text that a board
//! never reads, and serde_json stops at every line break in it: this stops only at quotes.
//!
//! What is entered must be well formed. In what is passed over, only quotes and brackets must balance.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use wide::u8x32;

/// The text of one value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub fn get(self) -> &'a str {
        self.0
    }

    /// `None` also if this is no object.
    pub fn field(self, wanted: &str) -> Option<Self> {
        let (mut skimmer, mut found) = (Skimmer::new(self.0), None);
        skimmer.object(|name, skimmer| if name == wanted { skimmer.take(&mut found) } else { skimmer.pass() })?;
        found
    }
}

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(raw: &'a RawValue) -> Self {
        Self(raw.get())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self::from)
    }
}

/// Each step gives `None` if the text is malformed.
pub struct Skimmer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Skimmer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The first byte of what comes next, or `None` at the end.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// `read` gets each name as it is written, and must take, pass or enter its value.
    pub fn object(&mut self, mut read: impl FnMut(&'a str, &mut Self) -> Option<()>) -> Option<()> {
        self.list(b'{', b'}', |skimmer| {
            skimmer.expect(b'"')?;
            let start = skimmer.at;
            skimmer.leave_string()?;
            let name = &skimmer.text[start..skimmer.at - 1];
            skimmer.expect(b':')?;
            read(name, skimmer)
        })
    }

    pub fn array(&mut self, read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.list(b'[', b']', read)
    }

    /// A null leaves the slot empty.
    #[inline]
    pub fn take(&mut self, slot: &mut Option<Json<'a>>) -> Option<()> {
        self.peek()?;
        let start = self.at;
        self.pass()?;
        *slot = Some(Json(&self.text[start..self.at])).filter(|json| json.0 != "null");
        Some(())
    }

    pub fn pass(&mut self) -> Option<()> {
        let first = self.peek()?;
        self.at += 1;
        match first {
            b'"' => self.leave_string(),
            b'{' | b'[' => self.leave_brackets(),
            b'-' | b'0'..=b'9' | b't' | b'f' | b'n' => {
                let rest = self.text.as_bytes()[self.at..].iter();
                self.at +=
                    rest.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')).count();
                Some(())
            }
            _ => None,
        }
    }

    #[inline]
    fn list(&mut self, open: u8, close: u8, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.expect(open)?;
        if self.expect(close).is_some() {
            return Some(());
        }
        loop {
            read(self)?;
            if self.expect(b',').is_none() {
                return self.expect(close);
            }
        }
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    #[inline(always)]
    fn leave_string(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        loop {
            let quote = self.at + likely_end(&bytes[self.at..])?;
            self.at = quote + 1;
            if bytes[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 {
                return Some(());
            }
        }
    }

    fn leave_brackets(&mut self) -> Option<()> {
        let mut depth = 1_usize;
        while depth > 0 {
            let byte = *self.text.as_bytes().get(self.at)?;
            self.at += 1;
            match byte {
                b'"' => self.leave_string()?,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
        }
        Some(())
    }
}

/// The first quote that is not plainly escaped. Most strings are so short that calling `memchr` would cost more.
#[inline(always)]
fn likely_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    while let Some(chunk) = bytes[at..].first_chunk() {
        let places = |byte| u8x32::from_array(*chunk).simd_eq(u8x32::splat(byte)).to_bitmask();
        let backslashes = places(b'\\');
        let lone_backslashes = backslashes & !(backslashes << 1) & !1;
        let quotes = places(b'"') & !(lone_backslashes << 1);
        if quotes != 0 {
            return Some(at + quotes.trailing_zeros() as usize);
        }
        at += chunk.len();
    }
    Some(at + bytes[at..].iter().position(|byte| *byte == b'"')?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Map, Value};

    use super::{Json, Skimmer};

    fn objects() -> impl Strategy<Value = Value> {
        let text = r#"[a"\\{}\[\],:é\n ]{0,40}"#;
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            Just(Value::from(-1.5e300)),
            text.prop_map(Value::from)
        ];
        let object = |values: BoxedStrategy<Value>| {
            prop::collection::vec(("[a-c]{0,2}", values), 0..5).prop_map(|fields| Map::from_iter(fields).into())
        };
        let nested = leaf.prop_recursive(4, 40, 4, move |inner| {
            prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), object(inner)]
        });
        object(nested.boxed())
    }

    fn fields(text: &str) -> Option<Value> {
        let (mut skimmer, mut fields) = (Skimmer::new(text), Map::new());
        skimmer.object(|name, skimmer| {
            let mut raw = None;
            skimmer.take(&mut raw)?;
            fields.insert(name.into(), serde_json::from_str(raw.map_or("null", Json::get)).unwrap_or_default());
            Some(())
        })?;
        skimmer.peek().is_none().then_some(fields.into())
    }

    proptest! {
        #![proptest_config(crate::board::seeded(256))]

        #[test]
        fn it_finds_what_serde_json_wrote(object in objects()) {
            prop_assert_eq!(fields(&object.to_string()), Some(object.clone()));
            prop_assert_eq!(fields(&format!("{object:#}")), Some(object));
        }

        #[test]
        fn a_row_that_broke_off_is_refused_also_with_the_next_row_behind_it(object in objects()) {
            let text = object.to_string();
            for (end, _) in text.char_indices().skip(1) {
                prop_assert_eq!(fields(&text[..end]), None);
                prop_assert_eq!(fields(&format!(r#"{}{{"type":"user","n":[1]}}"#, &text[..end])), None);
            }
        }
    }
}
