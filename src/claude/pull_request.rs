//! Pull request links, as transcripts and jobs record them.

use crate::board::PullRequest;

/// Reads `https://HOST/OWNER/NAME/pull/NUMBER`. The link is rebuilt from checked parts, as a page will follow it.
pub fn from_url(url: &str) -> Option<PullRequest> {
    let (scheme, rest) = url.trim().split_once("://").filter(|(scheme, _)| matches!(*scheme, "https" | "http"))?;
    let (path, tail) = rest.split_once("/pull/")?;
    let (host, repo) = path.split_once('/')?;
    let number = tail.split(['/', '#', '?']).next()?.parse().ok()?;
    let plain = |text: &str, extra: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c));
    (plain(host, ".-:") && plain(repo, "._-/") && repo.contains('/') && path.len() <= 300).then(|| PullRequest {
        repo: repo.to_owned(),
        number,
        url: format!("{scheme}://{path}/pull/{number}"),
        ..PullRequest::default()
    })
}
