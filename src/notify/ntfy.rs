//! ntfy. Its JSON form keeps the topic out of the address, and a person's text out of the headers.

use serde_json::json;

use super::{Failure, Message, http};
use crate::config::notifications::Channel;

pub async fn send(channel: &Channel, message: &Message) -> Result<(), Failure> {
    let body = json!({
        "topic": channel.get("topic").reveal(),
        // The server decodes `=?…?=` in a title as a mail header. A word joiner stops that, and does not show.
        "title": message.title.replace("=?", "=\u{2060}?"),
        "message": message.body,
        "click": message.url,
        "priority": if message.is_urgent { 4 } else { 3 },
    });
    let url = http::address(channel.get("url"))?;
    let token = channel.get("token").reveal();
    let sign_in =
        |request: reqwest::RequestBuilder| if token.is_empty() { request } else { request.bearer_auth(token) };
    http::post_json(url, body.to_string(), sign_in).await?.verdict()
}
