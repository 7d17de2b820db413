//! The title of a card that nobody named in andon.

use super::activity::Thread;
use super::observed::Session;
use super::text::{one_line, opening_tag};

const MAX_CHARS: usize = 160;

/// `threads` are oldest first. Of two titles of one kind, the newer wins.
pub fn choose(threads: &[Thread], first_prompt: Option<&str>) -> Option<String> {
    let newest_first = || threads.iter().rev();
    let recorded = |pick: fn(&Session) -> &Option<String>| {
        newest_first().filter_map(move |thread| pick(thread.session?).as_deref())
    };
    let names = newest_first()
        .filter_map(|thread| thread.job.and_then(|job| job.name.as_deref().filter(|name| !is_hex_id(name, &job.id))))
        .chain(recorded(|session| &session.custom_title))
        .chain(
            newest_first().filter_map(|thread| thread.process.filter(|process| !process.background)?.name.as_deref()),
        )
        .chain(recorded(|session| &session.ai_title))
        .chain(recorded(|session| &session.summary));
    names
        .filter(|name| opening_tag(name).is_none())
        .chain(first_prompt)
        .chain(threads.iter().filter_map(|thread| thread.session?.first_command.as_deref()))
        .map(|text| one_line(text, MAX_CHARS))
        .find(|title| !title.is_empty())
}

/// A respawned job is named for its id.
fn is_hex_id(name: &str, id: &str) -> bool {
    name == id && name.len() == 8 && name.chars().all(|c| c.is_ascii_hexdigit())
}
