//! A webhook of the person's own, signed as the Standard Webhooks specification says.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use super::{Failure, Message, http};
use crate::config::notifications::Channel;

pub async fn send(channel: &Channel, message: &Message) -> Result<(), Failure> {
    let event = if message.cards.is_empty() { "test" } else { "cards.waiting" };
    let body = json!({"type": event, "timestamp": message.at, "data": message}).to_string();
    let sent_at = jiff::Timestamp::now().as_second();
    let signature = sign(&channel.get("secret").signing_key().unwrap_or_default(), &message.id, sent_at, &body);
    let prepare = |request: reqwest::RequestBuilder| {
        request
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", sent_at)
            .header("webhook-signature", signature)
    };
    http::post_json(http::address(channel.get("url"))?, body, prepare).await?.verdict()
}

fn sign(key: &[u8], id: &str, sent_at: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    format!("v1,{}", BASE64_STANDARD.encode(mac.chain_update(format!("{id}.{sent_at}.{body}")).finalize().into_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_standards_own_example() {
        let key = BASE64_STANDARD.decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let signature = sign(&key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#);
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
