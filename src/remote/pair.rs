//! One folder here and its counterpart on a server. All that andon knows of the two lies in the pair's home.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::ssh::Ssh;
use super::{WRAPPER, folder, quoted};
use crate::config::{Places, Remote, lasting_program, write_private};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::Checkout;

const FILE: &str = "pair.json";
const BUILD_OUTPUT: &str = "target node_modules dist build .build .next .nuxt .turbo .gradle .venv venv __pycache__ \
    .tox .mypy_cache .pytest_cache .ruff_cache _build .zig-cache zig-out .DS_Store";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pair {
    pub id: u64,
    pub settings: Remote,
    pub(super) home: PathBuf,
    pub(super) local: PathBuf,
    /// Absolute, or from the home on the server.
    pub(super) remote: PathBuf,
    /// Names, of which some begin with `*`.
    pub(super) ignored: Vec<String>,
    pub(super) claude_dir: PathBuf,
}

impl Pair {
    /// For work in `dir`. Only its own checkout is synced, however much the remote's folder holds.
    pub async fn around(dir: &Path, settings: &Remote, places: &Places) -> Result<Self> {
        let checkout = Checkout::around(dir);
        let top = checkout.as_ref().map_or(dir, |checkout| &checkout.top);
        let local = if top.starts_with(&settings.local) { top } else { Path::new(&settings.local) };
        let remote = settings.counterpart(local).filter(|_| dir.starts_with(local)).ok_or_else(|| {
            let message =
                format!("{} is not within {}, the folder of {}", dir.display(), settings.local, settings.name);
            Error::new(ErrorKind::Conflict, message, "Add a remote for that folder, with `andon remote add`.")
        })?;
        if remote.file_name().is_none() || std::env::home_dir().is_some_and(|home| home.starts_with(local)) {
            let hint = "Start it in a project's folder, and give the remote a folder of its own on the server.";
            return Err(Error::new(ErrorKind::Conflict, "A whole home folder would be synced", hint));
        }
        // Whatever its name, a folder that git tracks files in is no build output.
        let tracked = match &checkout {
            Some(checkout) => checkout.tracked_paths().await.unwrap_or_default(),
            None => String::new(),
        };
        let in_use: HashSet<&str> =
            tracked.split(['\0', '/']).chain(settings.include.iter().map(String::as_str)).collect();
        let output = BUILD_OUTPUT.split(' ').filter(|name| !in_use.contains(name));
        let ignored =
            output.chain([".git", folder::MARKER]).map(str::to_owned).chain(settings.ignore.clone()).collect();
        let id = xxh3_64(format!("{:?}", (&settings.ssh, local, &remote, settings.sync)).as_bytes());
        let (home, claude_dir) = (Self::home_of(id, places), places.claude_dir.clone());
        Ok(Self { id, settings: settings.clone(), home, local: local.to_owned(), remote, ignored, claude_dir })
    }

    pub(super) fn home_of(id: u64, places: &Places) -> PathBuf {
        places.remotes_dir().join(format!("{id:016x}"))
    }

    /// Gives the program for Claude Code to take as its shell.
    pub fn install(&self) -> Result<PathBuf> {
        // Two cards may start in one folder at one instant.
        static WRITING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = WRITING.lock();
        let file = self.home.join(FILE);
        write_private(&file, &serde_json::to_vec(self).map_err(|cause| Error::file("write", &file, cause))?)?;
        let shell = self.home.join("bash");
        let script =
            format!("#!/bin/sh\nexec {} {WRAPPER} {} \"$@\"\n", quoted(lasting_program()?), quoted(&self.home));
        if fs::read_to_string(&shell).ok().as_ref() != Some(&script) {
            write_private(&shell, script.as_bytes())?;
        }
        let runnable = fs::set_permissions(&shell, fs::Permissions::from_mode(0o700));
        runnable.map_err(|cause| Error::file("write", &shell, cause)).map(|()| shell)
    }

    pub(super) fn read(home: &Path) -> Result<Self> {
        let file = home.join(FILE);
        let bytes = fs::read(&file).map_err(|cause| Error::file("read", &file, cause))?;
        serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", &file, cause))
    }

    pub(super) fn ssh(&self) -> Ssh {
        Ssh::new(&self.settings.ssh, self.home.parent().unwrap_or(&self.home))
    }

    /// What the model must know, to write commands that work there.
    pub fn briefing(&self) -> String {
        format!(
            "Your Bash commands run on the server {}, in a copy of {} that is synced before and after each one. Your \
             other tools work on this machine. The copy may have another path, so use relative paths in commands. A \
             command that calls git or gh runs whole on this machine, so keep those apart from builds and tests. The \
             server has no .git. These names are not synced, so read what is in them with Bash: {}.",
            self.settings.name,
            self.local.display(),
            self.ignored.join(" ")
        )
    }
}
