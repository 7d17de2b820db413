//! Notices when a conversation turns to something else. It hears each prompt, plan and task list once, in order, and
//! keeps a bounded state, so the result is the same however a transcript is read.
//!
//! New words alone prove nothing, since every step of a piece of work brings some. A request in new words is only a
//! candidate, which gathers evidence until it has enough or the old subject comes back.

mod prompt;
#[cfg(test)]
mod tests;
mod words;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::prompt::{Ask, Opening, Prompt, READ_BYTES};
use self::words::{Word, shared, telling};
use super::Time;
use super::text::prefix;

const MAX_CHANGES: usize = 8;
const MAX_WORDS: usize = 80;
/// A subject's first words are never displaced by later ones.
const FOUNDING_WORDS: usize = 16;
/// A subject with fewer words than this is too vague to be departed from.
const MIN_WORDS: usize = 3;
/// A subject of fewer prompts gives way only to an announcement.
const MIN_PROMPTS: u8 = 2;
/// A candidate is given up after this many prompts that name anything.
const PATIENCE: u8 = 4;
const LONG_PAUSE: Duration = Duration::from_hours(2);

/// A candidate needs this many signs, unless it is announced or planned.
const PROOF: u8 = 2;

/// What a conversation turned to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// When it was first asked for.
    pub at: Time,
    pub title: String,
    /// The start of what was said about it, for the newest subject only.
    pub brief: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Subjects {
    /// Oldest first. The subject that it began with is not among them.
    pub changes: Vec<Subject>,
    /// Those of the present subject, the most recently used last.
    words: Vec<Word>,
    prompts: u8,
    /// The last thing that happened was a commit, a pull request or thanks.
    is_wrapped_up: bool,
    /// The present title is a prompt's wording, which a plan may still improve on.
    is_provisional: bool,
    candidate: Option<Box<Candidate>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Candidate {
    subject: Subject,
    /// Only those that the present subject lacks.
    words: Vec<Word>,
    evidence: u8,
    prompts: u8,
    has_tasks: bool,
}

impl Subjects {
    /// `pause` is the silence before it. `reply` gives what Claude said last, and is seldom needed.
    pub fn prompted(&mut self, text: &str, at: Time, pause: Duration, reply: impl Fn() -> String) {
        let prompt = Prompt::new(text);
        let words = telling(prompt.own);
        let follows_an_end = self.is_wrapped_up || pause >= LONG_PAUSE;
        let is_vague = words.len() < MIN_WORDS - 1;
        self.is_wrapped_up = (self.is_wrapped_up && is_vague) || prompt.wraps_up(is_vague);
        // "Yes" and "go on" leave all as it was.
        if !words.is_empty() {
            let ask = prompt.ask(follows_an_end).filter(|ask| self.departs(ask, &words, &reply));
            let is_announced = ask.as_ref().is_some_and(|ask| ask.opening == Opening::Announced);
            if is_announced || !self.weigh(&prompt, &words, ask.is_some(), &reply) {
                match ask {
                    Some(ask) => self.propose(&ask, prompt.own, &words, at),
                    None => self.learn(&words),
                }
            }
        }
        self.prompts = self.prompts.saturating_add(1);
        self.decide();
        if self.candidate.is_none() {
            self.learn(&telling(prompt.pasted));
        }
    }

    /// A plan in Markdown, or a title that Claude Code made.
    pub fn planned(&mut self, plan: &str, at: Time) {
        let plan = prefix(plan.trim_start(), READ_BYTES);
        let heading = plan.lines().next().unwrap_or_default();
        let (named, title) = (telling(heading), prompt::title(heading));
        let old = shared(&named, &self.words);
        let is_new = self.is_wrapped_up && self.is_established() && old == 0 && named.len() >= MIN_WORDS;
        match &mut self.candidate {
            Some(candidate) if shared(&named, &candidate.words) > old => {
                (candidate.subject.title, candidate.evidence) = (title, PROOF);
                self.decide();
                self.is_provisional = false;
            }
            None if is_new => {
                self.turn_to(Subject { at, title, brief: plan.to_owned() }, &named);
                self.is_provisional = false;
            }
            _ => {
                let may_improve = self.is_provisional && self.prompts <= MIN_PROMPTS && named.len() >= MIN_WORDS - 1;
                let is_about_it = |subject: &&mut Subject| may_improve && subject.is_named_by(heading);
                if let Some(subject) = self.changes.last_mut().filter(is_about_it) {
                    (subject.title, self.is_provisional) = (title, false);
                }
            }
        }
        self.take_in(&telling(plan));
    }

    /// `list` is the text of some tasks, and `leading` the one that is worked on.
    pub fn listed_tasks(&mut self, list: &str, leading: Option<&str>) {
        let words = telling(prefix(list, READ_BYTES));
        if let Some(candidate) = self.candidate.as_mut().filter(|candidate| !candidate.has_tasks)
            && shared(&words, &candidate.words) > shared(&words, &self.words).max(1)
        {
            (candidate.has_tasks, candidate.evidence) = (true, candidate.evidence + 1);
            let subject = &mut candidate.subject;
            if let Some(task) = leading.filter(|task| subject.title.ends_with('…') && subject.is_named_by(task)) {
                subject.title = prompt::title(task);
            }
            self.decide();
        }
        self.take_in(&words);
    }

    pub fn opened_pull_request(&mut self) {
        self.is_wrapped_up = true;
    }

    fn is_established(&self) -> bool {
        self.words.len() >= MIN_WORDS && self.prompts >= MIN_PROMPTS
    }

    /// `all` are the words of its whole prompt.
    fn departs(&self, ask: &Ask, all: &[Word], reply: &impl Fn() -> String) -> bool {
        let (named, old) = (ask.words.len(), shared(&ask.words, &self.words));
        if ask.opening == Opening::Announced {
            return self.prompts > 0 && named >= MIN_WORDS - 1 && old * 2 <= named;
        }
        let is_new = named >= MIN_WORDS && old * 5 <= named && shared(all, &self.words) * 5 <= all.len();
        // To take up what Claude suggested is to go on with the work.
        is_new && self.is_established() && (old + shared(&ask.words, &telling(&reply()))) * 5 <= named
    }

    /// Returns whether the prompt belongs to the candidate. If it does not, that is given up.
    fn weigh(&mut self, prompt: &Prompt, words: &[Word], departs: bool, reply: &impl Fn() -> String) -> bool {
        let Some(mut candidate) = self.candidate.take() else { return false };
        candidate.take_in(&telling(&reply()), &self.words);
        let (new, old) = (shared(words, &candidate.words), shared(words, &self.words));
        let stays = candidate.prompts < PATIENCE && (new > old || (new == old && !departs));
        if !stays {
            self.learn(&candidate.words);
            return false;
        }
        candidate.evidence += u8::from(new > old && prompt.is_prose());
        candidate.prompts += 1;
        candidate.take_in(words, &self.words);
        let brief = &mut candidate.subject.brief;
        *brief = prefix(&format!("{brief}\n{}", prompt.own.trim()), READ_BYTES * 2).to_owned();
        self.candidate = Some(candidate);
        true
    }

    fn propose(&mut self, ask: &Ask, said: &str, words: &[Word], at: Time) {
        let evidence = match ask.opening {
            Opening::Announced => PROOF,
            Opening::AfterAnEnd => 1,
            Opening::Plain => 0,
        };
        let subject = Subject { at, title: prompt::title(ask.sentence), brief: said.trim().to_owned() };
        let mut candidate = Candidate { subject, words: Vec::new(), evidence, prompts: 0, has_tasks: false };
        candidate.take_in(words, &self.words);
        self.candidate = Some(Box::new(candidate));
    }

    fn decide(&mut self) {
        if let Some(candidate) = self.candidate.take_if(|candidate| candidate.evidence >= PROOF) {
            let words = [telling(&candidate.subject.title), candidate.words].concat();
            self.turn_to(candidate.subject, &words);
        }
    }

    fn turn_to(&mut self, subject: Subject, words: &[Word]) {
        let mut changes = std::mem::take(&mut self.changes);
        changes.drain(..changes.len().saturating_sub(MAX_CHANGES - 1));
        changes.iter_mut().for_each(|earlier| earlier.brief = String::new());
        changes.push(subject);
        *self = Self { changes, prompts: 1, is_provisional: true, ..Self::default() };
        self.learn(words);
    }

    /// Claude's own words are about whatever was asked last.
    fn take_in(&mut self, words: &[Word]) {
        match &mut self.candidate {
            Some(candidate) => candidate.take_in(words, &self.words),
            None => self.learn(words),
        }
    }

    fn learn(&mut self, words: &[Word]) {
        for word in words {
            match self.words.iter().position(|known| known == word) {
                Some(..FOUNDING_WORDS) => continue,
                Some(at) => _ = self.words.remove(at),
                None if self.words.len() == MAX_WORDS => _ = self.words.remove(FOUNDING_WORDS),
                None => {}
            }
            self.words.push(*word);
        }
        self.words.shrink_to_fit();
    }
}

impl Candidate {
    fn take_in(&mut self, words: &[Word], old: &[Word]) {
        for word in words.iter().filter(|word| !old.contains(word)) {
            if self.words.len() < MAX_WORDS && !self.words.contains(word) {
                self.words.push(*word);
            }
        }
    }
}

impl Subject {
    /// Whether another's wording, such as a pull request's title, is about the same thing.
    pub fn is_named_by(&self, wording: &str) -> bool {
        shared(&telling(wording), &telling(&self.title)) > 0
    }
}

/// A model's answer as a title. `None` for what is no title, such as a refusal or an explanation.
pub fn title_from_model(answer: &str) -> Option<String> {
    const MAX_CHARS: usize = 100;
    let answer = answer.trim();
    let is_one_line = !answer.contains('\n') && answer.chars().count() <= MAX_CHARS;
    let is_talk = ["I ", "I'", "I’", "Sorry", "API Error", "<"].iter().any(|start| answer.starts_with(start));
    let bare = answer.strip_prefix("Title: ").unwrap_or(answer).trim_matches(['"', '\'', '“', '”']);
    Some(prompt::title(bare)).filter(|title| is_one_line && !is_talk && title.contains(char::is_alphabetic))
}
