//! `andon usage`.

mod table;
pub(super) mod words;

use std::path::Path;

use jiff::tz::TimeZone;

use super::output::{Format, Outcome};
use super::{Launcher, Sources, connect, moment};
use crate::api::wire::usage::UsageQuery;
use crate::config::project_path;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show tokens and estimated cost, by day, card, project or model
    #[command(after_help = moment::FORMS)]
    Usage(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What each row stands for [default: day]. With --json, print only those rows
    #[arg(long, ignore_case = true)]
    by: Option<Grouping>,
    /// From this time on
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to this time, or to the end of this day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only this project, by its folder or its name
    #[arg(long)]
    project: Option<String>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Grouping {
    Card,
    Project,
    Model,
    Day,
}

pub async fn run(Command::Usage(arguments): Command, launcher: &dyn Launcher) -> Outcome {
    let query = arguments.query()?;
    let Arguments { by, sources, format, .. } = arguments;
    connect::with_listing_client(launcher, sources.sources, async |client| {
        let report = client.usage(&query).await?;
        let grouping = by.unwrap_or(Grouping::Day);
        let rows = match grouping {
            Grouping::Card => &report.by_card,
            Grouping::Project => &report.by_project,
            Grouping::Model => &report.by_model,
            Grouping::Day => &report.by_day,
        };
        if format.json && by.is_some() {
            return Format::print_json(rows);
        }
        format.print(&report, |out| table::write(out, &report, rows, grouping))
    })
    .await
}

impl Arguments {
    /// Times and folders are worked out here, since the server may have another zone, and has another working folder.
    fn query(&self) -> Result<UsageQuery> {
        let (now, zone) = (jiff::Timestamp::now(), TimeZone::system());
        let (since, until) = moment::range(self.since.as_deref(), self.until.as_deref())?;
        let is_path = |text: &str| text.contains('/') || matches!(text, "." | ".." | "~");
        let project = self.project.as_deref().map(str::trim).map(|text| {
            if is_path(text) { project_path(text, Path::new(".")).display().to_string() } else { text.to_owned() }
        });
        let time_zone = zone.iana_name().map(str::to_owned).or_else(|| std::env::var("TZ").ok());
        Ok(UsageQuery {
            since,
            until,
            // A zone that has no name is the machine's own, which the server has too.
            utc_offset: time_zone.as_ref().and_then(|_| i16::try_from(zone.to_offset(now).seconds() / 60).ok()),
            time_zone,
            project,
            limit: None,
        })
    }
}
