//! Discord's webhooks. It has no plain text, so each mark is escaped, and mentions are turned off.

use serde_json::json;

use super::message::escaped;
use super::{Failure, Message, http};
use crate::config::notifications::Channel;

const MAX_CONTENT_CHARS: usize = 2000;
const MAX_TITLE_CHARS: usize = 250;
const SUPPRESS_EMBEDS: u32 = 1 << 2;

pub async fn send(channel: &Channel, message: &Message) -> Result<(), Failure> {
    let literal = |c: char| if c.is_ascii_punctuation() { format!("\\{c}") } else { c.to_string() };
    let top = format!("**{}**\n", escaped(&message.title, MAX_TITLE_CHARS, literal));
    let bottom = message.url.as_ref().map(|url| format!("\n<{url}>")).unwrap_or_default();
    let room = MAX_CONTENT_CHARS.saturating_sub(top.encode_utf16().chain(bottom.encode_utf16()).count());
    let body = json!({
        "content": format!("{top}{}{bottom}", escaped(&message.body, room, literal)),
        "allowed_mentions": {"parse": []},
        "flags": SUPPRESS_EMBEDS,
    });
    let mut url = http::address(channel.get("url"))?;
    // A copied address names no version, and the default one gives Retry-After in milliseconds.
    url.set_path(&url.path().replacen("/api/webhooks/", "/api/v10/webhooks/", 1));
    // Otherwise it reports success for a message that it then fails to save.
    url.query_pairs_mut().append_pair("wait", "true");
    http::post_json(url, body.to_string(), |request| request).await?.chat_verdict()
}
