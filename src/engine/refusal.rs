//! Puts the board's refusals into words.

use crate::board::text::one_line;
use crate::board::{CardId, Refusal};
use crate::claude::transcript::PageError;
use crate::error::{Error, ErrorKind};

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoSuchCard(name) => Self::new(
                ErrorKind::NotFound,
                format!("No card is called “{}”", one_line(&name, 100)),
                "Give an id, a prefix of one, a session id, a job id or a title. `andon list --all` shows them.",
            ),
            Refusal::OnlyAlike(name, cards) => {
                Self { hint: format!("Did you mean:{}", listed(&cards)), ..Refusal::NoSuchCard(name).into() }
            }
            Refusal::Ambiguous(name, cards) => {
                let message = format!("“{}” fits more than one card", one_line(&name, 100));
                Self::new(ErrorKind::Conflict, message, format!("Give its id instead, such as:{}", listed(&cards)))
            }
            Refusal::Invalid(why) => Self::new(ErrorKind::Invalid, why.message, why.hint),
            Refusal::NotNow(why) => Self::new(ErrorKind::Conflict, why.message, why.hint),
        }
    }
}

fn listed(cards: &[(CardId, String)]) -> String {
    cards.iter().map(|(id, title)| format!("\n  {id}  {}", one_line(title, 60))).collect()
}

impl From<PageError> for Error {
    fn from(error: PageError) -> Self {
        let (kind, hint) = match error {
            PageError::Stale => (ErrorKind::Conflict, "Load the conversation again."),
            PageError::NoSuchAgent => (ErrorKind::NotFound, "`andon show CARD` lists its subagents."),
            PageError::Io(_) => (ErrorKind::Unavailable, "Try again. `andon doctor` shows the state of each source."),
        };
        Self::new(kind, format!("The conversation cannot be shown: {error}"), hint)
    }
}

pub fn read_only() -> Error {
    let hint = "To change the cards of another machine, add it under [[sources]] in the config.";
    Error::new(ErrorKind::Conflict, "This view of the board stores nothing", hint)
}
