//! What the service runs, and what it takes along from the shell that installs it.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use indexmap::IndexSet;

use crate::config::{Places, lasting_program};
use crate::error::{Error, ErrorKind, Result};

pub const ARGUMENTS: [&str; 2] = ["serve", "--service"];

/// They say where things are, and outlast a login. Others belong to one terminal, or may hold secrets.
const CARRIED: [&str; 20] = [
    "ANDON_LOG",
    "BROWSER",
    "EDITOR",
    "GH_CONFIG_DIR",
    "GH_HOST",
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "NODE_EXTRA_CA_CERTS",
    "SHELL",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "TMUX_TMPDIR",
    "TZ",
    "VISUAL",
    "WSL_DISTRO_NAME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];
/// Without variables that begin so, Claude Code or gh may not be logged in, or not get through.
const MISSED: [&str; 7] = [
    "ANTHROPIC_",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "HTTPS_PROXY",
    "https_proxy",
];

pub struct Definition {
    pub program: String,
    pub variables: BTreeMap<&'static str, String>,
}

impl Definition {
    pub fn here(places: &Places) -> Result<Self> {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let path = set("PATH").unwrap_or_default();
        let folders: IndexSet<_> = std::env::split_paths(&path).filter(|dir| dir.is_absolute()).collect();
        let resolved = [
            ("PATH", std::env::join_paths(folders).ok().filter(|path| !path.is_empty())),
            ("ANDON_HOME", places.chosen_home.clone().map(Into::into)),
            // Claude Code keeps its login elsewhere once this is set, even to the default.
            ("CLAUDE_CONFIG_DIR", set("CLAUDE_CONFIG_DIR").map(|_| places.claude_dir.clone().into())),
        ];
        let all = CARRIED.into_iter().map(|name| (name, set(name))).chain(resolved);
        let variables = all.filter_map(|(name, value)| Some(plain(name, &value?).map(|value| (name, value))));
        let variables = variables.collect::<Result<_>>()?;
        Ok(Self { program: plain("The path of andon", lasting_program()?.as_os_str())?, variables })
    }
}

fn plain(what: &str, value: &OsStr) -> Result<String> {
    value.to_str().filter(|text| !text.contains(char::is_control)).map(str::to_owned).ok_or_else(|| {
        let message = format!("{what} is not one line of UTF-8 text, which is all that a service can be given");
        Error::new(ErrorKind::Invalid, message, "Change it, and install again.")
    })
}

pub fn secrets_left_out() -> Vec<String> {
    let set = std::env::vars_os().filter(|(_, value)| !value.is_empty());
    let names = set.filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| MISSED.iter().any(|start| name.starts_with(start))).collect()
}
