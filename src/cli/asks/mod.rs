//! Commands for asks and their answers.

mod answer;
mod view;

pub use self::view::describe;
use super::output::{Format, Outcome};
use super::{Launcher, connect};
use crate::board::ask::Answer;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List what the sessions ask of you, in full
    Asks(Format),
    /// Allow a tool call, or approve a plan
    Approve {
        #[command(flatten)]
        target: answer::Target,
        /// Also add the rules that `andon asks` shows for it
        #[arg(long)]
        always: bool,
        /// For a plan: let Claude edit files without asking, for the rest of the session
        #[arg(long, conflicts_with = "always")]
        accept_edits: bool,
    },
    /// Refuse a tool call, a plan or a question. Claude reads the message, and goes on
    #[command(override_usage = "andon deny <ASK> [--message <TEXT>] [--json]")]
    Deny {
        #[command(flatten)]
        target: answer::Target,
        /// Why, or what to do instead
        #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
    },
    /// Answer a question
    Answer {
        #[command(flatten)]
        target: answer::Target,
        /// An option's label, or any text. Give one for each question, or several for a lone question that takes several
        #[arg(required = true)]
        text: Vec<String>,
    },
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Asks(format) => list(format, launcher).await,
        Command::Approve { target, always, accept_edits } => {
            answer::run(target, |_| Answer::Allow { always, accept_edits }, launcher).await
        }
        Command::Deny { target, message } => answer::run(target, |_| Answer::Deny { message }, launcher).await,
        Command::Answer { target, text } => answer::run(target, |ask| answer::reply(ask, text), launcher).await,
    }
}

async fn list(format: Format, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        let asks = client.asks().await?;
        let cards = if format.json { Vec::new() } else { client.cards(&view::waiting()).await? };
        format.print(&asks, |out| view::list(out, &asks, &cards))
    })
    .await
}
