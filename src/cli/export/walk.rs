//! Goes through a card's conversation a page at a time, masks it, and writes it part by part.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::images::Album;
use super::markdown::Markdown;
use super::part::{Fold, Image, Part, minute};
use super::steps::{Step, Steps};
use super::{Format, html, tool};
use crate::api::Client;
use crate::api::wire::{Card, ConversationQuery};
use crate::board::conversation::{Entry, EntryKind, Subagent};
use crate::board::secrets::{MASK, Masker};
use crate::board::text::one_line;
use crate::cli::output::{Failure, Outcome, counted};

const PAGE_ENTRIES: usize = 200;
const SUMMARY_CHARS: usize = 200;
const SHORTEST_RUN: usize = 3;
/// A subagent that is deeper than this is written at the end.
const MAX_DEPTH: usize = 8;
const FOR_THE_PERSON: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];

pub struct Walk<'a> {
    client: &'a Client,
    card: &'a Card,
    /// `None` for HTML.
    markdown: Option<Markdown>,
    masker: &'a mut Masker,
    album: &'a mut Album,
    out: &'a mut dyn Write,
    unwritten: Vec<Subagent>,
    /// The subagents that are being written, outermost first.
    inside: Vec<String>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        client: &'a Client,
        card: &'a Card,
        format: Format,
        masker: &'a mut Masker,
        album: &'a mut Album,
        out: &'a mut dyn Write,
    ) -> Self {
        let markdown = (format == Format::Markdown).then(Markdown::default);
        Self { client, card, markdown, masker, album, out, unwritten: Vec::new(), inside: Vec::new() }
    }

    pub async fn write(mut self) -> Outcome {
        let card = self.card;
        self.unwritten = self.client.subagents(card.id.as_str()).await?;
        let began = Some(minute(card.created_at));
        let facts = [&card.project_name, &card.branch, &card.model, &began].into_iter().flatten();
        let facts = facts.map(|fact| self.line(fact)).collect();
        let title = self.line(&card.title);
        self.put(Part::Head { title, facts })?;
        if self.conversation().await? == 0 {
            if let Some(task) = card.task.as_ref().filter(|task| !task.prompt.is_empty()) {
                let text = self.masker.text(&task.prompt);
                self.put(Part::Prompt { author: "Task", at: None, text, images: Vec::new() })?;
            }
            self.put(Part::Remark(EntryKind::Notice, "This card has no conversation on the disk.".to_owned()))?;
        }
        if !self.unwritten.is_empty() {
            self.put(Part::Section("Subagents"))?;
        }
        while !self.unwritten.is_empty() {
            self.subagent(0).await?;
        }
        let masked = match self.masker.count() {
            0 => String::new(),
            count => format!(", with {} masked", counted(count as u64, "likely secret")),
        };
        Ok(self.put(Part::Foot(format!("Exported by andon{masked}.")))?)
    }

    /// Gives the number of its entries.
    async fn conversation(&mut self) -> Result<usize, Failure> {
        let mut query = ConversationQuery {
            agent: self.inside.last().cloned(),
            after: Some("start".to_owned()),
            limit: Some(PAGE_ENTRIES),
            full: Some(true),
            ..ConversationQuery::default()
        };
        let (mut steps, mut count) = (Steps::default(), 0);
        loop {
            let page = self.client.conversation(self.card.id.as_str(), &query).await?;
            count += page.entries.len();
            for entry in page.entries {
                self.steps(steps.add(entry)).await?;
            }
            query.after = page.after;
            if !page.has_newer {
                return self.steps(steps.rest()).await.map(|()| count);
            }
        }
    }

    /// Calls that follow each other are folded into one line.
    async fn steps(&mut self, mut steps: Vec<Step>) -> Outcome {
        let is_routine = |step: &Step| match step.tool_name() {
            Some(name) => !FOR_THE_PERSON.contains(&name) && !["Agent", "Task"].contains(&name),
            None => step.entry.kind == EntryKind::Thinking,
        };
        for run in steps.chunk_by_mut(|one, next| is_routine(one) && is_routine(next)) {
            let is_long = run.iter().filter_map(Step::tool_name).count() >= SHORTEST_RUN;
            if is_long {
                let fold = self.fold_of_run(run);
                self.put(Part::Open(fold))?;
            }
            for step in run {
                self.step(step).await?;
            }
            if is_long {
                self.put(Part::Close)?;
            }
        }
        Ok(())
    }

    fn fold_of_run(&mut self, run: &[Step]) -> Fold {
        let mut counts: IndexMap<&str, u64> = IndexMap::new();
        run.iter().filter_map(Step::tool_name).for_each(|name| *counts.entry(name).or_default() += 1);
        let tally =
            |(name, count): (&&str, &u64)| if *count > 1 { format!("{name} ×{count}") } else { (*name).to_owned() };
        let failed = run.iter().filter(|step| step.has_failed()).count();
        Fold {
            icon: "layers",
            name: counted(counts.values().sum(), "tool call"),
            summary: self.line(&counts.iter().map(tally).collect::<Vec<_>>().join(", ")),
            note: if failed > 0 { format!("{failed} failed") } else { String::new() },
            failed: failed > 0,
            is_group: true,
            ..Fold::default()
        }
    }

    async fn step(&mut self, step: &mut Step) -> Outcome {
        let kind = step.entry.kind;
        let (icon, name, part) = match kind {
            EntryKind::ToolCall => return self.call(step).await,
            EntryKind::Prompt => {
                let (images, text) = (self.images(&mut step.entry).await?, self.masker.text(&step.entry.text));
                let author = if self.inside.is_empty() { "You" } else { "Task" };
                return Ok(self.put(Part::Prompt { author, at: step.entry.at, text, images })?);
            }
            EntryKind::Reply | EntryKind::Command | EntryKind::Notice | EntryKind::Error => {
                let text = self.masker.text(&step.entry.text);
                return Ok(self.put(if kind == EntryKind::Reply {
                    Part::Reply(text)
                } else {
                    Part::Remark(kind, text)
                })?);
            }
            EntryKind::Thinking => ("thought", "Thinking", Part::Prose(self.masker.text(&step.entry.text))),
            EntryKind::Compaction => ("layers", "Compacted", Part::Prose(self.masker.text(&step.entry.text))),
            EntryKind::ToolResult | EntryKind::CommandOutput => {
                ("output", "Output", self.output(&mut step.entry).await?)
            }
        };
        let summary = match &part {
            Part::Prose(text) | Part::Output { text, .. } if kind != EntryKind::Compaction => {
                one_line(text.trim_start().lines().next().unwrap_or_default(), SUMMARY_CHARS)
            }
            _ => "A summary replaced the earlier messages".to_owned(),
        };
        Ok(self.fold(Fold { icon, name: name.to_owned(), summary, ..Fold::default() }, vec![part])?)
    }

    async fn call(&mut self, step: &mut Step) -> Outcome {
        let call = step.entry.tool.clone().unwrap_or_default();
        let name = self.line(&call.name.unwrap_or_default());
        let summary = self.summary(&call.summary.unwrap_or_default(), &step.entry.text);
        let mut parts = tool::input(&name, &step.entry.text, &summary, self.masker);
        let failed = step.has_failed();
        let note = if failed { "Failed".to_owned() } else { tool::size(&parts).unwrap_or_default() };
        if let Some(result) = &mut step.result {
            parts.push(self.output(result).await?);
        }
        let (icon, is_open) = (tool::icon(&name), FOR_THE_PERSON.contains(&name.as_str()));
        self.fold(Fold { icon, name, summary, note, failed, is_open, is_group: false }, parts)?;
        let started = step.result.as_ref().and_then(|result| result.tool.as_ref()?.agent_id.as_ref());
        let is_its = |agent: &Subagent| Some(&agent.id) == started || agent.tool_use_id.as_ref() == Some(&call.id);
        match self.unwritten.iter().position(is_its).filter(|_| self.inside.len() < MAX_DEPTH) {
            Some(index) => self.subagent(index).await,
            None => Ok(()),
        }
    }

    /// The summary came as one line and cut short, where a secret of the input may no longer look like one. It is then
    /// made anew, from the field that it was made from.
    fn summary(&mut self, summary: &str, input: &str) -> String {
        let fields: IndexMap<String, serde_json::Value> = serde_json::from_str(input).unwrap_or_default();
        let is_source = |text: &&str| one_line(text, summary.chars().count()) == summary;
        let source = fields.values().filter_map(|value| value.as_str()).find(is_source);
        let masked = source.map(|text| self.masker.text(text)).filter(|text| text.contains(MASK));
        masked.map_or_else(|| self.line(summary), |text| one_line(&text, SUMMARY_CHARS))
    }

    async fn subagent(&mut self, index: usize) -> Outcome {
        let Subagent { id, agent_type, description, .. } = self.unwritten.remove(index);
        let summary = self.line(&[agent_type, description].into_iter().flatten().collect::<Vec<_>>().join(": "));
        let name = "Subagent".to_owned();
        self.put(Part::Open(Fold { icon: "output", name, summary, is_group: true, ..Fold::default() }))?;
        self.inside.push(id);
        Box::pin(self.conversation()).await?;
        self.inside.pop();
        Ok(self.put(Part::Close)?)
    }

    async fn output(&mut self, entry: &mut Entry) -> Result<Part, Failure> {
        let (images, failed) = (self.images(entry).await?, entry.tool.as_ref().is_some_and(|tool| tool.failed));
        Ok(Part::Output { text: self.masker.text(&entry.text), failed, images })
    }

    async fn images(&mut self, entry: &mut Entry) -> Result<Vec<Image>, Failure> {
        if self.markdown.is_some() {
            return Ok(Vec::new());
        }
        let agent = self.inside.last().map(String::as_str);
        Ok(self.album.take(self.client, self.card.id.as_str(), agent, entry).await?)
    }

    fn line(&mut self, text: &str) -> String {
        one_line(&self.masker.text(text), 300)
    }

    fn fold(&mut self, fold: Fold, parts: Vec<Part>) -> io::Result<()> {
        [Part::Open(fold)].into_iter().chain(parts).chain([Part::Close]).try_for_each(|part| self.put(part))
    }

    fn put(&mut self, part: Part) -> io::Result<()> {
        let text = match &mut self.markdown {
            Some(markdown) => markdown.render(part),
            None => html::render(part),
        };
        self.out.write_all(text.as_bytes())
    }
}
