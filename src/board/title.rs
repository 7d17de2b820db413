//! The title of a card that nobody named in andon, and the titles that a card had before.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::activity::Thread;
use super::observed::Session;
use super::subject::Subject;
use super::text::{one_line, opening_tag, prefix};
use super::{Card, Task, Time, TimelineEntry, TimelineKind};

const MAX_CHARS: usize = 160;
pub(super) const MAX_FORMER_TITLES: usize = 20;
/// Until a prompt comes this long after its start, Claude Code's own titles for a session are still settling.
const OPENING: Duration = Duration::from_mins(1);

/// A title for the subject that began at a time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Titled {
    pub at: Time,
    pub title: String,
}

pub struct Chosen {
    pub title: Option<String>,
    /// A person gave it in Claude Code.
    pub named: bool,
    pub has_own_words: bool,
    /// Empty until the subject changes. Then the first title, and one for each change.
    pub subjects: Box<[Titled]>,
}

/// `threads` are oldest first. Of two titles of one kind, the newer wins.
pub fn choose(card: &Card, threads: &[Thread], first_prompt: Option<&str>, follows_subject: bool) -> Chosen {
    let newest_first = || threads.iter().rev();
    let recorded = |pick: fn(&Session) -> &Option<String>| {
        newest_first().filter_map(move |thread| pick(thread.session?).as_deref())
    };
    let jobs = || newest_first().filter_map(|thread| thread.job);
    let of_jobs = jobs().filter_map(|job| Some((job.name.as_deref().filter(|name| !is_hex_id(name, &job.id))?, job)));
    let of_processes =
        newest_first().filter_map(|thread| thread.process.filter(|process| !process.background)?.name.as_deref());
    let by_person = |name: &str| recorded(|session| &session.carried_title).all(|carried| carried != name);
    let names: Vec<(&str, bool)> = of_jobs
        .map(|(name, job)| (name, !job.named_itself && by_person(name)))
        .chain(recorded(|session| &session.custom_title).chain(of_processes).map(|name| (name, by_person(name))))
        .chain(recorded(|session| &session.ai_title).chain(recorded(|session| &session.summary)).map(|it| (it, false)))
        .filter(|(name, _)| opening_tag(name).is_none() && !one_line(name, MAX_CHARS).is_empty())
        .collect();
    let given = names.iter().find(|(_, by_person)| *by_person);
    let title = (given.into_iter().chain(&names).map(|(name, _)| *name))
        .chain(first_prompt)
        .chain(threads.iter().filter_map(|thread| thread.session?.first_command.as_deref()))
        .map(|text| one_line(text, MAX_CHARS))
        .find(|title| !title.is_empty());

    // A fork carries whatever title its parent had, and a job may be named by the start of its prompt.
    let has_own_words = given.or(names.first()).is_some_and(|(name, _)| {
        let is_jobs = jobs().any(|job| job.name.as_deref() == Some(name));
        by_person(name) && !(is_jobs && first_prompt.is_some_and(|prompt| is_cut_from(prompt, name)))
    });

    let changes = if follows_subject && given.is_none() { changes(threads) } else { Vec::new() };
    let Some((last, earlier)) = changes.split_last() else {
        return Chosen { title, named: given.is_some(), has_own_words, subjects: Box::default() };
    };
    let present = Titled { at: last.at, title: best_wording(card, last) };
    let first = title.map(|title| Titled { at: Time::default(), title });
    let earlier = earlier.iter().map(|subject| Titled { at: subject.at, title: subject.title.clone() });
    Chosen {
        title: Some(present.title.clone()),
        named: false,
        has_own_words: card.choices.title_by_model.as_ref().is_some_and(|written| written.at == last.at),
        subjects: first.into_iter().chain(earlier).chain([present]).collect(),
    }
}

/// Those of the newest session that has any title of its own.
fn changes<'a>(threads: &[Thread<'a>]) -> Vec<&'a Subject> {
    let has_title = |session: &&Session| {
        let titles = [&session.ai_title, &session.summary, &session.carried_title];
        !session.subjects.is_empty() || titles.iter().any(|title| title.is_some())
    };
    let Some(session) = threads.iter().rev().filter_map(|thread| thread.session).find(has_title) else {
        return Vec::new();
    };
    // The title that a fork or a checkpoint was given stands for all that it copied.
    let is_its_own = |subject: &&Subject| session.carried_title.is_none() || Some(subject.at) > session.started_at;
    session.subjects.iter().filter(is_its_own).collect()
}

