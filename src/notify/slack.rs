//! Slack's incoming webhooks. A person's text goes only where Slack reads no markup and finds no mention.

use serde_json::json;

use super::message::escaped;
use super::{Failure, Message, http};
use crate::board::text::as_entity;
use crate::config::notifications::Channel;

const MAX_HEADER_CHARS: usize = 150;
const MAX_SECTION_CHARS: usize = 3000;

pub async fn send(channel: &Channel, message: &Message) -> Result<(), Failure> {
    let safe = |text: &str, limit| escaped(text, limit, as_entity);
    let plain = |text: &str, limit| json!({"type": "plain_text", "text": safe(text, limit), "emoji": false});
    let link = |url: &String| format!("<{}|Open in andon>", safe(url, MAX_SECTION_CHARS - 20));
    let footer = message.url.as_ref().map_or("andon".to_owned(), link);
    let body = json!({
        // What a phone shows.
        "text": safe(&format!("{}\n{}", message.title, message.body), MAX_SECTION_CHARS),
        "mrkdwn": false,
        "parse": "none",
        "unfurl_links": false,
        "unfurl_media": false,
        "blocks": [
            {"type": "header", "text": plain(&message.title, MAX_HEADER_CHARS)},
            {"type": "section", "text": plain(&message.body, MAX_SECTION_CHARS)},
            {"type": "context", "elements": [{"type": "mrkdwn", "text": footer, "verbatim": true}]},
        ],
    });
    http::post_json(http::address(channel.get("url"))?, body.to_string(), |request| request).await?.chat_verdict()
}
