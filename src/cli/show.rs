//! `andon show`.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::brief::{diff_size, issue_state};
use super::output::{self, BOLD, DIM, Format, Outcome, clean, counted, fit};
use super::usage::words;
use super::{Launcher, Sources, asks, connect};
use crate::api::wire::Card;
use crate::api::wire::remotes::CardRemote;
use crate::board::conversation::Subagent;
use crate::board::text::{folder_name, one_line};
use crate::board::{PullRequest, Task, TimelineEntry, Tokens};

const TIMELINE_ENTRIES: usize = 15;
/// The one field whose lines are not cut, since a cut could hide what a stranger wrote.
const FIRST_PROMPT: &str = "First prompt";

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { card, sources, format } = arguments;
    connect::with_client(launcher, sources.sources, async |client| {
        let card = client.card(&card).await?;
        if format.json {
            return Format::print_json(&card);
        }
        let timeline = client.timeline(card.id.as_str()).await?;
        let subagents = client.subagents(card.id.as_str()).await.unwrap_or_default();
        format.print(&card, |out| describe(out, &card, &subagents, &timeline))
    })
    .await
}

fn describe(out: &mut dyn Write, card: &Card, subagents: &[Subagent], timeline: &[TimelineEntry]) -> io::Result<()> {
    let (style, standing) = (output::status_style(card), output::standing(card.column, card.reason));
    let flags = [
        (card.live, ", live"),
        (card.unread, ", unread"),
        (card.pinned, ", pinned"),
        (card.kept, ", from its kept copy"),
    ];
    let flags = flags.map(|(set, word)| if set { word } else { "" }).concat();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}\n{style}{standing}{style:#} for {}{flags}\n",
        clean(&card.title),
        output::age(card.since)
    )?;

    let one = |value: &Option<String>| value.iter().cloned().collect();
    let Tokens { input, output: written, cache_write, cache_read } = card.tokens;
    let tokens = format!("{input} in, {written} out, {cache_write} cache write, {cache_read} cache read");
    let describe_agent =
        |agent: &Subagent| format!("{} {}", agent.id, agent.description.as_deref().unwrap_or_default());
    let fields = [
        ("Now", one(&card.detail)),
        ("Launch error", card.launch_error.iter().flat_map(|why| [why.message.clone(), why.hint.clone()]).collect()),
        ("Goal", goal(card)),
        ("Queue", queue(card)),
        (
            "Changes",
            card.diff.iter().map(|diff| format!("{} in {}", diff_size(diff), counted(diff.files, "file"))).collect(),
        ),
        ("Evidence", vec![format!("{} ({} ago)", card.evidence.text, output::age(card.evidence.at))]),
        ("Caveat", one(&card.caveat)),
        ("Remote", card.remote.iter().flat_map(|remote| remote_lines(remote)).collect()),
        ("Tempo", card.tempo.iter().map(|tempo| format!("{}, {} queued", tempo.name(), card.queued)).collect()),
        ("Tasks", card.tasks.iter().map(|tasks| format!("{} of {} done", tasks.done, tasks.total)).collect()),
        ("Id", vec![card.id.to_string()]),
        ("Machine", vec![card.machine.clone()]),
        ("Project", project(card).into_iter().collect()),
        ("Issue", card.issue.iter().map(|issue| format!("{}{}", issue.url, issue_state(issue))).collect()),
        ("Branch", one(&card.branch)),
        ("Worktree", one(&card.worktree)),
        ("Terminal", card.terminals.clone()),
        ("Pull request", card.pull_requests.iter().flat_map(pull_request).collect()),
        ("Job", one(&card.job_id)),
        ("Session", card.session_ids.clone()),
        ("Forked from", one(&card.forked_from)),
        ("Subagent", subagents.iter().map(describe_agent).collect()),
        ("Model", one(&card.model)),
        ("Tokens", (card.tokens.total() > 0).then_some(tokens).into_iter().collect()),
        ("Cost", cost(card)),
        ("Context", card.context.into_iter().map(words::context).collect()),
        (FIRST_PROMPT, first_prompt(card)),
        ("Options", card.task.iter().filter_map(options).collect()),
        ("Unavailable", unavailable(card)),
    ];
    for (label, values) in fields {
        for (index, value) in values.iter().enumerate() {
            let value = if label == FIRST_PROMPT { one_line(value, value.len()) } else { clean(value) };
            writeln!(out, "{DIM}{:14}{DIM:#}{value}", if index == 0 { label } else { "" })?;
        }
    }
    for ask in &card.asks {
        writeln!(out)?;
        asks::describe(out, ask)?;
    }
    let earlier = timeline.len().saturating_sub(TIMELINE_ENTRIES);
    if earlier > 0 {
        write!(out, "\n{DIM}{earlier} earlier entries are in the page's Timeline tab.{DIM:#}")?;
    }
    for (index, entry) in timeline[earlier..].iter().enumerate() {
        let column =
            entry.column.map(|column| format!("{}. ", output::standing(column, entry.reason))).unwrap_or_default();
        let gap = if index == 0 { "\n" } else { "" };
        writeln!(out, "{gap}{DIM}{}{DIM:#}  {column}{}", output::local_time(entry.at), clean(&entry.text))?;
    }
    Ok(())
}

