//! `andon audit`.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::output::{self, AMBER, DIM, Format, Outcome, fit};
use super::{Launcher, connect, moment};
use crate::api::Client;
use crate::api::wire::audit::{AuditFilter, AuditPaging, Export, ExportFormat, MAX_PAGE};
use crate::board::audit::{AuditEntry, AuditKind};
use crate::error::{Error, ErrorKind, Result};

const TABLE_ROWS: usize = 50;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show who asked, answered, sent or launched what, newest first
    #[command(after_help = moment::FORMS)]
    Audit(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this card's events
    #[arg(long)]
    card: Option<String>,
    /// ask, answer, gate, task, prompt, launch, push, merge, device, forget, import, team or gap. Give several with commas
    #[arg(long)]
    kind: Vec<String>,
    /// A login name, Claude or a gate's name
    #[arg(long)]
    actor: Option<String>,
    /// From this time on
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to this time, or to the end of this day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Words that must all occur in the event or its input
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    text: Option<String>,
    /// At most this many events [default: 50 in the table, and all in JSON and CSV]
    #[arg(long, value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Command::Audit(arguments): Command, launcher: &dyn Launcher) -> Outcome {
    let filter = arguments.filter()?;
    let limit = arguments.limit.map(usize::from);
    let format = arguments.csv.then_some(ExportFormat::Csv).or(arguments.format.json.then_some(ExportFormat::Json));
    connect::with_client(launcher, Vec::new(), async |client| {
        if let Some(mut export) = format.map(Export::new) {
            let write = |events: &[AuditEntry], is_last| io::stdout().write_all(&export.part(events, is_last));
            return each_page(client, &filter, limit.unwrap_or(usize::MAX), write).await.map(drop);
        }
        let (mut out, mut widths) = (output::stdout(), None);
        let write = |events: &[AuditEntry], _| table(&mut out, events, &mut widths);
        let has_more = each_page(client, &filter, limit.unwrap_or(TABLE_ROWS), write).await?;
        out.flush()?;
        if has_more && limit.is_none() {
            let hint = "--limit shows more. --json and --csv give all, each with its exact input.";
            output::note(&format!("These are the newest {TABLE_ROWS} events"), hint);
        }
        Ok(())
    })
    .await
}

impl Arguments {
    fn filter(&self) -> Result<AuditFilter> {
        let (since, until) = moment::range(self.since.as_deref(), self.until.as_deref())?;
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            return Err(Error::new(ErrorKind::Invalid, "--since is not earlier than --until", "Swap them."));
        }
        let (card, actor, text) = (self.card.clone(), self.actor.clone(), self.text.clone());
        Ok(AuditFilter { card, kind: Some(self.kind.join(",")), actor, since, until, text })
    }
}

/// `take` is also told whether the page is the last. Returns whether events lie beyond the limit.
async fn each_page(
    client: &Client,
    filter: &AuditFilter,
    mut limit: usize,
    mut take: impl FnMut(&[AuditEntry], bool) -> io::Result<()>,
) -> std::result::Result<bool, output::Failure> {
    let mut before = None;
    loop {
        let page = client.audit(filter, &AuditPaging { before, after: None, limit: Some(limit.min(MAX_PAGE)) }).await?;
        limit = limit.saturating_sub(page.events.len());
        let is_last = page.next.is_none() || limit == 0;
        take(&page.events, is_last)?;
        if is_last {
            return Ok(page.next.is_some());
        }
        before = page.next;
    }
}

/// The first page sets the widths.
fn table(out: &mut dyn Write, events: &[AuditEntry], widths: &mut Option<[usize; 3]>) -> io::Result<()> {
    let cells =
        |event: &AuditEntry| [event.actor.clone(), event.origin.clone(), event.card_title.clone().unwrap_or_default()];
    let terminal = output::terminal_width();
    let [who, from, card] = match widths {
        Some(widths) => *widths,
        None if events.is_empty() => return writeln!(out, "No events."),
        None => {
            let most = terminal.map_or(40, |width| (width / 7).max(4));
            let widest = |at: usize| events.iter().map(|event| cells(event)[at].width()).max().unwrap_or(0);
            let [who, from, card] = *widths.insert([0, 1, 2].map(|at| widest(at).clamp(4, most)));
            writeln!(
                out,
                "{DIM}{:19}  KIND    {:who$}  {:from$}  {:card$}  WHAT{DIM:#}",
                "TIME", "WHO", "FROM", "CARD"
            )?;
            [who, from, card]
        }
    };
    let what = terminal.map_or(300, |width| width.saturating_sub(who + from + card + 35).max(20));
    for event in events {
        let ([actor, origin, title], time) = (cells(event), output::local_time(event.at));
        let style = if event.kind == AuditKind::Gap { AMBER } else { anstyle::Style::new() };
        write!(out, "{DIM}{time}{DIM:#}  {style}{:6}{style:#}  {}  ", event.kind.name(), fit(&actor, who))?;
        let summary = fit(&event.summary, what);
        writeln!(out, "{DIM}{}{DIM:#}  {}  {}", fit(&origin, from), fit(&title, card), summary.trim_end())?;
    }
    Ok(())
}
