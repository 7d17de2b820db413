//! Claude Code's own list of its sessions, against which `doctor` checks the board.

use super::fields::{Object, Raw};
use super::problems::Problems;
use crate::board::{Card, Column, Reason};

pub const PROGRAM: &str = "claude";
pub const LIST_ARGUMENTS: [&str; 3] = ["agents", "--json", "--all"];

#[derive(Debug)]
pub struct Agent {
    pub session: Option<String>,
    pub job: Option<String>,
    pub has_process: bool,
    pub status: Option<String>,
    pub waiting_for: Option<String>,
    pub state: Option<String>,
}

pub fn parse(json: &str) -> Option<Vec<Agent>> {
    let problems = &mut Problems::default();
    let items: Vec<Raw> = serde_json::from_str(json).ok()?;
    let agent = |item| {
        let agent: Object = problems.value("agent", item)?;
        Some(Agent {
            session: agent.text("sessionId", problems),
            job: agent.text("id", problems),
            has_process: agent.raw("pid").is_some(),
            status: agent.text("status", problems),
            waiting_for: agent.text("waitingFor", problems),
            state: agent.text("state", problems),
        })
    };
    let is_work = |agent: &Agent| !agent.session.as_deref().is_some_and(super::titler::is_own_session);
    Some(items.into_iter().filter_map(agent).filter(is_work).collect())
}

/// Each way in which the two views differ, as a sentence.
pub fn differences(agents: &[Agent], cards: &[&Card]) -> Vec<String> {
    let is_on = |agent: &Agent, card: &Card| {
        (agent.job.is_some() && agent.job == card.links.job)
            || card.links.session_ids().any(|id| agent.session.as_deref() == Some(id))
    };
    let mut found = Vec::new();
    for agent in agents {
        let name = agent.session.as_deref().or(agent.job.as_deref()).unwrap_or("without an id");
        match cards.iter().find(|card| is_on(agent, card)) {
            None => found.push(format!("Claude Code lists session {name}, which has no card.")),
            Some(card) => found.extend(disagreement(agent, card).map(|theirs| {
                let reason = card.status.reason.map(|reason| format!(" ({})", reason.label())).unwrap_or_default();
                let (column, live) = (card.status.column.label(), if card.facts.live { "live" } else { "not live" });
                format!(
                    "Claude Code says that session {name} is {theirs}, but “{}” is {live}, in {column}{reason}.",
                    card.title()
                )
            })),
        }
    }
    let unlisted = cards.iter().filter(|card| card.facts.live && !card.facts.scripted);
    for card in unlisted.filter(|card| !agents.iter().any(|agent| is_on(agent, card))) {
        found.push(format!("“{}” ({}) is live, but Claude Code does not list it.", card.title(), card.id));
    }
    found
}

/// What Claude Code says, if the card does not fit it.
fn disagreement<'a>(agent: &'a Agent, card: &Card) -> Option<&'a str> {
    let (column, reason) = (card.status.column, card.status.reason);
    if agent.has_process && !card.facts.live {
        return Some("running");
    }
    if card.status.by_hand || column == Column::Archive {
        return None;
    }
    let says = agent.state.as_deref().filter(|state| *state != "working").or(agent.status.as_deref())?;
    let fits = match says {
        "busy" => column == Column::InProgress || card.is_blocked(),
        "waiting" => card.is_blocked() || agent.waiting_for.as_deref() == Some("dialog open"),
        "blocked" => column == Column::Waiting,
        "failed" => reason.is_some_and(Reason::went_wrong),
        "idle" if agent.state.is_some() => true,
        "idle" | "done" | "stopped" => {
            (column != Column::InProgress || card.facts.subagents_running > 0) && !card.is_blocked()
        }
        _ => true,
    };
    Some(says).filter(|_| !fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_difference_is_named() {
        let listed = parse(include_str!("../../tests/captured/2.1.358/agents.json")).unwrap();
        let card = |job: &str, live, column| {
            let mut card = Card::default();
            (card.links.job, card.facts.title) = (Some(job.to_owned()), job.to_owned());
            (card.facts.live, card.status.column) = (live, column);
            card
        };
        let cards = [
            card("adb46fb8", false, Column::Done),
            card("6b3d84c8", true, Column::Done),
            card("eb87d0e9", true, Column::InProgress),
            card("stranger", true, Column::Waiting),
        ];
        let found = differences(&listed, &cards.each_ref());
        let count = |words: &str| found.iter().filter(|difference| difference.contains(words)).count();
        let kinds = ["has no card", "is running, but “adb46fb8” is not live", "is failed, but", "does not list it"];
        assert_eq!((kinds.map(count), found.len()), ([9, 1, 1, 1], 12), "{found:#?}");
    }
}
