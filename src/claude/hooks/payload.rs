//! The fields of a hook's payload, as far as it can be read. A large one arrives cut short.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};

use crate::claude::fields::{self, Raw};
use crate::claude::skim::Json;

#[derive(Default)]
pub struct Payload<'a> {
    fields: HashMap<String, Json<'a>>,
    pub is_whole: bool,
}

impl<'a> Payload<'a> {
    pub fn read(json: &'a str) -> Self {
        let mut payload = Self::default();
        let mut reader = serde_json::Deserializer::from_str(json.trim_start_matches('\u{feff}'));
        payload.is_whole = reader.deserialize_map(&mut payload).is_ok();
        payload
    }

    pub fn raw(&self, name: &str) -> Raw<'a> {
        self.fields.get(name).copied()
    }

    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        fields::text(self.raw(name)?)
    }

    pub fn session(&self) -> Option<String> {
        self.text("session_id")
            .map(Cow::into_owned)
            .filter(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)))
    }

    pub fn input(&self) -> &str {
        self.raw("tool_input").map_or("null", Json::get)
    }
}

/// Fills the map as it goes, so that an error loses only what follows it.
impl<'de> Visitor<'de> for &mut Payload<'de> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((name, value)) = map.next_entry()? {
            self.fields.insert(name, value);
        }
        Ok(())
    }
}
