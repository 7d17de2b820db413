//! The cards and processes that still use a card's worktree or its terminals.

use std::path::Path;

use super::cleanup::is_finished;
use super::obstacles::Findings;
use super::{aside, file_error};
use crate::api::wire::worktrees::ObstacleKind as Kind;
use crate::board::Card;
use crate::claude;
use crate::engine::drive::{only_attaches, tmux_error};
use crate::engine::{Engine, Handle};
use crate::error::Result;
use crate::host::{RunError, occupants, tmux};

/// A pane in one of the tmux sessions that andon opened for the card.
pub struct Pane {
    pub session: String,
    pid: u32,
    /// It only shows a background job.
    is_view: bool,
    /// What runs in it, other than a shell at its prompt.
    program: Option<String>,
}

/// The processes of `closed` panes may not have ended yet, and do not count.
pub async fn check(
    handle: &Handle,
    card: &Card,
    worktree: Option<&Path>,
    (panes, closed): (&[Pane], &[Pane]),
    found: &mut Findings,
) -> Result<()> {
    let (id, machine, top) = (card.id.clone(), card.machine.clone(), worktree.map(Path::to_owned));
    let look = move |engine: &Engine| {
        let is_inside =
            |other: &Card| other.dir().zip(top.as_ref()).is_some_and(|(dir, top)| Path::new(dir).starts_with(top));
        let is_going = |other: &Card| other.facts.live || other.current_operation().is_some() || !is_finished(other);
        let others = engine.state.cards().filter(|other| other.id != id && other.machine == machine);
        let others: Vec<_> =
            others.filter(|it| is_inside(it) && is_going(it)).map(|it| it.title().to_owned()).collect();
        (engine.state.card(&id).is_some_and(|card| card.facts.live), others)
    };
    let (runs, others) = handle.read(look).await?;
    found.refuse_for(Kind::OtherCard, others, "Other cards still work in it", "Finish or archive them first.");
    if runs {
        found.refuse(Kind::Running, "Its session is still running", "Stop it first, such as with `andon stop CARD`.");
        return Ok(());
    }
    let mut busy = Vec::new();
    if let Some(top) = worktree.map(Path::to_owned) {
        let inside =
            aside(move || occupants::of(&top).map_err(|cause| file_error("list the processes in", &top, cause)));
        let is_harmless = |process: &occupants::Occupant| {
            let is_ours = process.name == "git" && process.ancestors.contains(&std::process::id());
            let is_pane = |pane: &Pane| {
                (pane.pid == process.pid && pane.program.is_none())
                    || (pane.is_view && process.ancestors.contains(&pane.pid))
            };
            // A tmux server stays in the folder that it was started from, and does nothing there.
            let only_started_here =
                process.name.starts_with("tmux") || claude::worktrees::is_daemon(&process.arguments);
            is_ours || only_started_here || panes.iter().chain(closed).any(is_pane)
        };
        busy.extend(
            inside.await?.iter().filter(|it| !is_harmless(it)).map(|it| format!("{} (pid {})", it.name, it.pid)),
        );
        busy.sort();
    }
    if busy.is_empty() {
        busy.extend(panes.iter().filter_map(|pane| Some(format!("{} (in {})", pane.program.as_ref()?, pane.session))));
    }
    found.refuse_for(Kind::Process, busy, "Programs are running in it", "End them, or leave the folder.");
    Ok(())
}

pub async fn panes_of(card: &Card) -> Result<Vec<Pane>> {
    let format = &format!("#{{session_name}}\t#{{pane_pid}}\t#{{pane_dead}}\t{}", tmux::FOREGROUND);
    let lines = match tmux::Server::default().list(&["list-panes", "-a", "-F", format]).await {
        Err(RunError::Missing) => Vec::new(),
        lines => lines.map_err(tmux_error)?,
    };
    let prefix = tmux::session_name(&card.id, "");
    let parse = |line: &String| {
        let [session, pid, dead, foreground] = line.splitn(4, '\t').collect::<Vec<_>>()[..] else { return None };
        let is_view = only_attaches(session.strip_prefix(&prefix)?);
        let program = tmux::program_in(foreground).filter(|_| dead != "1" && !is_view).map(str::to_owned);
        Some(Pane { session: session.to_owned(), pid: pid.parse().ok()?, is_view, program })
    };
    Ok(lines.iter().filter_map(parse).collect())
}
