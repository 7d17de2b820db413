//! The names of people and machines, and those of a card that give no prompt away.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{EVERYONE, HUB};
use crate::board::text::{folder_name, one_line};
use crate::board::{Card, Refusal, Request, State, is_trunk};

const MAX_NAME_CHARS: usize = 64;

/// A card's title and branch, or what stands in for them where they were cut from a prompt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PlainNames {
    pub title: String,
    pub branch: Option<String>,
}

impl PlainNames {
    pub fn of(card: &Card, state: &State) -> Self {
        let links = &card.links;
        let branch = links.branch.clone().filter(|branch| !state.is_named_after_prompt(&card.machine, branch));
        let of_pull_request = links.pull_requests.iter().rev().find_map(|pr| Some(pr.standing.as_ref()?.title.clone()));
        let title = (card.has_worded_title().then(|| card.title().to_owned()).or(of_pull_request))
            .or_else(|| branch.clone().filter(|branch| !is_trunk(branch)))
            .or_else(|| Some(format!("Work in {}", folder_name(links.project.as_ref()?))));
        Self { title: title.unwrap_or_else(|| "A session".to_owned()), branch }
    }
}

/// A person's name, as it is stored: one word in lower case.
pub fn handle(typed: &str) -> Result<String, Refusal> {
    let name: String = typed.trim().trim_start_matches('@').to_lowercase().nfc().collect();
    let is_word =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    if !is_word || name.chars().count() > MAX_NAME_CHARS {
        let hint = format!("Use one word of up to {MAX_NAME_CHARS} letters, digits, dots, dashes and underscores.");
        return Err(Refusal::invalid(format!("“{}” cannot be a person's name", one_line(typed, 70)), hint));
    }
    if [EVERYONE, "you", Request::AGENT].iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
        return Err(Refusal::invalid(format!("“{name}” has another meaning on the board"), "Choose another name."));
    }
    Ok(name)
}

pub fn machine_name(typed: &str) -> Result<String, Refusal> {
    let name = one_line(typed.trim(), MAX_NAME_CHARS);
    if name.is_empty() || typed.trim().chars().count() > MAX_NAME_CHARS || name.eq_ignore_ascii_case(HUB) {
        let hint = format!("Give --name 1 to {MAX_NAME_CHARS} characters, other than “{HUB}”.");
        return Err(Refusal::invalid(format!("“{name}” cannot be a machine's name"), hint));
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Stored;

    #[test]
    fn a_branch_that_andon_named_after_a_prompt_is_withheld_from_every_card() {
        let (mut maker, mut card) = (Card::default(), Card::default());
        maker.links.prompt_branches.push("worktree-rotate-the-key-1234".into());
        let state = State::new(Stored { cards: vec![maker], ..Stored::default() });
        card.facts.title = "Rotate the key 1234".to_owned();
        (card.links.project, card.links.branch) =
            (Some("/src/shop".into()), Some("worktree-rotate-the-key-1234".into()));
        assert_eq!(PlainNames::of(&card, &state), PlainNames { title: "Work in shop".into(), branch: None });
        card.choices.name = Some("Rotate".into());
        assert_eq!(PlainNames::of(&card, &state), PlainNames { title: "Rotate".into(), branch: None });
        (card.choices.name, card.links.branch) = (None, Some("keys".into()));
        assert_eq!(PlainNames::of(&card, &state), PlainNames { title: "keys".into(), branch: Some("keys".into()) });
    }

    #[test]
    fn a_name_is_the_same_however_it_is_typed() {
        assert_eq!(handle(" @Re\u{301}viewer.2 "), Ok("r\u{e9}viewer.2".to_owned()));
        for wrong in ["", "two words", "-a", "a/b", "Claude", "everyone", "a\0", &"a".repeat(65)] {
            assert!(handle(wrong).is_err(), "{wrong}");
        }
    }
}
