//! Makes one card of one that is here and one that arrives. What a person chose here stands, and the rest fills gaps.

use super::check::{PAUSED, cause};
use crate::board::card::Choices;
use crate::board::github::{MAX_PULL_REQUESTS, Origin};
use crate::board::links::{Bond, Links};
use crate::board::queue::Queue;
use crate::board::{Card, CardId, PullRequest, PullRequestState};

/// The card that is not known by `id` is still found by its own.
pub fn join(mut here: Card, new: Card, id: CardId, losses: &mut Vec<String>) -> Card {
    here.links.former_ids.extend([std::mem::replace(&mut here.id, id), new.id.clone()]);
    join_task(&mut here, &new, losses);
    let name = new.choices.name.as_ref();
    if let Some(name) = name.filter(|name| here.choices.name.as_ref().is_some_and(|own| own != *name)) {
        here.keep_former_title(name);
        losses.push("It has another name here, and this one became an earlier title.".to_owned());
    }
    join_facts(&mut here, &new);
    here.created_at = new.created_at;
    join_pull_requests(&mut here, new.links.pull_requests.clone(), new.choices.dismissed.clone());
    join_links(&mut here.links, new.links);
    here.links.former_ids.retain(|former| *former != here.id);
    join_choices(&mut here, new.choices, losses);
    here
}

fn join_task(here: &mut Card, new: &Card, losses: &mut Vec<String>) {
    let is_written = |card: &Card| card.choices.task.is_some() && !card.follows_issue();
    let is_too_late = new.links.sessions.is_empty() && !here.links.sessions.is_empty();
    let keeps_own = is_written(here) || is_too_late || (here.follows_issue() && new.follows_issue());
    if !keeps_own {
        here.choices.task.clone_from(&new.choices.task);
        if let Some(tie) = here.choices.issue_tie.as_mut().filter(|_| is_written(new)) {
            tie.hand_over();
        }
    } else if is_written(new) && here.choices.task != new.choices.task {
        losses.push("Its task was left out, since the card has one here or has been started.".to_owned());
    }
    let address = |card: &Card| card.links.issue.as_ref().map(|issue| issue.url.to_lowercase());
    if here.links.issue.is_none() {
        (here.links.issue, here.choices.issue_tie) = (new.links.issue.clone(), new.choices.issue_tie.clone());
    } else if address(here) != address(new) {
        here.links.other_issues.extend(new.issue_names());
    }
}

/// The files say the rest, but for what only a server that ran at the time could see.
fn join_facts(here: &mut Card, new: &Card) {
    if here.links.sessions.is_empty() && !new.links.sessions.is_empty() {
        here.facts.clone_from(&new.facts);
    }
    let facts = &mut here.facts;
    facts.last_run_at = facts.last_run_at.max(new.facts.last_run_at);
    facts.forked_from = facts.forked_from.take().or(new.facts.forked_from.clone());
    if facts.turn_started_at == new.facts.turn_started_at && !facts.live {
        here.status.clone_from(&new.status);
        if new.has_crashed() {
            facts.activity.clone_from(&new.facts.activity);
        }
    }
}

fn join_pull_requests(here: &mut Card, linked: Vec<PullRequest>, dismissed: Vec<PullRequest>) {
    let (all, choices) = (&mut here.links.pull_requests, &mut here.choices);
    for unwanted in dismissed {
        let is_linked_here = all.iter().any(|known| known.origin == Origin::Person && known.is_same(&unwanted));
        if !is_linked_here && !choices.has_dismissed(&unwanted) {
            all.retain(|known| !known.is_same(&unwanted));
            choices.dismissed.push(unwanted);
        }
    }
    for new in linked.into_iter().filter(|new| !choices.has_dismissed(new)) {
        match all.iter().position(|known| known.is_same(&new)) {
            Some(at) => {
                let origin = all[at].origin.stronger(new.origin);
                if all[at].state == PullRequestState::Unknown {
                    all[at] = new;
                }
                all[at].origin = origin;
            }
            None if all.len() < MAX_PULL_REQUESTS => all.push(new),
            None => {}
        }
    }
}

fn join_links(here: &mut Links, new: Links) {
    let Links {
        sessions,
        job,
        project,
        worktree,
        branch,
        prompt_branches,
        combined_folders,
        other_issues,
        start_dir,
        given_worktree,
        base,
        has_had_terminals,
        checkpoints,
        former_ids,
        imported,
        // Each of these is joined elsewhere, read from the files again, or never imported.
        pull_requests: _,
        issue: _,
        former_branches: _,
        processes: _,
        stopped: _,
        terminals: _,
        launch: _,
        pair: _,
    } = new;
    let is_arranged_here = here.sessions.iter().any(|link| link.bond == Bond::ByHand);
    for link in sessions {
        match here.sessions.iter_mut().find(|known| known.id == link.id) {
            Some(known) if !is_arranged_here && link.bond != Bond::Certain => {
                (known.bond, known.made_at, known.shelved_at) = (link.bond, link.made_at, link.shelved_at);
            }
            Some(_) => {}
            None => here.sessions.push(link),
        }
    }
    if !is_arranged_here {
        here.checkpoints = checkpoints;
    }
    for (own, given) in [
        (&mut here.job, job),
        (&mut here.project, project),
        (&mut here.worktree, worktree),
        (&mut here.branch, branch),
        (&mut here.start_dir, start_dir),
        (&mut here.given_worktree, given_worktree),
        (&mut here.base, base),
    ] {
        *own = own.take().or(given);
    }
    here.has_had_terminals |= has_had_terminals;
    unite(&mut here.prompt_branches, prompt_branches);
    unite(&mut here.combined_folders, combined_folders);
    unite(&mut here.other_issues, other_issues);
    unite(&mut here.former_ids, former_ids);
    unite(&mut here.imported, imported);
}

fn unite<T: Ord>(own: &mut Vec<T>, given: Vec<T>) {
    own.extend(given);
    own.sort();
    own.dedup();
}

fn join_choices(card: &mut Card, new: Choices, losses: &mut Vec<String>) {
    let Choices {
        name,
        pin,
        placement,
        unread,
        ending,
        order,
        queue,
        launch_error,
        launch_failed_at,
        muted,
        news,
        former_titles,
        title_by_model,
        task: _,
        issue_tie: _,
        dismissed: _,
    } = new;
    former_titles.iter().for_each(|title| card.keep_former_title(title));
    let here = &mut card.choices;
    here.name = here.name.take().or(name);
    here.pin = here.pin.or(pin);
    here.placement = here.placement.take().or(placement);
    // An issue's card is given a place without anyone choosing it.
    here.order = if here.issue_tie.is_some() { order.or(here.order) } else { here.order.or(order) };
    here.muted |= muted;
    here.title_by_model = here.title_by_model.take().or(title_by_model);
    if here.launch_failed_at.is_none() {
        (here.launch_error, here.launch_failed_at) = (launch_error, launch_failed_at);
    }
    if unread && !here.unread && ending >= here.ending {
        (here.unread, here.ending, here.news) = (unread, ending, news);
    }
    join_queue(&mut here.queue, queue, losses);
}

fn join_queue(here: &mut Queue, new: Queue, losses: &mut Vec<String>) {
    for prompt in new.prompts {
        if here.prompts.iter().any(|known| known.id.starts_with(&prompt.id) && known.text == prompt.text) {
            continue;
        }
        match here.add(prompt) {
            Ok(()) => here.halt = new.halt.clone().or_else(|| Some(PAUSED.to_owned())),
            Err(refusal) => losses.push(format!("A queued prompt was left out. {}.", cause(&refusal))),
        }
    }
}
