//! What a release promises to every later one. `docs/compatibility.md` says how these tests are kept up.

mod interfaces;
mod schema;
mod stores;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::support::repository;

type Facts = BTreeSet<String>;

fn promised(name: &str) -> PathBuf {
    repository().join("tests/promises").join(name)
}

/// Each line of the file must still hold, and each fact must be in it. Only adding is done for you.
#[track_caller]
fn keep(name: &str, facts: &Facts) {
    let frozen: Facts = fs::read_to_string(promised(name)).unwrap_or_default().lines().map(str::to_owned).collect();
    let broken: Vec<_> = frozen.difference(facts).collect();
    assert!(broken.is_empty(), "{name} promises what no longer holds: {broken:#?}");
    let new: Vec<_> = facts.difference(&frozen).collect();
    if std::env::var_os("ANDON_PROMISE").is_some() {
        fs::write(promised(name), facts.iter().flat_map(|fact| [fact, "\n"]).collect::<String>()).unwrap();
    } else {
        assert!(new.is_empty(), "{name} lacks {new:#?}\nTo promise these, run: ANDON_PROMISE=1 cargo test promises");
    }
}
