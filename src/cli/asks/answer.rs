//! `andon approve`, `deny` and `answer`.

use super::view;
use crate::board::ask::{self, Answer, Ask, AskContent};
use crate::board::{CardAction, text};
use crate::cli::output::{self, Format, Outcome, clean};
use crate::cli::{Launcher, connect, consent};
use crate::error::{Error, ErrorKind};

#[derive(clap::Args)]
pub struct Target {
    /// An ask's id, or its first six characters after `ask_`. Or a card, whose one ask is then shown for you to confirm
    ask: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(target: Target, make: impl FnOnce(Option<&Ask>) -> Answer, launcher: &dyn Launcher) -> Outcome {
    let Target { ask: name, format } = target;
    let (id, ask) = resolve(&name, launcher).await?;
    let answer = make(ask.as_ref());
    if let Some(ask) = ask.as_ref().filter(|_| id.is_none()) {
        confirm(ask, &answer)?;
    }
    let id = id.or_else(|| Some(ask.as_ref()?.id.clone())).unwrap_or_default();
    connect::with_watching_client(launcher, async |client| {
        let before = match &ask {
            Some(ask) => client.card(ask.card_id.as_str()).await.ok(),
            None => None,
        };
        let card = client.answer(&id, &answer).await?;
        if let Some(doubt) = before.and_then(|card| card.caveat) {
            output::warn(&doubt, "Look at the session's terminal. `andon audit` will say if a denied call ran.");
        }
        let (what, standing) = (ask.map_or(id, |ask| ask.detail), output::standing(card.column, card.reason));
        format.print(&card, |out| {
            writeln!(out, "“{}” was {}. “{}” is in {standing}.", clean(&what), answer.verb(), clean(&card.title))
        })
    })
    .await
}

/// The id if the name gives one, and the ask if it is open. It lets go of the store before anyone is asked to confirm.
async fn resolve(name: &str, launcher: &dyn Launcher) -> Outcome<(Option<String>, Option<Ask>)> {
    connect::with_client(launcher, Vec::new(), async |client| {
        let start = ask::id_start(name);
        let open = client.asks().await?.into_iter().find(|ask| start.as_ref().is_some_and(|id| ask.id.starts_with(id)));
        if open.is_some() {
            return Ok((start, open));
        }
        let card = match client.card(name).await {
            Err(error) if error.kind == ErrorKind::NotFound && start.is_some() => return Ok((start, None)),
            Err(error) if error.kind == ErrorKind::NotFound => {
                let message = format!("No ask or card is called “{}”", text::one_line(name, 80));
                return Err(Error::new(error.kind, message, "`andon asks` lists what is open.").into());
            }
            card => card?,
        };
        let why = card.unavailable.iter().find(|control| control.action == CardAction::Answer);
        let (message, hint) = match (&card.asks[..], why) {
            ([ask], _) => return Ok((None, Some(ask.clone()))),
            ([], Some(why)) => (why.message.as_str(), why.hint.as_str()),
            ([], None) => ("That card has no open ask", "`andon asks` lists what is open."),
            _ => ("That card has several asks", "`andon asks` shows each with its id."),
        };
        Err(Error::new(ErrorKind::Conflict, message, hint).into())
    })
    .await
}

/// A card may have gone on to another ask since the person last looked.
fn confirm(ask: &Ask, answer: &Answer) -> Outcome {
    ask.check(answer).map_err(|misfit| Error::new(ErrorKind::Invalid, misfit.message, misfit.hint))?;
    let mut screen = anstream::stderr();
    view::describe(&mut screen, ask)?;
    if !consent::can_ask() {
        let hint = format!("If the ask above is the one you mean, give its id: {}", ask.id);
        return Err(Error::new(ErrorKind::Invalid, "A card's ask must be confirmed at a terminal", hint).into());
    }
    match consent::agrees(&format!("Shall it be {}?", answer.verb()))? {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::Conflict, "Nothing was sent", "The ask is still open.").into()),
    }
}

pub fn reply(ask: Option<&Ask>, texts: Vec<String>) -> Answer {
    let answers = match ask.map(|ask| &ask.content) {
        Some(AskContent::Questions { questions }) if questions.len() == 1 && questions[0].multiple => vec![texts],
        Some(AskContent::Questions { questions }) if questions.len() == 1 => vec![vec![texts.join(" ")]],
        _ => texts.into_iter().map(|text| vec![text]).collect(),
    };
    Answer::Reply { answers }
}
