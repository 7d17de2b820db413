//! The host and the repository in a remote's address.

use tokio::process::Command;

use crate::board::github::Repo;
use crate::host;

#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    pub repo: Repo,
    /// Its host may then be a name from `~/.ssh/config`.
    pub is_ssh: bool,
}

impl Address {
    /// `https://HOST/OWNER/NAME.git`, `ssh://git@HOST:22/OWNER/NAME` or `git@HOST:OWNER/NAME`. Credentials are dropped.
    pub fn parse(url: &str) -> Option<Self> {
        let (authority, path, is_ssh) = match url.trim().split_once("://") {
            Some((scheme, rest)) => rest.split_once('/').map(|(host, path)| (host, path, scheme.contains("ssh")))?,
            None => url.trim().split_once(':').map(|(host, path)| (host, path, true))?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        let path = path.trim_matches('/');
        Some(Self { repo: on_host(host, path.strip_suffix(".git").unwrap_or(path))?, is_ssh })
    }

    /// The repository on the host that ssh would really connect to. This connects to nothing.
    pub async fn unaliased(&self) -> Option<Repo> {
        let settings = host::run(Command::new("ssh").args(["-G", "--", self.repo.host()])).await.ok()?;
        on_host(settings.lines().find_map(|line| line.strip_prefix("hostname "))?, self.repo.name())
    }
}

fn on_host(host: &str, name: &str) -> Option<Repo> {
    let is_github = ["www.github.com", "ssh.github.com"].iter().any(|other| host.eq_ignore_ascii_case(other));
    Repo::new(if is_github { "github.com" } else { host }, name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_spelling_of_a_remote_is_one_repository() {
        let name = |url| Address::parse(url).map(|address| address.repo.to_string());
        for url in [
            "https://github.com/Example/Project",
            " https://me:secret@www.GitHub.com/example/project.git/ ",
            "git://github.com/example/project.git",
            "git@github.com:example/project.git",
            "github.com:/example/project",
            "ssh://git@ssh.github.com:443/example/project.git",
        ] {
            assert_eq!(name(url).as_deref(), Some("example/project"), "{url}");
        }
        assert_eq!(name("git@git.example.com:a/b.js.git").as_deref(), Some("git.example.com/a/b.js"));
        for url in ["/srv/a/b.git", "../a:b/c", "file:///a/b", "https://host/group/sub/name", "git@-oX:a/b", "h:../.."]
        {
            assert_eq!(name(url), None, "{url}");
        }
    }

    proptest! {
        #![proptest_config(crate::board::seeded(256))]

        #[test]
        fn no_address_gives_a_flag_a_secret_or_a_path(url in "(https://|ssh://)?(u:SECRET@)?[a\\-. ]{0,4}[:/][a./?# -]{0,8}") {
            if let Some(Address { repo, .. }) = Address::parse(&url) {
                prop_assert!(!repo.host().starts_with('-') && !repo.to_string().contains("secret"));
                prop_assert!(repo.name().split('/').count() == 2 && !repo.name().contains(['?', '#', ' ']));
                prop_assert!(repo.name().split('/').all(|part| part != ".."));
            }
        }
    }
}