fn best_wording(card: &Card, subject: &Subject) -> String {
    let by_model = card.choices.title_by_model.as_ref().filter(|written| written.at == subject.at);
    let standings = card.links.pull_requests.iter().filter_map(|pr| pr.standing.as_deref());
    let own = standings.filter(|pr| pr.opened_at >= subject.at && subject.is_named_by(&pr.title));
    let by_pull_request = own.min_by_key(|pr| pr.opened_at).map(|pr| &pr.title);
    one_line(by_model.map(|written| &written.title).or(by_pull_request).unwrap_or(&subject.title), MAX_CHARS)
}

fn is_cut_from(prompt: &str, name: &str) -> bool {
    let letters = |text: &str| prefix(text, 2000).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(prompt).contains(&letters(name))
}

/// A respawned job is named for its id.
fn is_hex_id(name: &str, id: &str) -> bool {
    name == id && name.len() == 8 && name.chars().all(|c| c.is_ascii_hexdigit())
}

impl Card {
    /// A person, or an issue, gave it its title.
    pub fn is_named(&self) -> bool {
        self.choices.name.is_some() || self.links.issue.is_some() || self.facts.named
    }

    /// When the subject began, if the title follows a change of it.
    pub fn subject_since(&self) -> Option<Time> {
        self.facts.subjects.last().map(|subject| subject.at).filter(|_| !self.is_named())
    }

    /// The title that its task or its first prompt gave it, before anybody named it.
    pub(super) fn opening_title(&self) -> Option<String> {
        let of_task = self.choices.task.as_ref().filter(|task| !task.is_blank()).map(Task::title);
        of_task.or_else(|| Some(one_line(self.facts.first_prompt.as_deref()?, MAX_CHARS)))
    }

    pub(super) fn keep_former_title(&mut self, title: &str) {
        let former = &mut self.choices.former_titles;
        former.retain(|known| known != title);
        former.push(title.to_owned());
        // The first is what people remember it by.
        if former.len() > MAX_FORMER_TITLES {
            former.remove(1);
        }
    }
}

/// Keeps the titles that the card has lost since `before`, even those that nobody saw, and gives a line for each.
/// In a machine's very first scan, titles change only because of the order of reading.
pub(super) fn remember(before: Option<&Card>, card: &mut Card, is_first_scan: bool, now: Time) -> Vec<TimelineEntry> {
    let facts = &card.facts;
    let is_opening = facts.began_at.zip(facts.prompted_at).is_none_or(|(began, last)| last.since(began) < OPENING);
    let is_deliberate = card.is_named() || card.subject_since().is_some();
    let was_real =
        |before: &&Card| before.facts.first_prompt.is_some() || before.is_named() || before.subject_since().is_some();
    let lost = before.filter(was_real).filter(|_| is_deliberate || !(is_opening || is_first_scan));

    let seen_until = lost.map(|before| before.facts.subjects.last().map_or(Time::default(), |subject| subject.at));
    let subjects = if card.is_named() { &[][..] } else { &facts.subjects[..] };
    let mut unseen: Vec<Titled> = subjects.iter().filter(|subject| Some(subject.at) > seen_until).cloned().collect();
    let is_new_subject = !unseen.is_empty();
    if !is_new_subject {
        unseen.push(Titled { at: now, title: card.title().to_owned() });
    }
    // A rename in andon writes a line of its own.
    let is_told = before.is_some_and(|before| before.choices.name != card.choices.name);
    let (mut current, mut entries) = (lost.map(|before| before.title().to_owned()), Vec::new());
    for Titled { at, title } in unseen {
        if let Some(old) = current.take().filter(|old| old.to_lowercase() != title.to_lowercase()) {
            card.keep_former_title(&old);
            let what = if is_new_subject { "subject" } else { "title" };
            let text = format!("The {what} changed from “{old}” to “{title}”.");
            entries.extend((!is_told).then(|| TimelineEntry::new(TimelineKind::Edited, at.min(now), text)));
        }
        current = Some(title);
    }
    entries
}
