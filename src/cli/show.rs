//! `andon show`.

use std::io::{self, Write};

use super::output::{self, BOLD, DIM, Format, Outcome, clean};
use super::{Launcher, Sources, connect};
use crate::api::wire::Card;
use crate::board::conversation::Subagent;
use crate::board::{TimelineEntry, Tokens};

const TIMELINE_ENTRIES: usize = 15;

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
    let flags = [(card.live, ", live"), (card.unread, ", unread"), (card.pinned, ", pinned")];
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
    let fields: [(&str, Vec<String>); 19] = [
        ("Now", one(&card.detail)),
        ("Evidence", vec![format!("{} ({} ago)", card.evidence.text, output::age(card.evidence.at))]),
        ("Caveat", one(&card.caveat)),
        ("Tempo", card.tempo.iter().map(|tempo| format!("{}, {} queued", tempo.name(), card.queued)).collect()),
        ("Tasks", card.tasks.iter().map(|tasks| format!("{} of {} done", tasks.done, tasks.total)).collect()),
        ("Id", vec![card.id.to_string()]),
        ("Machine", vec![card.machine.clone()]),
        ("Project", one(&card.project)),
        ("Branch", one(&card.branch)),
        ("Worktree", one(&card.worktree)),
        ("Terminal", card.terminals.clone()),
        ("Pull request", card.pull_requests.iter().map(|pr| pr.url.clone()).collect()),
        ("Job", one(&card.job_id)),
        ("Session", card.session_ids.clone()),
        ("Forked from", one(&card.forked_from)),
        ("Subagent", subagents.iter().map(describe_agent).collect()),
        ("Model", one(&card.model)),
        ("Tokens", (card.tokens.total() > 0).then_some(tokens).into_iter().collect()),
        ("First prompt", card.first_prompt.iter().map(|prompt| output::fit(prompt, 300)).collect()),
    ];
    for (label, values) in fields {
        for (index, value) in values.iter().enumerate() {
            writeln!(out, "{DIM}{:14}{DIM:#}{}", if index == 0 { label } else { "" }, clean(value))?;
        }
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
