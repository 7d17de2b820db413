//! `andon notify list`, `add`, `remove` and `test`.

use std::io::{self, Write};

use futures_util::future::try_join_all;

use super::values;
use crate::api::wire::notifications::{Channel, ChannelResult, NewChannel};
use crate::cli::output::{DIM, Format, Outcome, RED, age, counted};
use crate::cli::{Launcher, connect};
use crate::config::notifications::ChannelKind;
use crate::error::{Error, ErrorKind};

const HOW_TO_ADD: &str = "`andon notify add KIND` adds one: ntfy, pushover, slack, discord, webhook or desktop.";

pub async fn list(format: Format, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let channels = client.notifications().await?.channels;
        format.print(&channels, |out| table(out, &channels))
    })
    .await
}

pub async fn add(kind: ChannelKind, name: Option<String>, format: Format, launcher: &dyn Launcher) -> Outcome {
    // First, so that the lock is not held while a person looks for a token.
    let new = NewChannel { kind, name, values: values::read(kind)? };
    connect::with_client(launcher, Vec::new(), async |client| {
        let channel = client.add_channel(&new).await?;
        format.print(&channel, |out| writeln!(out, "Added {0}. `andon notify test {0}` tries it.", channel.name))
    })
    .await
}

pub async fn remove(name: &str, format: Format, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let channel = client.remove_channel(name).await?;
        format.print(&channel, |out| writeln!(out, "Removed {}.", channel.name))
    })
    .await
}

pub async fn test(name: Option<String>, format: Format, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let names = match name {
            Some(name) => vec![name],
            None => client.notifications().await?.channels.into_iter().map(|channel| channel.name).collect(),
        };
        if names.is_empty() {
            return Err(Error::new(ErrorKind::NotFound, "There is no channel to test", HOW_TO_ADD).into());
        }
        let channels = try_join_all(names.iter().map(|name| client.test_channel(name))).await?;
        format.print(&channels, |out| table(out, &channels))?;
        match channels.iter().filter(|channel| channel.last.as_ref().is_some_and(|last| last.error.is_some())).count() {
            0 => Ok(()),
            failed => {
                let message = format!("The test did not get through {}", counted(failed as u64, "channel"));
                Err(Error::new(ErrorKind::Unavailable, message, "Check its values in config.toml.").into())
            }
        }
    })
    .await
}

fn table(out: &mut dyn Write, channels: &[Channel]) -> io::Result<()> {
    if channels.is_empty() {
        return writeln!(out, "There are no channels yet. {HOW_TO_ADD}");
    }
    let width = channels.iter().map(|channel| channel.name.len()).max().unwrap_or(0);
    for Channel { name, kind, last } in channels {
        let result = match last {
            None => format!("{DIM}nothing sent yet{DIM:#}"),
            Some(ChannelResult { at, error: None, .. }) => format!("sent {} ago", age(*at)),
            Some(ChannelResult { at, error: Some(cause), .. }) => {
                format!("{RED}failed{RED:#} {} ago: {cause}", age(*at))
            }
        };
        writeln!(out, "{name:width$}  {DIM}{:8}{DIM:#}  {result}", kind.name())?;
    }
    Ok(())
}
