//! Chooses the commit that a piece of work is compared with.

use super::Checkout;
use super::call::GitError;
use crate::board::Time;
use crate::board::diff::Base;

const REMOTE_HEAD: &str = "refs/remotes/origin/HEAD";

/// The branch that work leaves and returns to.
pub(super) struct Trunk {
    name: Option<String>,
    /// Its tips here and at the remote, either of which may be ahead.
    pub tips: Vec<String>,
}

impl Checkout {
    /// The recorded branch or commit, else the remote's default branch, else `main` or `master`.
    pub(super) async fn trunk(&self, recorded: Option<&str>) -> Result<Option<Trunk>, GitError> {
        if let Some(name) = recorded {
            if let Some(trunk) = self.trunk_named(name).await? {
                return Ok(Some(trunk));
            }
            if name.bytes().all(|byte| byte.is_ascii_hexdigit())
                && let Some(commit) = self.commit(name).await?
            {
                return Ok(Some(Trunk { name: None, tips: vec![commit] }));
            }
        }
        let default = self.git(["symbolic-ref", "--quiet", REMOTE_HEAD]).answer().await?;
        let default = default.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        for name in default.into_iter().chain(["main", "master"]) {
            if let Some(trunk) = self.trunk_named(name).await? {
                return Ok(Some(trunk));
            }
        }
        Ok(None)
    }

    async fn trunk_named(&self, name: &str) -> Result<Option<Trunk>, GitError> {
        let refs = [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")];
        let listing = self.git(["for-each-ref", "--format=%(refname) %(objectname) %(upstream)"]).args(&refs);
        let mut tips = Vec::new();
        for line in listing.text().await?.lines() {
            let [found, tip, upstream] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            if refs.iter().any(|wanted| wanted == found) {
                tips.push(tip.to_owned());
                if !upstream.is_empty() && upstream != refs[1] {
                    tips.extend(self.commit(upstream).await?);
                }
            }
        }
        Ok((!tips.is_empty()).then(|| Trunk { name: Some(name.to_owned()), tips }))
    }

    /// For work that began at `began_at` and is now on `branch`, or at a detached HEAD.
    pub async fn base(&self, branch: Option<&str>, recorded: Option<&str>, began_at: Time) -> Result<Base, GitError> {
        let tip = branch.map_or_else(|| "HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
        let Some(tip) = self.commit(&tip).await? else { return Ok(Base { branch: None, commit: None }) };
        let trunk = self.trunk(recorded).await?;
        if let Some(trunk) = trunk.filter(|trunk| branch.is_none() || trunk.name.as_deref() != branch)
            && let Some(commit) = self.merge_base(&tip, &trunk.tips).await?
        {
            return Ok(Base { branch: trunk.name, commit: Some(commit) });
        }
        // On the trunk itself, what was pushed or was there before is not this card's work.
        let before = format!("--min-age={}", began_at.millis() / 1000);
        let earlier = self.git(["rev-list", "-1", "--first-parent", &before, &tip, "--"]).text().await?;
        let mut others = match branch {
            Some(branch) => self.trunk_named(branch).await?.map(|own| own.tips[1..].to_vec()).unwrap_or_default(),
            None => Vec::new(),
        };
        others.extend(Some(earlier).filter(|commit| !commit.is_empty()));
        Ok(Base { branch: None, commit: self.merge_base(&tip, &others).await? })
    }

    /// The newest commit that `tip` shares with any of the others.
    pub async fn merge_base(&self, tip: &str, others: &[String]) -> Result<Option<String>, GitError> {
        if others.is_empty() {
            return Ok(None);
        }
        self.git(["merge-base", tip]).args(others).answer().await
    }
}
