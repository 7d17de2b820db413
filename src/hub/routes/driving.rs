//! Routes that change cards: in the shared backlog, or by a command to a machine.

use axum::Json;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use utoipa_axum::routes;

use super::Routes;
use super::cards::look;
use super::guard::Gate;
use crate::api::routes::{IdempotencyKey, serve_viewer};
use crate::api::wire::Card;
use crate::api::wire::drive::{Command, Delivery, NewCard, NewPrompt, Review};
use crate::api::wire::link::{Order, Receipt, View};
use crate::api::wire::team::StartOn;
use crate::api::wire::terminals::{Terminal, TerminalSize};
use crate::board::ask::{self, Answer};
use crate::board::team::means_least_busy;
use crate::board::{CardId, Column, Edit, Setback, prompt};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::Shared;
use crate::hub::machines::{Attempt, Plan};
use crate::hub::people::Caller;

pub fn add(all: Routes) -> Routes {
    all.like_machine(Gate::MEMBER, "POST /api/cards", create_card)
        .like_machine(Gate::MEMBER, "POST /api/cards/{card}/edits", edit_card)
        .like_machine(Gate::MEMBER, "POST /api/cards/{card}/commands", command_card)
        .like_machine(Gate::MEMBER, "POST /api/cards/{card}/prompts", send_prompt)
        .like_machine(Gate::MEMBER, "POST /api/cards/{card}/reviews", send_review)
        .like_machine(Gate::MEMBER, "POST /api/asks/{ask}/answer", answer_ask)
        .like_machine(Gate::MEMBER, "POST /api/cards/{card}/terminals", open_shell)
        .like_machine(Gate::MEMBER, "DELETE /api/cards/{card}/terminals/{terminal}", close_shell)
        .like_machine(Gate::MEMBER, "GET /api/cards/{card}/terminals/{terminal}/socket", view_terminal)
        .own(Gate::MEMBER, routes!(start_task))
}

/// `order` gets the id that the card has on its machine.
async fn order(hub: &Shared, attempt: &Attempt, card: &str, order: impl FnOnce(CardId) -> Order) -> Result<Receipt> {
    let plan = async {
        let entry = hub.find(card).await?;
        match order(entry.local_id()) {
            Order::Command { command: Command::Start, .. }
            | Order::Edit { edit: Edit::Move { column: Column::InProgress }, .. }
                if entry.machine.is_none() =>
            {
                hub.plan_start(&attempt.by, entry, None)
            }
            order => Plan::on(entry, order),
        }
    };
    hub.command(attempt.clone(), plan).await
}

async fn create_card(State(hub): State<Shared>, attempt: Attempt, Json(new): Json<NewCard>) -> Result<Json<Card>> {
    let (starts, machine) = (new.start, new.machine.clone().filter(|name| !means_least_busy(name)));
    // Once it has been started, a retry finds no task.
    let id = match hub.earlier(&attempt).await? {
        Some(receipt) => return hub.show(&receipt.card, &attempt.by).await.map(Json),
        None => hub.add_task(&attempt, new).await?,
    };
    if !starts {
        return hub.show(&id, &attempt.by).await.map(Json);
    }
    let plan = async { hub.plan_start(&attempt.by, hub.find(id.as_str()).await?, machine.as_deref()) };
    let started = hub.command(attempt.clone(), plan).await;
    let card = hub.show(&id, &attempt.by).await?;
    let launch_error = started.err().map(|error| Setback::new(error.message, error.hint)).or(card.launch_error.clone());
    Ok(Json(Card { launch_error, ..card }))
}

/// Start a task of the shared backlog on a machine
///
/// It becomes a card of that machine, with a new id. The old one still finds it.
#[utoipa::path(post, path = "/api/team/cards/{card}/start", request_body = StartOn, params(IdempotencyKey),
    responses((status = OK, body = Card, description = "The new card"), (status = "default", body = Error, description = "A failure")))]
async fn start_task(
    State(hub): State<Shared>,
    Path(card): Path<String>,
    attempt: Attempt,
    Json(on): Json<StartOn>,
) -> Result<Json<Card>> {
    let plan = async { hub.plan_start(&attempt.by, hub.find(&card).await?, Some(&on.machine)) };
    hub.show(&hub.command(attempt.clone(), plan).await?.card, &attempt.by).await.map(Json)
}

