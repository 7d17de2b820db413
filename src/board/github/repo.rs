//! A repository on a GitHub host.

use std::fmt;

/// Both parts are in lower case, as GitHub ignores case, and hold only characters that are safe in an address.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Repo {
    host: String,
    name: String,
}

impl Repo {
    /// `name` is `owner/name`.
    pub fn new(host: &str, name: &str) -> Option<Self> {
        let plain = |text: &str, extra: &str| {
            text.len() <= 253
                && !text.trim_matches('.').is_empty()
                && text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
        };
        let (owner, short) = name.split_once('/')?;
        (plain(host, ".-:") && !host.starts_with('-') && plain(owner, "._-") && plain(short, "._-"))
            .then(|| Self { host: host.to_ascii_lowercase(), name: name.to_ascii_lowercase() })
    }

    /// The repository of a page such as `https://HOST/OWNER/NAME/pull/1`.
    pub fn of_page(url: &str) -> Option<Self> {
        let mut parts = url.split_once("://")?.1.split('/');
        Self::new(parts.next()?, &format!("{}/{}", parts.next()?, parts.next()?))
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    /// `owner/name`.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn owner_and_name(&self) -> (&str, &str) {
        self.name.split_once('/').unwrap_or_default()
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.as_str() {
            "github.com" => out.write_str(&self.name),
            host => write!(out, "{host}/{}", self.name),
        }
    }
}
