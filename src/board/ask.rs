//! What a session asks of a person while its hook waits, and the answers that fit.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CardId, Reason, Setback, Time};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ask {
    /// `ask_` and random characters. An id is never used again.
    pub id: String,
    pub card_id: CardId,
    pub kind: AskKind,
    /// One line of plain text.
    pub detail: String,
    /// Such as `Bash` or `mcp__github__create_issue`.
    pub tool: String,
    pub content: AskContent,
    /// Set when `kind` is `gate`.
    #[schema(required)]
    pub gate: Option<GateHold>,
    /// The exact rules that "always allow" would add. With none, it is not offered.
    pub always: Vec<String>,
    /// The type of the subagent that asks.
    #[schema(required)]
    pub agent: Option<String>,
    /// The folder in which it would run.
    pub cwd: String,
    pub asked_at: Time,
    /// Set for a background subagent. After this it can be answered only in the terminal. It is never approved by itself.
    #[schema(required)]
    pub expires_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AskKind {
    Permission,
    Question,
    Plan,
    Gate,
}

/// Why a call was held.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GateHold {
    pub name: String,
    /// A sentence, such as `It runs git push.`
    pub why: String,
}

/// All that is asked, uncut.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AskContent {
    Command {
        command: String,
        /// Claude's own words for it.
        #[schema(required)]
        description: Option<String>,
    },
    Edit {
        path: String,
        /// Unified hunks, each starting at its `@@` line.
        diff: String,
        is_new_file: bool,
    },
    Questions {
        questions: Vec<Question>,
    },
    Plan {
        /// Empty if Claude wants to leave plan mode without one.
        markdown: String,
    },
    /// Any other tool.
    Input {
        /// The tool's input as indented JSON.
        json: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Question {
    pub question: String,
    #[schema(required)]
    pub header: Option<String>,
    pub options: Vec<QuestionOption>,
    /// Several options may be chosen. Free text is always allowed.
    pub multiple: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct QuestionOption {
    pub label: String,
    #[schema(required)]
    pub description: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Answer {
    Allow {
        /// Also add the ask's `always` rules.
        #[serde(default)]
        always: bool,
        /// For a plan: let Claude edit files without asking, for the rest of the session.
        #[serde(default)]
        accept_edits: bool,
    },
    Deny {
        /// Claude reads it, and goes on.
        #[serde(default)]
        message: Option<String>,
    },
    /// For each question in order, the chosen labels or free text.
    Reply { answers: Vec<Vec<String>> },
}

/// Fewer could fit an ask that came later, and that the person has not seen.
const MIN_ID_DIGITS: usize = 6;
const MAX_ANSWER_BYTES: usize = 64 << 10;

/// How the id starts that a person means by `name`, if that can be an id at all.
pub fn id_start(name: &str) -> Option<String> {
    let name = name.trim().to_ascii_lowercase();
    let digits = name.strip_prefix("ask_").unwrap_or(&name);
    let is_id = (MIN_ID_DIGITS..=32).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| format!("ask_{digits}"))
}

impl AskKind {
    pub fn reason(self) -> Reason {
        match self {
            Self::Permission => Reason::Permission,
            Self::Question => Reason::Question,
            Self::Plan => Reason::Plan,
            Self::Gate => Reason::Gate,
        }
    }
}

impl Answer {
    /// Completes "It was".
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Allow { always: true, .. } => "always allowed",
            Self::Allow { accept_edits: true, .. } => "allowed with its edits",
            Self::Allow { .. } => "allowed",
            Self::Deny { .. } => "denied",
            Self::Reply { .. } => "answered",
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Allow { .. } => 0,
            Self::Deny { message } => message.as_ref().map_or(0, String::len),
            Self::Reply { answers } => answers.iter().flatten().map(|text| text.len() + 1).sum(),
        }
    }
}

impl Ask {
    /// Whether the answer fits.
    pub fn check(&self, answer: &Answer) -> Result<(), Setback> {
        let misfit = |message: &str, hint: &str| Err(Setback::new(message, hint));
        match (answer, &self.content) {
            _ if answer.bytes() > MAX_ANSWER_BYTES => {
                misfit("The answer is longer than 64 KiB", "Put the text in a file, and name that.")
            }
            (Answer::Deny { .. }, _) => Ok(()),
            (Answer::Reply { answers }, AskContent::Questions { questions }) => check_reply(questions, answers),
            (Answer::Reply { .. }, _) => misfit("This ask is not a question", "Approve it, or deny it with a message."),
            (_, AskContent::Questions { .. }) => misfit("A question needs an answer", "Use `andon answer ASK TEXT`."),
            (Answer::Allow { always: true, .. }, _) if self.always.is_empty() => {
                misfit("There is no rule that would always allow this", "Allow it this once.")
            }
            (Answer::Allow { accept_edits: true, .. }, content) if !matches!(content, AskContent::Plan { .. }) => {
                misfit("Only a plan can be approved together with its edits", "Allow it this once.")
            }
            (Answer::Allow { .. }, _) => Ok(()),
        }
    }

    /// A command shows as a process, and the other known kinds end at once.
    pub(super) fn may_run_unseen(&self) -> bool {
        matches!(self.content, AskContent::Input { .. })
    }
}

fn check_reply(questions: &[Question], answers: &[Vec<String>]) -> Result<(), Setback> {
    if answers.len() != questions.len() {
        let message = format!("The number of answers is {}, and of questions {}", answers.len(), questions.len());
        return Err(Setback::new(message, "Give one for each question, in order."));
    }
    for (number, (question, said)) in (1..).zip(questions.iter().zip(answers)) {
        if said.is_empty() || said.iter().any(|text| text.trim().is_empty()) {
            return Err(Setback::new(format!("The answer to question {number} is empty"), "Choose, or write one."));
        }
        if said.len() > 1 && !question.multiple {
            return Err(Setback::new(format!("Question {number} takes only one answer"), "Choose, or write one."));
        }
    }
    Ok(())
}
