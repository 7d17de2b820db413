//! Where branches have really been pushed, from the reflogs. A branch's upstream may only be where it began.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Repository;
use super::call::GitError;

/// The newest, of all branches together.
const MAX_ENTRIES: &str = "--max-count=20000";

/// Each name is that of a remote-tracking branch, such as `origin/fix`.
#[derive(Debug, Default, PartialEq)]
pub struct Pushes {
    /// By local branch, what a commit that was made on it was pushed to, newest first.
    of_branch: BTreeMap<String, Vec<String>>,
    all: BTreeSet<String>,
}

impl Repository {
    pub async fn pushes(&self) -> Result<Pushes, GitError> {
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gD %gs", MAX_ENTRIES];
        let of = |refs| self.git(log).args([refs, "--"]).text();
        let (local, remote) = tokio::try_join!(of("--branches"), of("--remotes"))?;
        Ok(Pushes::read(&local, &remote))
    }
}

/// The commit, the branch, the second, and what was done.
fn entries<'a>(log: &'a str, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str, u64, &'a str)> {
    log.lines().filter_map(move |line| {
        let (commit, (name, rest)) =
            line.split_once(' ').and_then(|(commit, rest)| Some((commit, rest.split_once("@{")?)))?;
        let (at, deed) = rest.split_once("} ")?;
        Some((commit, name.strip_prefix(prefix).unwrap_or(name), at.parse().ok()?, deed))
    })
}

impl Pushes {
    fn read(local: &str, remote: &str) -> Self {
        let is_own_work = |deed: &str| {
            let only_moves =
                ["branch:", "Branch:", "reset:", "clone:", "fetch"].iter().any(|verb| deed.starts_with(verb));
            !only_moves && (deed.starts_with("commit") || !deed.ends_with("Fast-forward"))
        };
        let mut made = HashMap::<_, Vec<_>>::new();
        for (commit, branch, at, _) in entries(local, "refs/heads/").filter(|(.., deed)| is_own_work(deed)) {
            made.entry(commit).or_default().push((branch, at));
        }
        let mut pushes = Self::default();
        for (commit, target, at, _) in entries(remote, "refs/remotes/").filter(|(.., deed)| *deed == "update by push") {
            pushes.all.insert(target.to_owned());
            for (branch, _) in made.get(commit).into_iter().flatten().filter(|(_, made_at)| *made_at <= at) {
                let targets = pushes.of_branch.entry((*branch).to_owned()).or_default();
                if !targets.iter().any(|known| known == target) {
                    targets.push(target.to_owned());
                }
            }
        }
        pushes
    }

    pub fn of(&self, branch: &str) -> impl Iterator<Item = &str> {
        self.of_branch.get(branch).into_iter().flatten().map(String::as_str)
    }

    pub fn has_pushed_to(&self, remote: &str, branch: &str) -> bool {
        self.all.contains(&format!("{remote}/{branch}"))
    }
}
