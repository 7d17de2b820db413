//! One POST to a service, and what its answer means.

use std::error::Error;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, StatusCode, Url, redirect};

use super::{Failure, Outlook};
use crate::config::notifications::Secret;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: usize = 16 << 10;

pub struct Answer {
    pub status: StatusCode,
    /// Null unless it is JSON.
    pub body: serde_json::Value,
    retry_after: Option<Duration>,
}

pub fn address(url: &Secret) -> Result<Url, Failure> {
    Url::parse(url.reveal()).map_err(|_| Failure::new("Its address is not valid", Outlook::Refused))
}

pub async fn post_json(
    url: Url,
    body: String,
    prepare: impl FnOnce(RequestBuilder) -> RequestBuilder,
) -> Result<Answer, Failure> {
    let request = client(&url).await?.post(url).header(CONTENT_TYPE, "application/json").body(body);
    let mut response = prepare(request).send().await.map_err(unreached)?;
    let (status, retry_after) = (response.status(), retry_after(response.headers()));
    let mut body = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await
        && body.len() < MAX_ANSWER_BYTES
    {
        body.extend_from_slice(&chunk);
    }
    Ok(Answer { status, body: serde_json::from_slice(&body).unwrap_or_default(), retry_after })
}

/// Made for each message, so that an idle server holds no certificates and no connection.
async fn client(url: &Url) -> Result<Client, Failure> {
    let agent = concat!("andon/", env!("CARGO_PKG_VERSION"));
    // A redirect would hand the secrets in the request to whoever it names.
    let mut builder = Client::builder().redirect(redirect::Policy::none()).timeout(TIME_LIMIT).user_agent(agent);
    if url.scheme() == "http" {
        // A proxy could read all of it.
        builder = builder.no_proxy().tls_certs_only([]);
    }
    let built = tokio::task::spawn_blocking(move || builder.build().ok()).await.ok().flatten();
    built.ok_or_else(|| Failure::new("This machine's certificates could not be loaded", Outlook::Retry(None)))
}

fn unreached(error: reqwest::Error) -> Failure {
    let first: &dyn Error = &error;
    let causes: String =
        std::iter::successors(first.source(), |cause| (*cause).source()).map(ToString::to_string).collect();
    let cause = match () {
        () if error.is_timeout() => "It did not answer in time",
        () if causes.contains("certificate") => "Its certificate is not trusted",
        () if causes.contains("dns error") => "Its host name was not found",
        () if error.is_connect() => "No connection to it could be made",
        () => "The connection to it broke",
    };
    Failure::new(cause, Outlook::Retry(None))
}

/// It is a number of seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until =
        || Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp().as_second() - jiff::Timestamp::now().as_second());
    Duration::try_from_secs_f64(text.parse().ok().or_else(|| Some(until()? as f64))?).ok()
}

impl Answer {
    /// The meaning that HTTP gives its status.
    pub fn verdict(&self) -> Result<(), Failure> {
        let (meaning, outlook) = match self.status.as_u16() {
            200..300 => return Ok(()),
            300..=399 => ("It redirects, which andon does not follow", Outlook::Refused),
            401 | 403 => ("It refused the credentials", Outlook::Refused),
            404 => ("It does not know that address", Outlook::Refused),
            410 => ("That address is no longer in use", Outlook::Gone),
            429 => ("It takes no more messages for now", Outlook::Retry(self.retry_after)),
            408 | 500.. => ("It is having trouble", Outlook::Retry(self.retry_after)),
            _ => ("It refused the message", Outlook::Refused),
        };
        Err(self.failure(meaning, outlook))
    }

    /// Slack and Discord say 404 for a webhook that was deleted, and block those who keep trying it.
    pub fn chat_verdict(&self) -> Result<(), Failure> {
        match self.status {
            StatusCode::NOT_FOUND => Err(self.failure("That webhook does not exist", Outlook::Gone)),
            _ => self.verdict(),
        }
    }

    pub fn failure(&self, meaning: &str, outlook: Outlook) -> Failure {
        Failure::new(format!("{meaning} (HTTP {})", self.status.as_u16()), outlook)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let seconds = |text: &str| {
            retry_after(&HeaderMap::from_iter([(RETRY_AFTER, text.parse().unwrap())])).map(|wait| wait.as_secs_f64())
        };
        assert_eq!([seconds("7"), seconds("0.5")], [Some(7.0), Some(0.5)]);
        assert!(seconds("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > 1e9);
        for useless in ["-1", "NaN", "1e99", "soon", "Thu, 01 Jan 2015 00:00:00 GMT"] {
            assert_eq!(seconds(useless), None, "{useless}");
        }
    }
}
