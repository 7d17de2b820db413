//! Records prompts and launches. Each is on the disk before Claude Code gets it, so nothing goes out unrecorded.

use serde_json::{Value, json};

use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::text::one_line;
use crate::board::{CardId, GOAL_PROMPT, QueuedPrompt, Request};
use crate::claude::command_line::{Opening, Run};
use crate::config::LaunchFile;
use crate::engine::{Handle, now};
use crate::error::Result;

const SUMMARY_CHARS: usize = 200;

/// Why Claude Code is launched.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// A start or a resume.
    Asked,
    TakeOver,
    /// It was stopped for a checkpoint, or to undo one.
    Checkpoint,
}

impl Handle {
    /// A person may start the card without knowing who wrote its prompt, so that is kept.
    pub(in crate::engine) async fn audit_task(&self, id: &CardId, request: &Request) -> Result<()> {
        let card = self.find(id.to_string()).await?;
        let input = json!({"project": card.links.project, "title": card.choices.name, "task": card.choices.task});
        self.audit(event(id, request, AuditKind::Task, &format!("Added to Backlog: {}", card.title()), input)).await
    }

    /// The environment is left out, since it holds keys.
    pub(in crate::engine) async fn audit_launch(
        &self,
        card: &CardId,
        (request, occasion): &(Request, Occasion),
        run: &Run,
        claude: &LaunchFile,
    ) -> Result<()> {
        let (action, deed) = match (occasion, &run.opening) {
            (Occasion::TakeOver, _) => ("take_over", "Took the session over"),
            (Occasion::Checkpoint, _) => ("resume", "Resumed the session after a checkpoint"),
            (_, Opening::Resume(_)) => ("resume", "Resumed the session"),
            (_, Opening::Session(_)) => ("start", "Started a session"),
            (_, Opening::Job) => ("start", "Started a background job"),
        };
        let (program, cwd) = (claude.program.to_string_lossy(), claude.dir.to_string_lossy());
        let input = json!({"action": action, "program": program, "arguments": claude.arguments, "cwd": cwd});
        self.audit(event(card, request, AuditKind::Launch, &format!("{deed} in {cwd}"), input)).await?;
        if run.prompt.is_empty() {
            return Ok(());
        }
        let summary = format!("Sent as the first prompt: {}", run.prompt);
        self.audit(event(card, request, AuditKind::Prompt, &summary, json!({"text": run.prompt}))).await
    }

    /// Records `text` in the name of whoever queued the prompt, and then runs `send`. A failure is recorded too.
    pub(in crate::engine) async fn audit_prompt(
        &self,
        card: &CardId,
        prompt: &QueuedPrompt,
        text: &str,
        send: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let author = self.audit_store().await?.author_of(card, prompt).await?;
        let mut input = json!({"text": text, "queued_at": prompt.queued_at});
        if let Some((actor, origin)) = author.as_ref().and_then(|author| author.editor.clone()) {
            (input["edited_by"], input["edited_from"]) = (actor.into(), origin.into());
        }
        let unknown = || ("unknown".to_owned(), "unknown".to_owned());
        let (actor, origin) = author.map_or_else(unknown, |author| (author.actor, author.origin));
        let request = Request { actor, origin, ..Request::default() };
        let deed = if prompt.id == GOAL_PROMPT { "Set the goal" } else { "Sent" };
        self.audit(event(card, &request, AuditKind::Prompt, &format!("{deed}: {text}"), input.clone())).await?;
        let outcome = send.await;
        if let Err(error) = &outcome {
            input["failure"] = error.message.clone().into();
            // The card's queue shows the failure in any case.
            _ = self
                .audit(event(card, &request, AuditKind::Prompt, &format!("May not have arrived: {text}"), input))
                .await;
        }
        outcome
    }
}

/// Each has an id of its own, since whatever gets this far really happens again.
pub(super) fn event(card: &CardId, request: &Request, kind: AuditKind, summary: &str, input: Value) -> AuditEvent {
    let request = Request { id: uuid::Uuid::new_v4().to_string(), ..request.clone() };
    let event = AuditEvent::of(&request, kind, now(), one_line(summary, SUMMARY_CHARS), input);
    AuditEvent { card_id: Some(card.clone()), ..event }
}
