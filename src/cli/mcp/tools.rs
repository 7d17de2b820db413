//! The tools, and which of them the config allows. None answers an ask, moves a card or concerns gates.

use rmcp::model::{CallToolRequestParams, JsonObject, Tool, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{as_error, cards, conversation, search, tasks};
use crate::api::Client;
use crate::board::text::one_line;
use crate::cli::{Launcher, connect};
use crate::config::{Config, Mcp, Places};
use crate::error::{Error, ErrorKind, Result};

pub const DRIVING: [&str; 2] = ["start_card", "send_prompt"];

#[derive(PartialEq)]
enum Effect {
    Reads,
    Adds,
    /// It sets another session to work, which may do anything.
    Drives,
}

pub fn offered() -> Vec<Tool> {
    let allowed = allowed().unwrap_or_default();
    let mut tools = vec![
        tool::<cards::List>(
            ("list_cards", "List cards", Effect::Reads),
            "List the cards of the andon board in board order. A card is one piece of work: a task in the backlog, or \
             a Claude Code session with its status. Use it to see what is going on, and before adding a card that may \
             exist already. To look inside conversations, use `search`.",
        ),
        tool::<cards::Read>(
            ("read_card", "Read a card", Effect::Reads),
            "Read one card: its status and the evidence for it, its folder, branch and pull requests, its first \
             prompt, and its subagents.",
        ),
        tool::<search::Search>(
            ("search", "Search past sessions", Effect::Reads),
            "Search every Claude Code session on the board, past and present: titles, prompts, replies, thinking, and \
             tools' input and output. Use it to recall how something was done or decided before. It gives the best \
             sessions first, each with up to three snippets. Pass a snippet's `read` to `read_conversation` for what \
             surrounds it.",
        ),
        tool::<conversation::Read>(
            ("read_conversation", "Read a conversation", Effect::Reads),
            "Read a page of a card's conversation, oldest entry first. With only `card` it is the last page. Long \
             entries are cut, and `read_entry` gives the rest. For another page, pass the reply's `older` or `newer` \
             as the arguments.",
        ),
        tool::<conversation::ReadEntry>(
            ("read_entry", "Read one entry", Effect::Reads),
            "Read the whole of an entry that `read_conversation` or `read_card` cut short, a piece at a time.",
        ),
        tool::<tasks::Add>(
            ("add_card", "Add a card to the backlog", Effect::Adds),
            "Write down a task as a new card in the backlog, for a separate Claude Code session to do later. Use it \
             to split up work, or to keep a follow-up. It starts nothing. The session that takes it up knows nothing \
             of this conversation, so the prompt must stand by itself. Up to 100 cards may be added in an hour.",
        ),
    ];
    if allowed.allow_start {
        tools.push(tool::<tasks::Start>(
            ("start_card", "Start a card", Effect::Drives),
            "Start a backlog card: a new Claude Code session begins work on its prompt, at the person's cost. It \
             returns once the session runs, and not when the work is done. `read_card` shows how it goes.",
        ));
    }
    if allowed.allow_send {
        tools.push(tool::<tasks::Prompt>(
            ("send_prompt", "Send a prompt to a card", Effect::Drives),
            "Send a prompt to another card's session. An idle one gets it at once, and a busy one when its turn ends. \
             It is refused while that session waits for the person's answer or approval.",
        ));
    }
    tools
}

fn tool<Arguments: JsonSchema + 'static>(
    (name, title, effect): (&'static str, &str, Effect),
    description: &'static str,
) -> Tool {
    let hints = ToolAnnotations::with_title(title)
        .read_only(effect == Effect::Reads)
        .idempotent(effect == Effect::Reads)
        .destructive(effect == Effect::Drives)
        .open_world(effect == Effect::Drives);
    Tool::new(name, description, JsonObject::new()).with_input_schema::<Arguments>().with_title(title).annotate(hints)
}

/// Read at each call, so that switching one off needs no restart.
fn allowed() -> Result<Mcp> {
    Ok(Config::load(&Places::from_env()?.config_file)?.mcp)
}

pub async fn call(call: CallToolRequestParams, launcher: &dyn Launcher) -> Result<Value> {
    match &*call.name {
        "list_cards" => run(call, launcher, cards::list).await,
        "read_card" => run(call, launcher, cards::read).await,
        "search" => run(call, launcher, search::search).await,
        "read_conversation" => run(call, launcher, conversation::read).await,
        "read_entry" => run(call, launcher, conversation::read_entry).await,
        "add_card" => run(call, launcher, tasks::add).await,
        "start_card" if allowed()?.allow_start => tasks::start(arguments(call)?, launcher).await,
        "send_prompt" if allowed()?.allow_send => tasks::send(arguments(call)?, allowed()?, launcher).await,
        name if DRIVING.contains(&name) => {
            let hint = "The person can do it on the board, or allow it under [mcp] in andon's config.toml.";
            Err(Error::new(ErrorKind::Forbidden, format!("{name} is switched off"), hint))
        }
        name => {
            let names = offered().into_iter().map(|tool| tool.name).collect::<Vec<_>>().join(", ");
            let message = format!("There is no tool “{}”", one_line(name, 60));
            Err(Error::new(ErrorKind::NotFound, message, format!("The tools are {names}.")))
        }
    }
}

async fn run<Arguments: DeserializeOwned>(
    call: CallToolRequestParams,
    launcher: &dyn Launcher,
    work: impl AsyncFnOnce(Arguments, &Client) -> Result<Value>,
) -> Result<Value> {
    let arguments = arguments(call)?;
    connect::with_client(launcher, Vec::new(), async |client| Ok(work(arguments, client).await?))
        .await
        .map_err(as_error)
}

fn arguments<T: DeserializeOwned>(call: CallToolRequestParams) -> Result<T> {
    serde_json::from_value(call.arguments.unwrap_or_default().into()).map_err(|cause| {
        let message = format!("The arguments do not fit {}: {cause}", call.name);
        Error::new(ErrorKind::Invalid, message, "See the tool's input schema.")
    })
}
