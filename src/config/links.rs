//! Follows the symlinks in a project's path, without waiting for a mount that hangs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

const LIMIT: Duration = Duration::from_secs(1);

static KNOWN: Mutex<BTreeMap<PathBuf, Answer>> = Mutex::new(BTreeMap::new());
static ANSWERED: Condvar = Condvar::new();

struct Answer {
    target: PathBuf,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Given,
    Awaited,
    /// Its thread has outlasted the limit. Until that one returns, it gets no other and nobody waits for it.
    Overdue,
}

/// A folder that does not exist keeps its spelling. One that does not answer keeps its last answer, if it had one.
pub(super) fn follow<'a>(paths: impl IntoIterator<Item = &'a mut PathBuf>) {
    follow_with(paths, look, LIMIT);
}

/// An accent is one character or two, and people cannot see which.
fn look(path: &Path) -> PathBuf {
    let spellings = path.to_str().into_iter().flat_map(|text| [text.nfc().collect::<String>(), text.nfd().collect()]);
    let mut all = std::iter::once(path.to_owned()).chain(spellings.map(PathBuf::from));
    all.find_map(|path| path.canonicalize().ok()).unwrap_or_else(|| path.to_owned())
}

fn follow_with<'a>(paths: impl IntoIterator<Item = &'a mut PathBuf>, look: fn(&Path) -> PathBuf, limit: Duration) {
    let paths: Vec<_> = paths.into_iter().collect();
    let lock = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    for path in paths.iter().map(|path| path.to_path_buf()) {
        let mut known = lock();
        let answer = known.entry(path.clone()).or_insert_with(|| Answer { target: path.clone(), state: State::Given });
        if answer.state == State::Given {
            answer.state = State::Awaited;
            std::thread::spawn(move || {
                let target = look(&path);
                lock().insert(path, Answer { target, state: State::Given });
                ANSWERED.notify_all();
            });
        }
    }
    let waited = ANSWERED
        .wait_timeout_while(lock(), limit, |known| paths.iter().any(|path| known[&**path].state == State::Awaited));
    let mut known = waited.unwrap_or_else(PoisonError::into_inner).0;
    for path in paths {
        let Some(answer) = known.get_mut(path) else { continue };
        if answer.state == State::Awaited {
            answer.state = State::Overdue;
        }
        path.clone_from(&answer.target);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_hangs_keeps_its_spelling_and_is_waited_for_only_once() {
        let look = |path: &Path| {
            if path == "/hung" {
                std::thread::sleep(Duration::from_hours(24));
            }
            path.join("target")
        };
        follow_with([&mut "/hung".into()], look, Duration::ZERO);
        let mut paths = ["/hung", "/link"].map(PathBuf::from);
        follow_with(&mut paths, look, Duration::from_hours(1));
        assert_eq!(paths, ["/hung", "/link/target"].map(PathBuf::from));
    }
}