async fn edit_card(
    State(hub): State<Shared>,
    Path(card): Path<String>,
    attempt: Attempt,
    Json(edit): Json<Edit>,
) -> Result<Json<Card>> {
    let entry = hub.find(&card).await?;
    match edit {
        Edit::Pin | Edit::Unpin => hub.pin(&entry, edit == Edit::Pin).await?,
        edit if entry.machine.is_none() && edit != (Edit::Move { column: Column::InProgress }) => {
            hub.edit_task(&entry, edit).await?
        }
        edit => _ = order(&hub, &attempt, entry.id().as_str(), |card| Order::Edit { card, edit }).await?,
    }
    hub.show(entry.id(), &attempt.by).await.map(Json)
}

async fn command_card(
    State(hub): State<Shared>,
    Path(card): Path<String>,
    attempt: Attempt,
    Json(command): Json<Command>,
) -> Result<Json<Card>> {
    let receipt = order(&hub, &attempt, &card, |card| Order::Command { card, command }).await?;
    hub.show(&receipt.card, &attempt.by).await.map(Json)
}

async fn send_prompt(
    State(hub): State<Shared>,
    Path(card): Path<String>,
    attempt: Attempt,
    Json(prompt): Json<NewPrompt>,
) -> Result<Json<Delivery>> {
    let NewPrompt { text, images, now } = prompt;
    if !images.is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "The hub takes no images", "Describe it in words."));
    }
    let Receipt { card, sent, .. } = order(&hub, &attempt, &card, |card| Order::Send { card, text, now }).await?;
    let card = hub.show(&card, &attempt.by).await?;
    let why = (!sent)
        .then(|| card.queue.paused.clone().or(card.queue.waiting.clone()).unwrap_or("It waits its turn.".to_owned()));
    Ok(Json(Delivery { sent, why, card }))
}

async fn send_review(
    hub: State<Shared>,
    card: Path<String>,
    attempt: Attempt,
    Json(review): Json<Review>,
) -> Result<Json<Delivery>> {
    let text = prompt::of_review(&review.summary, &review.comments);
    send_prompt(hub, card, attempt, Json(NewPrompt { text, images: Vec::new(), now: review.now })).await
}

async fn answer_ask(
    State(hub): State<Shared>,
    Path(name): Path<String>,
    attempt: Attempt,
    Json(answer): Json<Answer>,
) -> Result<Json<Card>> {
    let plan = async {
        hub.catch_up().await?;
        let (start, board) = (ask::id_start(&name), hub.mirror.board());
        let open = board.cards.values().flat_map(|entry| entry.reported().asks.iter().map(move |ask| (entry, ask)));
        match open.filter(|(_, ask)| start.as_ref().is_some_and(|start| ask.id.starts_with(start))).collect::<Vec<_>>()
            [..]
        {
            [(entry, ask)] => {
                Plan::on(entry.clone(), Order::Answer { card: entry.local_id(), ask: ask.id.clone(), answer })
            }
            [] => Err(Error::new(
                ErrorKind::Conflict,
                "That ask is not open",
                "Your answer did nothing. /api/asks lists what is open.",
            )),
            _ => Err(Error::new(ErrorKind::Invalid, "That fits several asks", "Give the whole id.")),
        }
    };
    hub.show(&hub.command(attempt.clone(), plan).await?.card, &attempt.by).await.map(Json)
}

async fn open_shell(State(hub): State<Shared>, Path(card): Path<String>, attempt: Attempt) -> Result<Json<Terminal>> {
    let receipt = order(&hub, &attempt, &card, |card| Order::OpenShell { card }).await?;
    Ok(Json(Terminal { id: receipt.terminal, running: None }))
}

async fn close_shell(
    State(hub): State<Shared>,
    Path((card, terminal)): Path<(String, String)>,
    attempt: Attempt,
) -> Result<Response> {
    order(&hub, &attempt, &card, |card| Order::CloseShell { card, terminal }).await?;
    look(&hub, &attempt.by, &*hub.find(&card).await?, View::Terminals, String::new(), String::new()).await
}

async fn view_terminal(
    State(hub): State<Shared>,
    Path((card, terminal)): Path<(String, String)>,
    Query(size): Query<TerminalSize>,
    by: Caller,
    upgrade: WebSocketUpgrade,
) -> Response {
    serve_viewer(upgrade, hub.view(by, card, terminal, size))
}
