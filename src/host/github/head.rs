//! The status and the headers that `gh api --include` prints before a body.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::board::Time;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quota {
    pub limit: u64,
    pub remaining: u64,
    pub resets_at: Time,
}

#[derive(Debug, PartialEq)]
pub struct Head {
    pub status: u16,
    /// An Enterprise server may have none.
    pub quota: Option<Quota>,
    retry_after: Option<Duration>,
}

impl Head {
    /// With the body. `None` if no server answered.
    pub fn split(mut output: Vec<u8>) -> Option<(Self, Vec<u8>)> {
        let end = memchr::memmem::find(&output, b"\n\r\n")?;
        let text = String::from_utf8_lossy(&output[..end]);
        let number = |wanted: &str| {
            let mut headers = text.lines().filter_map(|line| line.split_once(':'));
            headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.trim().parse::<u64>().ok()
        };
        let quota = || {
            let resets_at = Time::default() + Duration::from_secs(number("x-ratelimit-reset")?);
            Some(Quota { limit: number("x-ratelimit-limit")?, remaining: number("x-ratelimit-remaining")?, resets_at })
        };
        let status = text.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        let head = Self { status, quota: quota(), retry_after: number("retry-after").map(Duration::from_secs) };
        output.drain(..end + 3);
        Some((head, output))
    }

    /// Before when GitHub forbids another request, if it says so.
    pub fn retry_at(&self, now: Time) -> Option<Time> {
        let reset = self.quota.filter(|quota| quota.remaining == 0).map(|quota| quota.resets_at);
        self.retry_after.map(|wait| now + wait).max(reset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_from_the_headers() {
        let retry_at = |headers: &str| {
            let (head, body) = Head::split(format!("HTTP/2.0 403 Forbidden\n{headers}\r\n{{\n\r\n}}").into()).unwrap();
            assert_eq!((head.status, &body[..]), (403, &b"{\n\r\n}"[..]));
            head.retry_at(Time::from_millis(1000)).map(Time::millis)
        };
        let quota =
            |left| format!("X-Ratelimit-Limit: 5000\r\nX-Ratelimit-Remaining: {left}\r\nX-Ratelimit-Reset: 90\r\n");
        assert_eq!(retry_at(""), None);
        assert_eq!(retry_at(&quota(1)), None);
        assert_eq!(retry_at(&quota(0)), Some(90_000));
        assert_eq!(retry_at(&(quota(1) + "Retry-After: 30\r\n")), Some(31_000));
        assert_eq!(Head::split("error connecting\n\r\n".into()), None);
    }
}
