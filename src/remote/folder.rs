//! Knows the folder on the server again. A sync program takes an emptied folder for a wish to delete everything.

use serde::{Deserialize, Serialize};

use super::{Pair, quoted};
use crate::host::RunError;
use crate::host::git::WORKTREES_FOLDER;

pub const MARKER: &str = ".andon-sync";
/// Beside the sync program's own files, which are lost with it when someone clears the cache.
const CLAIM: &str = "claimed";

/// What the folder was like after the last pass.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Likeness {
    /// The marker's inode and time of change, which no copy of it has. Empty before the first pass.
    pub identity: String,
    /// Some of its files, since `rm -r *` spares the marker.
    pub witnesses: Vec<String>,
}

pub struct Sighting {
    /// Of all that is synced there.
    pub digest: Option<String>,
}

/// Several times quicker than a pass.
fn digest(pair: &Pair) -> String {
    let names = pair.ignored.iter().map(|name| format!("-o -name {}", quoted(name.replace('*', "[!.]*"))));
    let ignored = format!("-path ./{WORKTREES_FOLDER} {}", names.collect::<Vec<_>>().join(" "));
    format!(r"$(find . \( {ignored} \) -prune -o -printf '%p %i %s %C@\n' 2>/dev/null | cksum)")
}

fn identity() -> String {
    format!("$(stat -c '%i %.9Z' {MARKER} 2>/dev/null || stat -f '%i %Fc' {MARKER} 2>/dev/null)")
}

fn enter(pair: &Pair) -> String {
    format!("cd && CDPATH= cd -- {} 2>/dev/null", quoted(&pair.remote))
}

/// The sync program's own files on the server, from the home there.
pub fn state_dir(pair: &Pair) -> String {
    format!(".cache/andon/{:016x}", pair.id)
}

impl Likeness {
    /// A shell condition that enters the folder. It fails if that is another, or has lost nine tenths of the witnesses.
    pub fn test(&self, pair: &Pair) -> String {
        let witnesses: Vec<_> = self.witnesses.iter().map(quoted).collect();
        format!(
            r#"[ -e ~/{}/{CLAIM} ] && {} && [ "{}" = {} ] && (n=0; for f in {}; do [ -e "$f" ] && n=$((n + 1)); done; [ $n -ge {} ])"#,
            state_dir(pair),
            enter(pair),
            identity(),
            quoted(&self.identity),
            witnesses.join(" "),
            witnesses.len().div_ceil(10)
        )
    }

    /// `None` unless it is the same folder.
    pub async fn look(&self, pair: &Pair, with_digest: bool) -> Result<Option<Sighting>, RunError> {
        let digest = if with_digest { digest(pair) } else { String::new() };
        let answer = pair.ssh().run(&format!("echo; if {}; then echo same {digest}; fi", self.test(pair))).await?;
        let digest = answer.strip_prefix("same").filter(|_| !self.identity.is_empty());
        // The sum ends with the length, which is 0 where `find` lacks `-printf`.
        Ok(digest
            .map(|sum| Sighting { digest: Some(sum.to_owned()).filter(|sum| !sum.is_empty() && !sum.ends_with(" 0")) }))
    }

    /// Makes the folder if need be, and has the server forget every earlier pass.
    pub async fn claim(pair: &Pair) -> Result<Self, RunError> {
        let (state, folder) = (state_dir(pair), quoted(&pair.remote));
        let script = format!(
            "cd && mkdir -p -- {folder} && (umask 077 && mkdir -p {state}) && rm -f {state}/{{ar,fp,lk,sc,tm}}* && \
             : > {state}/{CLAIM} && {} && \
             rm -f {MARKER} && echo 'andon syncs this folder.' > {MARKER} && echo && echo \"{}\"",
            enter(pair),
            identity()
        );
        Ok(Self { identity: pair.ssh().run(&script).await?, witnesses: Vec::new() })
    }
}
