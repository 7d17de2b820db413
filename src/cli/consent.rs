//! Asks the person at the terminal for a yes.

use std::io::{self, IsTerminal, Write};

use super::output::Outcome;
use crate::error::{Error, ErrorKind};

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn agrees(question: &str) -> io::Result<bool> {
    // What was typed ahead was typed before the question was seen.
    _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut said = String::new();
    io::stdin().read_line(&mut said)?;
    Ok(matches!(said.trim().to_lowercase().as_str(), "y" | "yes"))
}

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
}

impl Consent {
    /// `undone` is such as "Nothing was merged".
    pub fn obtain(&self, question: &str, undone: &str) -> Outcome {
        if !self.yes && !can_ask() {
            let message = format!("{undone}, since there is no terminal to ask at");
            return Err(Error::new(ErrorKind::Invalid, message, "If the above is what you want, add --yes.").into());
        }
        if self.yes || agrees(question)? {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Conflict, undone, "Run it again, and answer y, to go ahead.").into())
    }
}
