//! `andon notify set`.

use std::io::{self, Write};

use crate::api::wire::notifications::{NotificationChange, NotificationSettings};
use crate::cli::output::{DIM, Format, Outcome};
use crate::cli::{Launcher, connect};

#[derive(clap::Args)]
pub struct Arguments {
    /// How long a card waits before you are told, such as 30s
    #[arg(long, value_name = "TIME")]
    grace: Option<String>,
    /// Notices that would be closer together than this become one
    #[arg(long, value_name = "TIME")]
    merge_within: Option<String>,
    /// The plain end of a shorter turn is no news
    #[arg(long, value_name = "TIME")]
    shortest_turn: Option<String>,
    /// When nothing is sent, such as 22:00-07:00, or none
    #[arg(long, value_name = "FROM-UNTIL")]
    quiet_hours: Option<String>,
    /// That of the quiet hours, such as Europe/Paris
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// Send only a card's title and its reason
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    titles_only: Option<bool>,
    /// Which of checks_failed, changes_requested and merged to tell. Given alone, none
    #[arg(long, value_name = "EVENTS", value_delimiter = ',', num_args = 0..)]
    pull_requests: Option<Vec<crate::board::github::Event>>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { grace, merge_within, shortest_turn, quiet_hours, time_zone, titles_only, pull_requests, format } =
        arguments;
    let change =
        NotificationChange { grace, merge_within, shortest_turn, quiet_hours, time_zone, titles_only, pull_requests };
    connect::with_client(launcher, Vec::new(), async |client| {
        let only_shows = change == NotificationChange::default();
        let settings =
            if only_shows { client.notifications().await? } else { client.change_notifications(&change).await? };
        format.print(&settings, |out| describe(out, &settings))
    })
    .await
}

fn describe(out: &mut dyn Write, settings: &NotificationSettings) -> io::Result<()> {
    let events = settings.pull_requests.iter().map(|event| event.name()).collect::<Vec<_>>().join(", ");
    let rows = [
        ("Grace", settings.grace.as_str()),
        ("Merge within", &settings.merge_within),
        ("Shortest turn", &settings.shortest_turn),
        ("Quiet hours", settings.quiet_hours.as_deref().unwrap_or("none")),
        ("Time zone", settings.time_zone.as_deref().unwrap_or("this machine's")),
        ("Titles only", if settings.titles_only { "yes" } else { "no" }),
        ("Pull requests", if events.is_empty() { "none" } else { &events }),
    ];
    rows.into_iter().try_for_each(|(label, value)| writeln!(out, "{DIM}{label:<14}{DIM:#} {value}"))
}
