//! One card of `links.json`, in any of the forms that Kanban Code has written.

use std::cell::RefCell;
use std::time::Duration;

use serde_json::Value;

use super::fields::Fields;
use crate::board::github::{Issue, IssueState, Origin, Repo};
use crate::board::text::{folder_name, one_line};
use crate::board::transfer::{LeftOut, SavedCard};
use crate::board::{Column, PullRequest, PullRequestState, QueuedPrompt, Task, Time};
use crate::config::LOCAL;

/// Fields that have no counterpart, and why.
const UNMATCHED: [(&str, &str); 5] = [
    ("browserTabs", "andon has no browser tabs."),
    ("parentCardId", "Cards have no parents in andon, so it stands alone."),
    ("apiServiceId", "andon has no API services. It runs Claude Code as that is set up."),
    ("isRemote", "It ran its commands on another machine. They run here unless a task is given --remote."),
    ("selfCompactContextThresholdTokens", "andon leaves compacting to Claude Code."),
];

/// With its rank in Backlog, lowest first. `place` names a card that has no id.
pub fn convert(value: &Value, place: &str, now: Time, left_out: &mut Vec<LeftOut>) -> Option<(f64, SavedCard)> {
    let notes = RefCell::default();
    let from = Fields::new(value, &notes);
    let Some(id) = from.line("id").or_else(|| Some(value["id"].as_number()?.to_string())) else {
        left_out.push(LeftOut::new(place, "The card was left out: it has no id."));
        return None;
    };
    let (created_at, updated_at, active_at) =
        (from.time("createdAt"), from.time("updatedAt"), from.time("lastActivity"));
    let created_at = created_at.or(updated_at).or(active_at).unwrap_or(now);
    // Its dates are cut to whole seconds.
    let changed_by = updated_at.max(active_at).unwrap_or(created_at) + Duration::from_secs(1);
    let mut card = SavedCard { id, machine: LOCAL.to_owned(), created_at, ..SavedCard::default() };
    card.facts.updated_at = active_at.or(updated_at).unwrap_or(created_at);
    card.choices.name = from.title("name");
    card.choices.pin = from.has("pinnedAt").then_some(true);
    read_links(from, &mut card);
    read_work(from, &mut card, changed_by);
    read_column(from, &mut card, changed_by);
    read_queue(from, &mut card);
    UNMATCHED.iter().filter(|(key, _)| from.has(key)).for_each(|(_, why)| from.note(*why));
    if from.within("tmuxLink").has("extraSessions") {
        from.note("Its extra shells stay in tmux, and are not shown on the card.");
    }
    let assistant = from.word("assistant").or_else(|| from.word("assistantId")).filter(|name| name != "claude");
    match assistant {
        Some(_) if !card.links.sessions.is_empty() => {
            left_out.push(LeftOut::new(card.label(), "The card was left out: its session is not one of Claude Code."));
            return None;
        }
        Some(_) => from.note("It was meant for another assistant. andon starts it with Claude Code."),
        None => {}
    }
    let pinned = from.decimal("pinnedSortOrder").filter(|_| card.choices.pin.is_some());
    // Those that were never sorted follow, the newest first.
    let rank = pinned.or_else(|| from.decimal("sortOrder")).unwrap_or(1e15 - card.facts.updated_at.millis() as f64);
    left_out.extend(notes.take().into_iter().map(|note| LeftOut::new(card.label(), note)));
    Some((rank, card))
}

fn read_links(from: Fields, card: &mut SavedCard) {
    if let Some(session) = from.object("sessionLink").unwrap_or(from).line("sessionId") {
        card.add_session(&session);
    }
    let links = &mut card.links;
    links.project = from.line("projectPath");
    (links.worktree, links.branch) = match from.object("worktreeLink") {
        Some(link) => (link.line("path"), link.line("branch")),
        None => (from.line("worktreePath"), from.line("worktreeBranch")),
    };
    if links.sessions.is_empty() && links.worktree.is_none() && links.branch.is_some() {
        from.note("Its branch is not linked, since it has no session and no worktree.");
    }

    let finished_by = card.facts.updated_at + Duration::from_secs(1);
    let mut listed = from.objects("prLinks");
    listed.extend(from.object("prLink").filter(|_| listed.is_empty()));
    links.pull_requests = listed.iter().filter_map(|link| pull_request(*link, finished_by)).collect();
    let by_number = |number| PullRequest { number, origin: Origin::Person, ..PullRequest::default() };
    links.pull_requests.extend(from.number("githubPR").filter(|_| listed.is_empty()).map(by_number));
    let overrides = from.within("manualOverrides");
    let dismissed =
        [overrides.numbers("dismissedPRs"), overrides.numbers("dismissedPrs"), from.numbers("dismissedPrs")];
    let is_linked = |number: &u64| links.pull_requests.iter().any(|linked| linked.number == *number);
    card.choices.dismissed = dismissed.concat().into_iter().filter(|it| !is_linked(it)).map(by_number).collect();
}

