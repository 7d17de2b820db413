//! A repository's remotes, and where each branch is pushed.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::call::GitError;
use super::{REFTABLE, Repository};

#[derive(Debug, Clone, Default)]
pub struct Remotes {
    /// The value of each key that counts: a remote's first address, and otherwise the last.
    settings: BTreeMap<String, String>,
    /// What `git remote -v` prints, which has applied `insteadOf`.
    listing: String,
}

impl Repository {
    /// When its config last changed, or a push or a fetch moved a remote-tracking branch.
    pub fn remotes_changed_at(&self) -> Option<SystemTime> {
        let folders_in = |dir: PathBuf| {
            let entries = fs::read_dir(dir).into_iter().flatten().flatten();
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
        };
        let remotes = folders_in(self.common_dir.join("refs/remotes"));
        let paths = remotes.flat_map(|remote| folders_in(remote.clone()).chain([remote]));
        paths
            .chain(["config", REFTABLE].map(|name| self.common_dir.join(name)))
            .filter_map(|path| path.metadata().ok()?.modified().ok())
            .max()
    }

    pub async fn remotes(&self) -> Result<Remotes, GitError> {
        let (settings, listing) = tokio::try_join!(
            self.git(["config", "-z", "--get-regexp", r"^(remote|branch|push)\."]).answer(),
            self.git(["remote", "-v"]).text(),
        )?;
        let entries = settings.iter().flat_map(|all| all.split('\0')).filter_map(|entry| entry.split_once('\n'));
        let mut settings = BTreeMap::<String, String>::new();
        for (key, value) in entries {
            let known = settings.entry(key.to_owned()).or_default();
            // An empty address clears those before it.
            if known.is_empty() || value.is_empty() || !(key.ends_with(".url") || key.ends_with(".pushurl")) {
                value.clone_into(known);
            }
        }
        Ok(Remotes { settings, listing })
    }
}

impl Remotes {
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(String::as_str)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.settings.keys().filter_map(|key| key.strip_prefix("remote.")?.strip_suffix(".url"))
    }

    /// As gh chooses the base: what `gh repo set-default` set, and else by the usual names, a fork's parent first.
    pub fn names_by_preference(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.names().collect();
        names.sort_by_key(|name| {
            let is_default = self.setting(&format!("remote.{name}.gh-resolved")).is_some();
            (!is_default, ["upstream", "github", "origin"].map(|usual| *name != usual))
        });
        names
    }

    /// As it was written, and as git rewrites it. A branch may name an address in place of a remote.
    pub fn addresses<'a>(&'a self, remote: &'a str, for_push: bool) -> impl Iterator<Item = &'a str> {
        let written = |key: &str| self.setting(&format!("remote.{remote}.{key}"));
        let written = written("pushurl").filter(|_| for_push).or_else(|| written("url")).unwrap_or(remote);
        let mark = if for_push { " (push)" } else { " (fetch)" };
        let rewritten = move |line: &'a str| Some(line.strip_prefix(remote)?.strip_prefix('\t')?.split_once(mark)?.0);
        std::iter::once(written).chain(self.listing.lines().filter_map(rewritten))
    }

    /// The remote and the branch there that a branch follows.
    pub fn upstream(&self, branch: &str) -> Option<(&str, &str)> {
        let remote = self.setting(&format!("branch.{branch}.remote")).filter(|remote| *remote != ".")?;
        Some((remote, self.setting(&format!("branch.{branch}.merge"))?.strip_prefix("refs/heads/")?))
    }

    /// Only if the person has said where pushes go.
    pub fn push_remote(&self, branch: &str) -> Option<&str> {
        self.setting(&format!("branch.{branch}.pushremote")).or_else(|| self.setting("remote.pushdefault"))
    }
}