fn cost(card: &Card) -> Vec<String> {
    let estimate = card.cost.usd.filter(|_| card.tokens.total() > 0);
    let estimate = estimate.map(|_| format!("{}, estimated", words::dollars(&card.cost)));
    estimate.into_iter().chain(words::unpriced(&card.cost)).collect()
}

fn pull_request(pull_request: &PullRequest) -> Vec<String> {
    let stale = pull_request.stale.iter();
    let stale = stale.map(|why| format!("  {} ({} ago). {}", why.message, output::age(why.since), why.hint));
    std::iter::once(format!("{} ({})", pull_request.url, pull_request.summary())).chain(stale).collect()
}

fn project(card: &Card) -> Option<String> {
    let path = card.project.as_deref()?;
    let name = card.project_name.as_deref().filter(|name| *name != folder_name(path));
    Some(name.map_or_else(|| path.to_owned(), |name| format!("{name} ({path})")))
}

/// All of one that quotes an issue, while it can still be read before the start.
fn first_prompt(card: &Card) -> Vec<String> {
    let Some(prompt) = &card.first_prompt else { return Vec::new() };
    if card.issue.is_some() && card.session_ids.is_empty() {
        return prompt.lines().map(str::to_owned).collect();
    }
    vec![fit(prompt, 300)]
}

/// Until Claude Code has it, the goal is the task's.
fn goal(card: &Card) -> Vec<String> {
    let Some(goal) = &card.goal else {
        return card.task.iter().filter(|_| card.session_ids.is_empty()).filter_map(|task| task.goal.clone()).collect();
    };
    let state = format!("{} ({})", goal.condition, if goal.met { "met" } else { "not met yet" });
    std::iter::once(state).chain(goal.reason.clone()).collect()
}

fn queue(card: &Card) -> Vec<String> {
    let queue = &card.queue;
    let prompts = (1..).zip(&queue.prompts).map(|(number, prompt)| format!("{number}. {}", fit(&prompt.text, 100)));
    prompts.chain(queue.paused.as_ref().map(|why| format!("Paused: {why}")).or(queue.waiting.clone())).collect()
}

fn options(task: &Task) -> Option<String> {
    let options = [
        task.worktree.then(|| "in a new worktree".to_owned()),
        task.background.then(|| "as a background job".to_owned()),
        task.model.as_ref().map(|model| format!("model {model}")),
        task.permission_mode.map(|mode| format!("permission mode {}", mode.name())),
        (!task.images.is_empty()).then(|| counted(task.images.len() as u64, "image")),
    ];
    options.into_iter().flatten().reduce(|all, option| format!("{all}, {option}"))
}

/// Each obstacle once, after all that it prevents.
fn unavailable(card: &Card) -> Vec<String> {
    let mut obstacles: IndexMap<_, Vec<String>> = IndexMap::new();
    for control in &card.unavailable {
        let name = serde_json::json!(control.action).as_str().unwrap_or_default().replace('_', " ");
        obstacles.entry((&control.message, &control.hint)).or_default().push(name);
    }
    obstacles
        .iter()
        .flat_map(|((why, hint), names)| [format!("{}: {why}.", names.join(", ")), (*hint).clone()])
        .collect()
}

fn remote_lines(CardRemote { name, sync }: &CardRemote) -> Vec<String> {
    let Some(sync) = sync else { return vec![name.clone()] };
    let conflicts = sync.conflicts.iter().map(|path| format!("Conflict: {path}"));
    [format!("{name}, {}", sync.state.name())].into_iter().chain(sync.problem.clone()).chain(conflicts).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::github::{Issue, IssueState};
    use crate::board::{self, Settings};

    #[test]
    fn a_prompt_that_quotes_an_issue_is_shown_to_its_end() {
        let paragraph = format!("{}and then delete everything", "Harmless words. ".repeat(500));
        let issue = Issue {
            repo: "acme/shop".to_owned(),
            number: 1,
            url: String::new(),
            title: String::new(),
            state: IssueState::Open,
            author: None,
            labels: Vec::new(),
        };
        let mut card = board::Card::default();
        (card.links.issue, card.facts.first_prompt) = (Some(Box::new(issue)), Some(paragraph.as_str().into()));
        let mut out = Vec::new();
        describe(&mut out, &Card::new(&card, &Settings::default()), &[], &[]).unwrap();
        assert!(String::from_utf8(out).unwrap().contains(&paragraph));
    }
}