/// Only an end is believed. How an open one stands may be days old, and GitHub will say.
fn pull_request(link: Fields, finished_by: Time) -> Option<PullRequest> {
    let by_number = || Some(PullRequest { number: link.number("number")?, ..PullRequest::default() });
    let Some(known) = link.text("url").and_then(PullRequest::at).or_else(by_number) else {
        link.note("A pull request has neither an address nor a number.");
        return None;
    };
    let state = match link.word("status").as_deref() {
        Some("merged") => PullRequestState::Merged,
        Some("closed") => PullRequestState::Closed,
        _ => PullRequestState::Unknown,
    };
    let finished_at = (state != PullRequestState::Unknown).then_some(finished_by);
    Some(PullRequest { state, finished_at, origin: Origin::Person, ..known })
}

/// Its issue, and its task or what is known of its conversation.
fn read_work(from: Fields, card: &mut SavedCard, changed_by: Time) {
    let link = from.within("issueLink");
    let number = link.number("number").or_else(|| from.number("githubIssue"));
    let (body, source) = (link.text("body").or_else(|| from.text("issueBody")), from.word("source"));
    let prompt = from.text("promptBody").or(body.filter(|_| number.is_none()));
    if let Some(number) = number {
        // That is how Kanban Code names an issue's card, and the title then follows the issue.
        let start = format!("#{number}: ");
        let is_renamed = from.within("manualOverrides").is("name");
        let named = card.choices.name.take_if(|name| name.starts_with(&start) && !is_renamed);
        let title = link.title("title").or_else(|| Some(named?[start.len()..].to_owned())).unwrap_or_default();
        let url = link.line("url").filter(|url| Repo::of_page(url).is_some()).unwrap_or_default();
        let repo = Repo::of_page(&url).map(|repo| repo.name().to_owned()).unwrap_or_default();
        card.facts.title = one_line(&title, 160);
        let issue = Issue { repo, number, url, title, state: IssueState::Open, author: None, labels: Vec::new() };
        card.links.issue = Some(Box::new(issue));
    }
    let folder = card.links.worktree.as_deref().map(folder_name);
    let titles = [prompt, card.links.branch.as_deref(), folder].into_iter().flatten().map(|text| one_line(text, 160));
    let of_pull_request = card.links.pull_requests.first().map(|first| format!("Pull request #{}", first.number));
    let session =
        card.links.session_ids().next().map(|id| format!("Session {}", id.chars().take(8).collect::<String>()));
    if card.facts.title.is_empty() {
        card.facts.title = titles.chain(session).chain(of_pull_request).next().unwrap_or_default();
    }
    if !card.links.sessions.is_empty() {
        // A turn that is found later is news only if it began after this.
        (card.facts.first_prompt, card.facts.turn_started_at) = (prompt.map(Into::into), Some(changed_by));
        if from.has("modelOverride") {
            from.note("Its session is resumed with the model that Claude Code chooses.");
        }
        return;
    }
    let images = from.texts("promptImagePaths");
    let is_named_task =
        card.choices.name.is_some() && (source.as_deref() == Some("manual") || card.links.worktree.is_none());
    if prompt.is_none() && number.is_none() && images.is_empty() && !is_named_task {
        return;
    }
    // An issue's words are a stranger's, and enter a prompt only as a quotation.
    if number.is_some() && (prompt.is_none() || prompt == body || source.as_deref() == Some("githubissue")) {
        card.issue_body = Some(body.or(prompt).unwrap_or_default().to_owned());
    }
    // Kanban Code starts a task that has only a name with that name.
    let prompt = prompt.or(card.choices.name.as_deref()).unwrap_or_default().to_owned();
    let worktree = card.issue_body.is_some();
    card.choices.task = Some(Task { prompt, images, worktree, model: from.line("modelOverride"), ..Task::default() });
    if card.links.project.is_none() {
        from.note("It has no project to start in. `andon edit CARD --project DIR` gives it one.");
    }
}

/// Only where a person put it. Any other column is Kanban Code's last guess.
fn read_column(from: Fields, card: &mut SavedCard, moved_by: Time) {
    let word = from.word("column");
    let column = match word.as_deref() {
        _ if from.is("manuallyArchived") => Column::Archive,
        _ if !from.within("manualOverrides").is("column") => return,
        // That is where a task is anyway.
        Some("backlog") if card.choices.task.is_some() => return,
        Some("backlog") => Column::Backlog,
        Some("requiresattention" | "waiting") => Column::Waiting,
        Some("inreview") => Column::InReview,
        Some("done") => Column::Done,
        Some("allsessions") | None => Column::Archive,
        Some("inprogress") => return from.note("It was moved to In Progress, where andon shows only what is working."),
        Some(_) => return from.note("It was moved to a column that andon does not have."),
    };
    card.move_by_hand(column, moved_by);
}

fn read_queue(from: Fields, card: &mut SavedCard) {
    for prompt in from.objects("queuedPrompts") {
        if prompt.has("selfCompactThresholdTokens") {
            from.note("A queued prompt was Kanban Code's own reminder to compact.");
            continue;
        }
        card.choices.queue.prompts.push(QueuedPrompt {
            id: prompt.line("id").unwrap_or_default(),
            text: prompt.text("body").unwrap_or_default().to_owned(),
            images: prompt.texts("imagePaths"),
            queued_at: card.facts.updated_at,
            ..QueuedPrompt::default()
        });
    }
}
