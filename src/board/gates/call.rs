//! A tool call as gates see it, and what they need to know of the machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Among the variables, the path of andon's program. No shell variable can have this name.
pub const OWN_PROGRAM: &str = "andon's program";

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub tool: String,
    pub dir: PathBuf,
    /// For a tool that runs a shell command.
    pub command: Option<String>,
    /// For a tool that names its files.
    pub files: Vec<(String, Access)>,
    /// Its input names a setting that turns hooks off or sends them elsewhere.
    pub names_hook_setting: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// A read, if there is such a file. Otherwise the word was no path.
    ReadIfThere,
    Write,
    /// A write, if the path's parent is a folder.
    WriteInside,
    /// It goes away, with all that is in it.
    Remove,
}

#[derive(Debug, Clone)]
pub struct Touch {
    pub path: PathBuf,
    pub access: Access,
    pub is_sure: bool,
}

#[derive(Clone)]
pub struct Checkout {
    pub root: PathBuf,
    /// The main checkout, which differs for a worktree.
    pub main: PathBuf,
}

pub trait Disk {
    /// Follows `..` and symlinks, also where the end of the path does not exist.
    fn resolve(&self, path: &Path) -> PathBuf;
    fn names_in(&self, folder: &Path) -> Vec<String>;
    fn exists(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    /// The nearest one that holds this path.
    fn checkout(&self, path: &Path) -> Option<Checkout>;
}

pub struct Machine<'a> {
    pub disk: &'a dyn Disk,
    /// Those that a command can be trusted to see as andon does, such as `HOME`.
    pub variables: BTreeMap<String, String>,
}

impl Machine<'_> {
    pub fn with_home(&self, path: &str) -> String {
        let rest = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        rest.zip(self.variables.get("HOME")).map_or(path.to_owned(), |(rest, home)| format!("{home}{rest}"))
    }
}
