//! One name for a repository, whatever its path on each machine and however its remote is spelled.

/// Such as `github.com/acme/shop`. It never holds a remote's user name, password or query.
pub fn repository_of(remote: &str) -> String {
    let remote = remote.trim().split(['?', '#']).next().unwrap_or_default();
    let tidy = |path: &str| path.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned();
    let (authority, path) = match remote.split_once("://") {
        Some(("file", path)) => return tidy(path),
        Some((_, rest)) => {
            // A password may hold a slash.
            let rest = rest.rsplit('@').next().unwrap_or_default();
            rest.split_once('/').unwrap_or((rest, ""))
        }
        None => match remote.split_once(':').filter(|(host, _)| !host.contains('/')) {
            Some((host, path)) => (host.rsplit('@').next().unwrap_or_default(), path),
            None => return tidy(remote),
        },
    };
    let host = authority.split(':').next().unwrap_or_default().to_lowercase();
    let host = host.strip_prefix("www.").or(host.strip_prefix("ssh.")).unwrap_or(&host);
    format!("{host}/{}", tidy(path.trim_start_matches('/')).to_lowercase())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_spelling_is_one_repository() {
        for remote in [
            "https://GitLab.example/Team/sub/Shop.git/",
            "git@gitlab.example:team/sub/shop.git",
            "ssh://git@gitlab.example:2222/team/sub/shop",
            "https://gitlab.example/team/sub/shop?token=1",
        ] {
            assert_eq!(repository_of(remote), "gitlab.example/team/sub/shop", "{remote}");
        }
        assert_eq!(repository_of("file:///srv/Shop.git"), repository_of("/srv/Shop/.git"));
    }

    proptest! {
        #![proptest_config(crate::board::seeded(256))]
        #[test]
        fn credentials_never_show(user in "[a-z@.]{1,9}", password in "[A-Za-z0-9/@:%+=]{0,20}") {
            prop_assert_eq!(repository_of(&format!("https://{user}:{password}@host/a/b.git")), "host/a/b");
        }
    }
}
