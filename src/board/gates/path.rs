//! Whether a file fits a gate's globs, and whether it lies in a project.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use super::call::{Access, Disk, Machine, Touch};
use super::shell::UNKNOWN;
use super::{Fit, wildcard};

/// How many of the files that a command's own glob names are looked at.
const MAX_MATCHES: usize = 1000;

/// A file that a call touches.
pub struct File {
    pub access: Access,
    fit: Fit,
    /// As it was written, and where that leads if it differs.
    forms: Vec<Form>,
}

struct Form {
    path: PathBuf,
    checkout: OnceCell<Option<PathBuf>>,
}

impl File {
    /// Several if the path is itself a glob.
    pub fn all_of(touch: &Touch, disk: &dyn Disk) -> Vec<Self> {
        if touch.access == Access::WriteInside && touch.path.parent().is_some_and(|target| !disk.is_folder(target)) {
            return Vec::new();
        }
        let fit = if touch.is_sure { Fit::Yes } else { Fit::Perhaps };
        let needs_to_exist = touch.access == Access::ReadIfThere;
        let counts = |path: &PathBuf| !needs_to_exist || path.to_string_lossy().contains(UNKNOWN) || disk.exists(path);
        let file = |path: PathBuf| {
            let mut paths = vec![without_dots(&path), disk.resolve(&path)];
            paths.dedup();
            let forms = paths.into_iter().map(|path| Form { path, checkout: OnceCell::new() }).collect();
            Self { access: if needs_to_exist { Access::Read } else { touch.access }, fit, forms }
        };
        [touch.path.clone()].into_iter().chain(globbed(&touch.path, disk)).filter(counts).map(file).collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.forms.iter().map(|form| form.path.as_path())
    }

    /// A glob that starts with `!` makes an exception. Also gives the form of the path that fits.
    pub fn fit(&self, globs: &[Glob], project: Option<&Path>, disk: &dyn Disk) -> Option<(Fit, &Path)> {
        let fits = self.forms.iter().filter_map(|form| {
            let fit = |glob: &Glob| glob.fit(form, self.access == Access::Remove && !glob.excepts, project, disk);
            let best = globs.iter().filter(|glob| !glob.excepts).map(fit).max().filter(|best| *best != Fit::No)?;
            let is_excepted = globs.iter().any(|glob| glob.excepts && fit(glob) == Fit::Yes);
            (!is_excepted).then_some((best.min(self.fit), form.path.as_path()))
        });
        fits.max_by_key(|(fit, _)| *fit)
    }
}

pub struct Glob {
    parts: Vec<String>,
    start: Start,
    excepts: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Root,
    /// The top of the checkout.
    Top,
    Anywhere,
}

impl Glob {
    pub fn check(text: &str) -> Result<(), String> {
        let problem = match wildcard::alternatives(text, ['{', ',', '}']) {
            None => "has too many alternatives",
            _ if text.matches('{').count() != text.matches('}').count() => "has a { without its }",
            _ if text.matches('[').count() > text.matches(']').count() => "has a [ without its ]",
            _ if text.contains('$') => "has a $, but variables are not expanded; ~/ is your home",
            _ if text.trim_start_matches('!').starts_with("..") => "starts with .., so give it in full",
            _ => return Ok(()),
        };
        Err(format!("the path {text:?} {problem}"))
    }

