//! What a checkout holds that exists nowhere else, beyond what `git status` shows.

use std::path::PathBuf;

use super::Checkout;
use super::call::{GitError, fields};
use super::checkout::path_of;

/// How far along the trunk a squashed copy of a branch is looked for.
const MAX_TRUNK_COMMITS: &str = "--max-count=2000";
const PLAIN_PATCH: [&str; 4] = ["--patch", "--no-renames", "--full-index", "--unified=0"];

impl Checkout {
    /// The subjects of commits that no other branch, remote or tag has, unless the trunk has their changes.
    /// `landed` are commits that are known to be safe elsewhere.
    pub async fn own_commits(&self, recorded_base: Option<&str>, landed: &[String]) -> Result<Vec<String>, GitError> {
        if self.commit("HEAD").await?.is_none() {
            return Ok(Vec::new());
        }
        let branch = self.branch().await?;
        let own = branch.iter().map(|branch| format!("--exclude={branch}"));
        let listing = self.git(["rev-list", "--oneline", "--no-color", "HEAD", "--not"]).args(landed).args(own);
        let listing = listing.args(["--branches", "--remotes", "--tags", "--"]).text().await?;
        // A detached HEAD's commits would really be gone, so for them a likeness is not enough.
        if let Some(branch) = branch.filter(|_| !listing.is_empty()) {
            let own_tip = self.commit(&format!("refs/heads/{branch}")).await?;
            let trunks = [self.trunk(recorded_base).await?, self.trunk(None).await?];
            let mut tips: Vec<String> = trunks.into_iter().flatten().flat_map(|trunk| trunk.tips).collect();
            tips.sort();
            tips.dedup();
            for tip in tips.iter().filter(|tip| Some(*tip) != own_tip.as_ref()) {
                if self.adds_nothing_to(tip).await || self.was_copied_to(tip).await? {
                    return Ok(Vec::new());
                }
            }
        }
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// Merging would change no file. A git before 2.38 cannot tell.
    async fn adds_nothing_to(&self, trunk: &str) -> bool {
        let merged = self.git(["merge-tree", "--write-tree", trunk, "HEAD"]).text().await;
        let tree = self.git(["rev-parse", &format!("{trunk}^{{tree}}")]).text().await;
        merged.is_ok_and(|merged| tree.is_ok_and(|tree| tree == merged))
    }

    /// As one squashed commit, or commit by commit. This holds even if the trunk has changed those lines since.
    async fn was_copied_to(&self, trunk: &str) -> Result<bool, GitError> {
        let Some(fork) = self.merge_base("HEAD", &[trunk.to_owned()]).await? else { return Ok(false) };
        let uncopied = self.git(["rev-list", "--cherry-pick", "--right-only", &format!("{trunk}...HEAD"), "--"]);
        if uncopied.text().await?.is_empty() {
            return Ok(true);
        }
        let whole = self.git(["diff-tree"]).args(PLAIN_PATCH).args([&fork, "HEAD", "--"]).bytes().await?;
        let Some(whole) = self.patch_ids(whole).await?.pop() else { return Ok(false) };
        // A squashed copy must touch each of the branch's files, so any one of them narrows the search.
        let changed = self.git(["diff-tree", "-r", "-z", "--name-only", &fork, "HEAD", "--"]).bytes().await?;
        let search =
            self.git(["--literal-pathspecs", "rev-list", MAX_TRUNK_COMMITS, &format!("{fork}..{trunk}"), "--"]);
        let commits = search.args(fields(&changed).take(1).map(path_of)).bytes().await?;
        let patches = match self.git(["diff-tree", "--stdin"]).args(PLAIN_PATCH).input(commits).bytes().await {
            Err(GitError::TooMuch(newest)) => newest,
            patches => patches?,
        };
        Ok(self.patch_ids(patches).await?.contains(&whole))
    }

    async fn patch_ids(&self, patches: Vec<u8>) -> Result<Vec<String>, GitError> {
        let listing = self.git(["patch-id", "--stable"]).input(patches).text().await?;
        Ok(listing.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect())
    }

    /// Files that were changed after git was told not to look at them.
    pub async fn hidden_changes(&self) -> Result<Vec<PathBuf>, GitError> {
        let listing = self.git(["ls-files", "-z", "-v", "--stage"]).bytes().await?;
        let flagged = fields(&listing).filter(|entry| entry[0] == b'S' || entry[0].is_ascii_lowercase());
        let parse = |entry: &[u8]| {
            let (head, path) = entry.split_at(memchr::memchr(b'\t', entry)?);
            Some((str::from_utf8(head).ok()?.split(' ').nth(2)?.to_owned(), path_of(&path[1..])))
        };
        let is_file = |path: &PathBuf| self.top.join(path).symlink_metadata().is_ok_and(|file| file.is_file());
        let present: Vec<_> = flagged.filter_map(parse).filter(|(_, path)| is_file(path)).collect();
        let mut changed = Vec::new();
        for part in present.chunks(500) {
            let ids = self.git(["hash-object", "--"]).args(part.iter().map(|(_, path)| path)).text().await?;
            changed
                .extend(part.iter().zip(ids.lines()).filter(|((old, _), new)| old != new).map(|(it, _)| it.1.clone()));
        }
        Ok(changed)
    }

    /// A command of git's that has stopped half-way.
    pub fn unfinished_command(&self) -> Option<&'static str> {
        let marks = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("BISECT_LOG", "bisect"),
        ];
        marks.into_iter().find(|(mark, _)| self.git_dir.join(mark).exists()).map(|(_, command)| command)
    }
}
