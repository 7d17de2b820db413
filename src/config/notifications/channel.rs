//! One `[notifications.channels.NAME]` table. Each value but the kind is a secret, so no message quotes one.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use toml::Spanned;
use utoipa::ToSchema;

use crate::config::file::Mistake;

const MAX_NAME_CHARS: usize = 32;
const MAX_VALUE_BYTES: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChannelKind {
    Ntfy,
    Pushover,
    Slack,
    Discord,
    Webhook,
    Desktop,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Channel {
    pub kind: ChannelKind,
    values: BTreeMap<&'static str, Secret>,
}

/// It can be neither printed nor serialized by accident.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Secret(String);

/// A value that a kind of channel takes.
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    /// What stands in for it. A field without one is required.
    pub default: Option<&'static str>,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    Address,
    Server,
    Topic,
    PushoverKey,
    Token,
    SigningKey,
}

pub(super) type RawChannel = BTreeMap<Spanned<String>, toml::Value>;

impl ChannelKind {
    pub const ALL: [Self; 6] = [Self::Ntfy, Self::Pushover, Self::Slack, Self::Discord, Self::Webhook, Self::Desktop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ntfy => "ntfy",
            Self::Pushover => "pushover",
            Self::Slack => "slack",
            Self::Discord => "discord",
            Self::Webhook => "webhook",
            Self::Desktop => "desktop",
        }
    }

    pub fn fields(self) -> Vec<Field> {
        let field = |key, label, shape, default| Field { key, label, default, shape };
        let webhook = field("url", "Webhook URL", Shape::Address, None);
        match self {
            Self::Ntfy => vec![
                field("topic", "Topic", Shape::Topic, None),
                field("url", "Server", Shape::Server, Some("https://ntfy.sh")),
                field("token", "Access token", Shape::Token, Some("")),
            ],
            Self::Pushover => vec![
                field("user", "User key", Shape::PushoverKey, None),
                field("token", "Application token", Shape::PushoverKey, None),
                field("url", "API address", Shape::Address, Some("https://api.pushover.net/1/messages.json")),
            ],
            Self::Slack | Self::Discord => vec![webhook],
            Self::Webhook => vec![webhook, field("secret", "Signing secret", Shape::SigningKey, None)],
            Self::Desktop => Vec::new(),
        }
    }
}

impl FromStr for ChannelKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("kind must be one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl Channel {
    pub(super) fn new(name: &Spanned<String>, mut raw: RawChannel) -> Result<Self, Mistake> {
        let (start, name) = (name.span().start, name.get_ref());
        if !is_word(name, MAX_NAME_CHARS) {
            return Err((start, format!("a channel's name must be 1 to {MAX_NAME_CHARS} letters, digits, - or _")));
        }
        let mistake = |at, cause: &str| (at, format!("in the channel {name}, {cause}"));
        let mut take = |key: &str| match raw.remove_entry(key) {
            Some((key, toml::Value::String(text))) => Ok((key.span().start, text.trim().to_owned())),
            Some((key, _)) => Err(mistake(key.span().start, &format!("{} must be text in quotes", key.get_ref()))),
            None => Ok((start, String::new())),
        };
        let (at, kind) = take("kind")?;
        let kind: ChannelKind = kind.parse().map_err(|cause: String| mistake(at, &cause))?;
        let mut values = BTreeMap::new();
        for Field { key, default, shape, .. } in kind.fields() {
            let value = match take(key)? {
                (at, text) if text.is_empty() => {
                    Secret(default.ok_or_else(|| mistake(at, &format!("{key} is missing")))?.to_owned())
                }
                (at, text) => {
                    shape.check(Secret(text)).map_err(|rule| mistake(at, &format!("{key} must be {rule}")))?
                }
            };
            values.insert(key, value);
        }
        if let Some(stray) = raw.keys().next() {
            let keys: String = kind.fields().iter().map(|field| format!(", {}", field.key)).collect();
            return Err(mistake(stray.span().start, &format!("the only keys are kind{keys}")));
        }
        Ok(Self { kind, values })
    }

    /// Empty for a key that its kind does not have.
    pub fn get(&self, key: &str) -> &Secret {
        static NONE: Secret = Secret(String::new());
        self.values.get(key).unwrap_or(&NONE)
    }
}

impl Secret {
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// The bytes of a Standard Webhooks secret.
    pub fn signing_key(&self) -> Option<Vec<u8>> {
        let key = BASE64_STANDARD.decode(self.0.strip_prefix("whsec_").unwrap_or(&self.0)).ok();
        key.filter(|key| (24..=64).contains(&key.len()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(secret)")
    }
}

impl Shape {
    fn check(self, value: Secret) -> Result<Secret, &'static str> {
        let text = value.reveal();
        let url = reqwest::Url::parse(text).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && !text.contains(char::is_whitespace));
        let (fits, rule) = match self {
            _ if text.len() > MAX_VALUE_BYTES => (false, "at most 2,000 bytes long"),
            Self::Address => (url.is_some(), "an address that starts with https:// or http://"),
            // ntfy would take a path for a topic, and publish our whole request there.
            Self::Server => {
                (url.is_some_and(|url| url.path() == "/"), "a server's address with no topic, such as https://ntfy.sh")
            }
            Self::Topic => (is_word(text, 64), "1 to 64 letters, digits, - or _"),
            Self::PushoverKey => {
                (text.len() == 30 && text.bytes().all(|byte| byte.is_ascii_alphanumeric()), "30 letters and digits")
            }
            Self::Token => (text.bytes().all(|byte| byte.is_ascii_graphic()), "one word of ASCII"),
            Self::SigningKey => (
                value.signing_key().is_some(),
                "whsec_ and then 24 to 64 bytes in Base64, such as from `openssl rand -base64 32`",
            ),
        };
        if fits { Ok(value) } else { Err(rule) }
    }
}

fn is_word(text: &str, max_chars: usize) -> bool {
    (1..=max_chars).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}