    pub fn all_of(text: &str, machine: &Machine) -> Vec<Self> {
        let (excepts, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let mut globs = Vec::new();
        for text in wildcard::alternatives(&machine.with_home(text), ['{', ',', '}']).unwrap_or_default() {
            let path = without_dots(Path::new(&text));
            if path.is_absolute() {
                let plain: PathBuf =
                    path.iter().take_while(|part| !wildcard::has_any(&part.to_string_lossy())).collect();
                let resolved = machine.disk.resolve(&plain).join(path.strip_prefix(&plain).unwrap_or(&path));
                globs.extend([&path, &resolved].map(|path| Self { parts: parts(path), start: Start::Root, excepts }));
            } else {
                let start = if text.starts_with("./") { Start::Top } else { Start::Anywhere };
                globs.push(Self { parts: parts(&path), start, excepts });
            }
        }
        globs
    }

    /// For a path of andon's own, in which no character is special.
    pub fn exactly(path: &Path, excepts: bool, disk: &dyn Disk) -> [Self; 2] {
        [path.to_owned(), disk.resolve(path)].map(|path| Self { parts: parts(&path), start: Start::Root, excepts })
    }

    fn fit(&self, form: &Form, takes_contents: bool, project: Option<&Path>, disk: &dyn Disk) -> Fit {
        let names = parts(&form.path);
        let from = |start: usize| covers(&self.parts, &names[start..], takes_contents);
        if self.start == Start::Root {
            // As in `$CONFIG/andon/config.toml`.
            let tail = names.rsplit(|name| name.contains(UNKNOWN)).next().unwrap_or_default();
            let may_end_so = tail.len() > 1 && tail.len() < names.len() && self.parts.ends_with(tail);
            return if from(0) { Fit::Yes } else { Fit::sure(may_end_so).min(Fit::Perhaps) };
        }
        let Some(last) = (0..names.len()).rfind(|start| from(*start)) else { return Fit::No };
        // The folders above a checkout say nothing about its files: `src/**` does not mean all of `~/src/shop`.
        let checkout = form.checkout.get_or_init(|| disk.checkout(form.path.parent()?).map(|found| found.root));
        let tops = project.filter(|project| form.path.starts_with(project)).into_iter().chain(checkout.as_deref());
        let mut tops = tops.map(|top| parts(top).len()).filter(|top| *top < names.len()).peekable();
        Fit::sure(match self.start {
            _ if tops.peek().is_none() => true,
            Start::Top => tops.any(from),
            _ => tops.any(|top| top <= last),
        })
    }
}

/// A glob that fits a folder fits all that is in it.
fn covers(glob: &[String], names: &[String], takes_contents: bool) -> bool {
    // How many parts of the glob the names so far may have used up.
    let mut used = vec![0];
    for name in names {
        let mut next = Vec::new();
        for mut at in used {
            let is_last = |at: usize| at + 1 == glob.len();
            while glob.get(at).is_some_and(|part| part == "**") && !is_last(at) {
                next.push(at);
                at += 1;
            }
            match glob.get(at) {
                Some(part) if part != name && !wildcard::matches(part, name) => {}
                Some(_) if !is_last(at) => next.push(at + 1),
                _ => return true,
            }
        }
        next.sort_unstable();
        next.dedup();
        if next.is_empty() {
            return false;
        }
        used = next;
    }
    takes_contents && used.iter().any(|at| *at > 0 && !glob[at - 1].starts_with('*'))
}

fn parts(path: &Path) -> Vec<String> {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let names = names.map(|name| name.as_os_str().to_string_lossy());
    // Its usual file system ignores case.
    names.map(|name| if cfg!(target_os = "macos") { name.to_lowercase() } else { name.into_owned() }).collect()
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            Component::CurDir => {}
            _ => plain.push(part),
        }
    }
    plain
}

fn globbed(path: &Path, disk: &dyn Disk) -> Vec<PathBuf> {
    if !wildcard::has_any(&path.to_string_lossy()) {
        return Vec::new();
    }
    let mut found = vec![PathBuf::new()];
    for part in path.iter().map(|part| part.to_string_lossy()) {
        let inside = |folder: &PathBuf| -> Vec<PathBuf> {
            if !wildcard::has_any(&part) {
                return vec![folder.join(&*part)];
            }
            let names = disk.names_in(folder).into_iter();
            let shown = names.filter(|name| part.starts_with('.') || !name.starts_with('.'));
            shown.filter(|name| wildcard::matches(&part, name)).map(|name| folder.join(name)).collect()
        };
        found = found.iter().flat_map(inside).take(MAX_MATCHES).collect();
    }
    found
}

/// The path, and where it would lie in the main checkout of each repository around it.
pub fn homes(path: &Path, disk: &dyn Disk) -> Vec<PathBuf> {
    let real = disk.resolve(path);
    let checkouts = std::iter::successors(disk.checkout(&real), |inner| disk.checkout(inner.root.parent()?));
    let moved = checkouts.filter_map(|checkout| Some(checkout.main.join(real.strip_prefix(&checkout.root).ok()?)));
    moved.chain([real.clone(), without_dots(path)]).collect()
}
