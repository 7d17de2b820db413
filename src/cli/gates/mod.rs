//! `andon gate`.

mod report;

use std::path::Path;

use super::output::{self, Format, Outcome, clean};
use super::{Launcher, connect};
use crate::api::Client;
use crate::api::wire::gates::GateTest;
use crate::board::gates::{Gate, presets};
use crate::config::project_path;
use crate::error::{Error, ErrorKind, Result};

/// Within the time that the client waits for a server.
const HISTORY_SECONDS: u8 = 20;

const EXAMPLES: &str = "A call is caught if any one of the commands, paths or tools fits it.

Examples:
  andon gate add pushes
  andon gate add force --command 'git push --force' --deny
  andon gate add schema --path 'db/migrations/**' --project .
  andon gate add github --tool 'mcp__github__*' --card 'Fix login'";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say in advance which tool calls must ask you first, or are refused
    #[command(subcommand)]
    Gate(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Add a gate. It holds at once, also in bypass mode and with no server running
    #[command(after_help = EXAMPLES)]
    Add {
        /// What the card says when it is held. A preset's name alone adds that preset
        name: String,
        #[command(flatten)]
        rule: Box<Rule>,
        #[command(flatten)]
        format: Format,
    },
    /// List the gates that are in force
    List(Format),
    /// Remove a gate
    Remove {
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Show what a gate, a preset or an unsaved rule would have caught in your history
    Test {
        /// A gate or a preset. Without it and without a rule, all gates are tested
        name: Option<String>,
        #[command(flatten)]
        rule: Box<Rule>,
        /// Try this shell command, in place of the history. It is not run
        #[arg(long = "try", value_name = "COMMAND", allow_hyphen_values = true)]
        tried: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List the ready-made rules
    Presets(Format),
}

#[derive(clap::Args, Default, PartialEq)]
pub struct Rule {
    /// A program and some of its words, such as "git push". It may be repeated
    #[arg(long = "command", value_name = "WORDS")]
    commands: Vec<String>,
    /// Files that may not be changed, such as ".env" or "db/migrations/**". It may be repeated
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// A tool's name or a glob, such as WebFetch or "mcp__github__*". It may be repeated
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    /// Start from a ready-made rule. `andon gate presets` lists them
    #[arg(long)]
    preset: Option<String>,
    /// Guard the paths against reading too
    #[arg(long)]
    reads: bool,
    /// Refuse the call, rather than ask
    #[arg(long)]
    deny: bool,
    /// Only in this folder, its subfolders and its worktrees
    #[arg(long, value_name = "DIR", conflicts_with = "card")]
    project: Option<String>,
    /// Only for this card
    #[arg(long)]
    card: Option<String>,
}

pub async fn run(Command::Gate(action): Command, launcher: &dyn Launcher) -> Outcome {
    if let Action::Presets(format) = &action {
        return format.print(&presets(), |out| report::presets(out, &presets()));
    }
    connect::with_client(launcher, Vec::new(), async |client| {
        let warned = client.status().await?.warnings;
        act(action, client).await?;
        let mut warnings = client.status().await?.warnings;
        warnings.retain(|warning| !warned.contains(warning));
        warnings.iter().for_each(|warning| output::warn(&warning.message, &warning.hint));
        Ok(())
    })
    .await
}

async fn act(action: Action, client: &Client) -> Outcome {
    match action {
        Action::Add { name, rule, format } => {
            let gate = client.add_gate(&rule.into_gate(name)?).await?;
            format.print(&gate, |out| report::gate(out, &gate))
        }
        Action::List(format) => {
            let gates = client.gates().await?;
            format.print(&gates, |out| report::gates(out, &gates))
        }
        Action::Remove { name, format } => {
            let gate = client.remove_gate(&name).await?;
            format.print(&gate, |out| writeln!(out, "Removed the gate {}", clean(&gate.name)))
        }
        Action::Test { name, rule, tried, format } => {
            let dir = Some(project_path(".", Path::new(".")).display().to_string());
            let mut test = GateTest { command: tried, dir, seconds: Some(HISTORY_SECONDS), ..GateTest::default() };
            if *rule == Rule::default() {
                test.name = name;
            } else {
                test.gate = Some(rule.into_gate(name.unwrap_or_default())?);
            }
            let result = client.test_gates(&test).await?;
            let describe = if test.command.is_some() { report::attempt } else { report::history };
            format.print(&result, |out| describe(out, &result))
        }
        Action::Presets(_) => Ok(()),
    }
}

impl Rule {
    fn into_gate(self, name: String) -> Result<Gate> {
        let Self { commands, paths, tools, preset, reads, deny, project, card } = self;
        let find = |name: &str| presets().into_iter().map(|preset| preset.gate).find(|gate| gate.is_named(name));
        let base = match preset {
            Some(preset) => find(&preset).ok_or_else(|| {
                let names: Vec<_> = presets().into_iter().map(|preset| preset.gate.name).collect();
                let message = format!("There is no preset named “{preset}”");
                Error::new(ErrorKind::NotFound, message, format!("The presets are {}.", names.join(", ")))
            })?,
            None if commands.is_empty() && paths.is_empty() && tools.is_empty() => find(&name).unwrap_or_default(),
            None => Gate::default(),
        };
        // An empty variable must not widen a gate to everything.
        if [&project, &card].into_iter().flatten().any(|scope| scope.trim().is_empty()) {
            return Err(Error::new(
                ErrorKind::Invalid,
                "The project or card is empty",
                "Name one, or leave the flag out.",
            ));
        }
        Ok(Gate {
            name: if name.is_empty() { base.name } else { name },
            commands: [base.commands, commands].concat(),
            paths: [base.paths, paths].concat(),
            tools,
            reads: reads || base.reads,
            deny,
            project: project.map(|dir| project_path(&dir, Path::new(".")).display().to_string()),
            card,
        })
    }
}
