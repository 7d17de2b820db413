//! Works out which repositories to ask about issues, and what for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use crate::api::wire::Warning;
use crate::board::github::{IssueWish, Repo};
use crate::board::{Card, Column, Time};
use crate::config::{LOCAL, Project};
use crate::engine::github::gateway::Asker;
use crate::engine::github::remotes;
use crate::engine::{Engine, Handle, now};
use crate::error::Result;

/// A project whose cards are all in the archive is searched for this long after its last work.
const RECENT: Duration = Duration::from_hours(14 * 24);
/// Of the projects that the config does not name, the last active ones.
const MAX_UNNAMED_PROJECTS: usize = 30;

#[derive(Default)]
pub struct Plan {
    pub errands: BTreeMap<Repo, Errand>,
    /// The projects whose `issue_search` is empty.
    pub switched_off: Vec<String>,
    /// By folder, for projects that ask for issues in so many words.
    pub problems: Vec<(String, Warning)>,
    /// Every project that was thought of, so that a new one can be told from them.
    pub considered: BTreeSet<String>,
}

#[derive(Default)]
pub struct Errand {
    pub wish: Option<IssueWish>,
    /// The issues of cards on the board. Those that a search is least likely to give come first.
    pub numbers: Vec<u64>,
}

#[derive(Default)]
struct Use {
    is_named: bool,
    has_issues: bool,
    active_at: Time,
}

#[derive(Default)]
struct Survey {
    projects: Vec<(Project, Use)>,
    followed: Vec<(Repo, u64)>,
    considered: BTreeSet<String>,
}

/// The project that this card is a reason to search.
pub fn project_of(card: &Card, now: Time) -> Option<&String> {
    let is_recent = card.status.column != Column::Archive || now.since(card.facts.updated_at) < RECENT;
    card.links.project.as_ref().filter(|_| card.machine == LOCAL && is_recent)
}

fn survey(engine: &Engine) -> Survey {
    let (config, now) = (&engine.config, now());
    let named = |project: &Project| (project.path.display().to_string(), Use { is_named: true, ..Use::default() });
    let mut uses: BTreeMap<String, Use> = config.projects.iter().map(named).collect();
    let mut followed = Vec::new();
    for card in engine.state.cards() {
        let Some(project) = project_of(card, now) else { continue };
        let used = uses.entry(project.clone()).or_default();
        used.active_at = used.active_at.max(card.facts.updated_at);
        let is_hidden = engine.state.settings().look_of(card).is_some_and(|look| look.hidden);
        if let Some(issue) = card.links.issue.as_ref().filter(|_| card.status.column != Column::Archive && !is_hidden) {
            used.has_issues = true;
            followed.extend(issue.place().map(|repo| (card.is_planned(), repo, issue.number)));
        }
    }
    followed.sort();
    Survey {
        considered: uses.keys().cloned().collect(),
        projects: uses.into_iter().map(|(path, used)| (config.project(Path::new(&path)), used)).collect(),
        followed: followed.into_iter().map(|(_, repo, number)| (repo, number)).collect(),
    }
}

/// `renames` gives the present names of repositories that a remote or a card still calls by an old one.
pub async fn make(handle: &Handle, asker: Asker, renames: &BTreeMap<Repo, Repo>) -> Result<Plan> {
    let Survey { mut projects, followed, considered } = handle.read(survey).await?;
    let present = |repo: Repo| renames.get(&repo).cloned().unwrap_or(repo);
    let mut plan = Plan { considered, ..Plan::default() };
    // The first clone of a repository speaks for it, and stays the first while its issues are on the board.
    projects.sort_by_key(|(project, used)| {
        let has_keys = project.issue_search.is_some() || project.issue_template.is_some();
        Reverse((has_keys, used.is_named, used.has_issues, used.active_at))
    });
    let mut unnamed = 0;
    for (project, used) in projects.into_iter().filter(|(project, _)| !project.hidden) {
        let folder = project.path.display().to_string();
        let Some(wish) = project.issue_wish() else {
            plan.switched_off.push(folder);
            continue;
        };
        unnamed += usize::from(!used.is_named);
        if unnamed > MAX_UNNAMED_PROJECTS && !used.has_issues {
            continue;
        }
        match remotes::base_of(handle, asker, &project.path).await {
            Ok(repo) => _ = plan.errands.entry(present(repo)).or_default().wish.get_or_insert(wish),
            Err(error) if project.issue_search.is_some() => {
                plan.problems.push((folder, error.into()));
            }
            Err(_) => {}
        }
    }
    for (repo, number) in followed {
        plan.errands.entry(present(repo)).or_default().numbers.push(number);
    }
    Ok(plan)
}
