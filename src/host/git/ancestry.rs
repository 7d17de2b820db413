//! Where a branch began, and what it has beyond other commits.

use super::Checkout;
use super::call::GitError;

impl Checkout {
    /// The branch that this one was made from, without its remote's name.
    pub async fn began_from(&self, branch: &str) -> Result<Option<String>, GitError> {
        let own = format!("refs/heads/{branch}");
        let log = self.git(["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", &own, "--"]).text().await?;
        let start = match log.lines().find_map(|line| line.strip_prefix("branch: Created from ")) {
            // These stand for something else by now.
            Some(start) if start == "HEAD" || start == "@" || start.contains("@{") => return Ok(None),
            Some(start) => {
                let name = self.git(["rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options"]);
                name.args([start]).answer().await?.unwrap_or_default()
            }
            // The reflog comes first, since `git push -u` changes the upstream.
            None => self.git(["for-each-ref", "--format=%(upstream)", &own]).text().await?,
        };
        let at_remote = || Some(start.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        Ok(start.strip_prefix("refs/heads/").or_else(at_remote).map(str::to_owned))
    }

    /// Those of these whole commit ids that are here.
    pub async fn known(&self, commits: &[String]) -> Result<Vec<String>, GitError> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let listing = self.git(["rev-list", "--no-walk", "--ignore-missing"]).args(commits).args(["--"]).text().await?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// How many commits `tip` has that the others lack.
    pub async fn count_beyond(&self, tip: &str, others: &[String]) -> Result<u64, GitError> {
        let count = self.git(["rev-list", "--count", tip, "--not"]).args(others).args(["--"]).text().await?;
        Ok(count.parse().unwrap_or_default())
    }
}
