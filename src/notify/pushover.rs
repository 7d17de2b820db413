//! Pushover. It blocks an address that repeats a request after any 4xx, or that opens more than two connections.

use serde_json::json;
use tokio::sync::Semaphore;

use super::{Failure, Message, Outlook, http};
use crate::config::notifications::Channel;

const MAX_URL_CHARS: usize = 512;

static CONNECTIONS: Semaphore = Semaphore::const_new(2);

pub async fn send(channel: &Channel, message: &Message) -> Result<(), Failure> {
    let mut body = json!({
        "token": channel.get("token").reveal(),
        "user": channel.get("user").reveal(),
        "title": message.title,
        "message": message.body,
    });
    if let Some(url) = message.url.as_deref().filter(|url| url.chars().count() <= MAX_URL_CHARS) {
        (body["url"], body["url_title"]) = (url.into(), "Open in andon".into());
    }
    let _connection = CONNECTIONS.acquire().await;
    let answer = http::post_json(http::address(channel.get("url"))?, body.to_string(), |request| request).await?;
    let meaning = match answer.status.as_u16() {
        200..300 if answer.body["status"] == 1 => return Ok(()),
        429 => "This month's messages are used up",
        _ if answer.body["token"] == "invalid" => "It does not know the application token",
        _ if answer.body["user"] == "invalid" => "It does not know the user key, or the user has no device",
        200..300 | 400..500 => "It refused the message",
        _ => return answer.verdict(),
    };
    Err(answer.failure(meaning, Outlook::Refused))
}
