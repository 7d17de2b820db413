//! Asks tmux when a person last pressed a key in a card's terminals. The page's terminals are tmux clients, too.

use std::time::Duration;

use futures_util::future::join_all;

use crate::board::{Card, CardId, Holder, Time};
use crate::engine::Handle;
use crate::host::tmux::{self, Server, Target};

/// A tmux that hangs must not hold a notice back.
const TIME_LIMIT: Duration = Duration::from_secs(3);

pub async fn last_keys(handle: &Handle, cards: Vec<CardId>) -> Vec<(CardId, Time)> {
    let ask = async |id: CardId| {
        let card = handle.find(id.to_string()).await.ok().filter(|card| !card.facts.mounted)?;
        Some((id, tokio::time::timeout(TIME_LIMIT, last_key(&card)).await.ok()??))
    };
    join_all(cards.into_iter().map(ask)).await.into_iter().flatten().collect()
}

async fn last_key(card: &Card) -> Option<Time> {
    let Target { server, id } = pane(card).await?;
    // A client's pane is the one that its keys go to.
    let clients = server.list(&["list-clients", "-F", "#{pane_id} #{client_activity}"]).await.ok()?;
    let seconds = |line: &String| line.strip_prefix(&id)?.strip_prefix(' ')?.parse::<i64>().ok();
    clients.iter().filter_map(seconds).max().map(|seconds| Time::from_millis(seconds.saturating_mul(1000)))
}

async fn pane(card: &Card) -> Option<Target> {
    let seat = &card.facts.seat;
    let role = match seat.holder {
        _ if card.links.launch.is_some() => "claude",
        Holder::Job => "job",
        Holder::Pane => return Some(tmux::pane_of(seat.pid()?).await.ok()??.target()),
        _ => return None,
    };
    Some(Server::default().first_pane(&tmux::session_name(&card.id, role)).await.ok()??.target)
}
