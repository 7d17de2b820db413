//! The shared backlog: tasks for a repository, which belong to the hub until a machine starts one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::entry::{Entry, unstarted};
use crate::api::wire::Card;
use crate::api::wire::drive::NewCard;
use crate::api::wire::link::Order;
use crate::api::wire::setup::{IssueDefaults, Project};
use crate::api::wire::team::SharedCard;
use crate::board::team::{Grant, HUB, PlainNames, repository_of, shared_task};
use crate::board::text::{folder_name, one_line};
use crate::board::{CardId, Column, Edit, PermissionMode, Settings, Task};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write};
use crate::hub::machines::{Attempt, Machine, Plan};
use crate::hub::people::Caller;
use crate::hub::{Hub, forbidden, now};

const MAX_TASKS: usize = 10_000;

fn written_down(request: &str, title: Option<&str>, task: Task, repository: &str) -> Result<SharedCard> {
    if task.permission_mode == Some(PermissionMode::BypassPermissions) {
        return Err(forbidden("Permissions cannot be bypassed from the hub", "Choose another mode."));
    }
    let repository =
        if repository.contains([':', '@']) { repository_of(repository) } else { repository.trim().to_owned() };
    if repository.is_empty() || repository != one_line(&repository, 300) {
        let hint = "On a hub, `project` is a repository, such as github.com/acme/shop. /api/projects lists them.";
        return Err(Error::new(ErrorKind::Invalid, "That cannot be a repository", hint));
    }
    let mut card = shared_task(request, title, task, now())?;
    card.links.project = Some(repository.clone());
    let plain = PlainNames { title: card.title().to_owned(), branch: None };
    Ok(SharedCard { card: Card::new(&card, &Settings::default()), plain, repository: Some(repository) })
}

fn being_started() -> Error {
    Error::new(
        ErrorKind::Conflict,
        "A machine has been asked to start this task",
        "The card names it. Start it there again to see what became of that.",
    )
}

impl Write<'_> {
    /// So that no second machine starts it. Whether it was free.
    pub async fn reserve_task(&mut self, task: &CardId, machine: &Machine) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT started_on FROM cards WHERE id = $1 AND machine_id = 'hub' AND column_name = 'backlog'",
        );
        let holder: Option<Option<String>> = query.bind(task.as_str()).fetch_optional(&mut **self).await?;
        let gone = || {
            Error::new(ErrorKind::Conflict, "The task is no longer in the shared backlog", "Look at the board again.")
        };
        let holder = holder.ok_or_else(gone)?;
        if holder.as_ref().is_some_and(|holder| *holder != machine.id) {
            return Err(being_started());
        }
        self.set_starter(task, Some(&machine.id)).await.map(|()| holder.is_none())
    }

    pub async fn set_starter(&mut self, task: &CardId, machine: Option<&str>) -> Result<()> {
        let query = sqlx::query("UPDATE cards SET started_on = $2, version = $3 WHERE id = $1");
        query.bind(task.as_str()).bind(machine).bind(self.version).execute(&mut **self).await?;
        Ok(())
    }

    pub async fn replace_task(&mut self, task: &CardId, card: &CardId) -> Result<()> {
        self.hand_over(task, card).await?;
        self.remove_card(task).await
    }
}

impl Hub {
    pub async fn add_task(&self, attempt: &Attempt, new: NewCard) -> Result<CardId> {
        let shared = written_down(&attempt.id, new.title.as_deref(), new.task, &new.project)?;
        if self.mirror.board().cards.values().filter(|entry| entry.machine.is_none()).count() >= MAX_TASKS {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("The shared backlog has {MAX_TASKS} tasks"),
                "Archive some.",
            ));
        }
        let mut write = self.database.write().await?;
        let id = match write.id_of(HUB, &attempt.id.clone().into()).await? {
            Some(id) => id,
            None => write.insert_card(HUB, &attempt.id, &shared, "", "{}").await?,
        };
        write.commit().await?;
        self.catch_up().await.map(|()| id)
    }

    pub async fn edit_task(&self, entry: &Entry, edit: Edit) -> Result<()> {
        let mut write = self.database.write().await?;
        let query = sqlx::query("SELECT local_id, body, started_on FROM cards WHERE id = $1").bind(entry.id().as_str());
        let row = query.fetch_optional(&mut *write).await?.ok_or_else(being_started)?;
        let (local, mut shared): (String, SharedCard) = (row.word("local_id")?, row.json("body")?);
        let old = shared.card.clone();
        let rewritten = |title: Option<String>, task: Option<Task>, project: Option<String>| {
            let title = title.or_else(|| old.renamed.then(|| old.title.clone()));
            let (task, project) = (task.or(old.task.clone()), project.or(old.project.clone()));
            let mut new =
                written_down(&local, title.as_deref(), task.unwrap_or_default(), &project.unwrap_or_default())?;
            (new.card.id, new.card.column, new.card.order) = (old.id.clone(), old.column, old.order);
            (new.card.created_at, new.card.since) = (old.created_at, old.since);
            Result::Ok(new)
        };
        match edit {
            _ if row.word::<Option<String>>("started_on")?.is_some() => return Err(being_started()),
            Edit::EditTask { task, title, project } => shared = rewritten(title, Some(task), project)?,
            Edit::Rename { title } => shared = rewritten(Some(title), None, None)?,
            Edit::Archive | Edit::Move { column: Column::Archive } => shared.card.column = Column::Archive,
            Edit::Restore | Edit::Move { column: Column::Backlog } => shared.card.column = Column::Backlog,
            Edit::Reorder { before } => shared.card.order = self.order_above(before.as_ref(), entry.id()),
            _ => return Err(unstarted()),
        }
        shared.card.updated_at = now();
        write.update_card(HUB, &local, &shared, "", "{}").await?;
        write.commit().await?;
        self.catch_up().await
    }

    /// Halfway to the card above that one, or last.
    fn order_above(&self, below: Option<&CardId>, moved: &CardId) -> i64 {
        const GAP: i64 = 1 << 20;
        let board = self.mirror.board();
        let others =
            board.cards.values().filter(|entry| entry.reported().column == Column::Backlog && entry.id() != moved);
        let orders = others.map(|entry| entry.reported().order);
        match below.and_then(|id| board.cards.get(id)).map(|entry| entry.reported().order) {
            Some(below) => orders
                .filter(|order| *order < below)
                .max()
                .map_or(below.saturating_sub(GAP), |above| above.midpoint(below)),
            None => orders.max().unwrap_or(0).saturating_add(GAP),
        }
    }

    /// Without a machine's name, the least busy of the caller's own that has the repository.
    pub fn plan_start(&self, by: &Caller, entry: Arc<Entry>, wanted: Option<&str>) -> Result<Plan> {
        if entry.machine.is_some() {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("It is on {} already", entry.machine_name()),
                "Open the card.",
            ));
        }
        let (board, repository) = (self.mirror.board(), entry.stored.shared.repository.clone().unwrap_or_default());
        let machine = match wanted {
            Some(name) => board.machine_called(name)?,
            None => {
                let (machines, workloads) = (board.present_machines().into_iter(), board.workloads());
                let own = machines.filter(|machine| {
                    machine.owner.as_ref() == Some(&by.name) && machine.checkout_of(&repository).is_ok()
                });
                let hint = "Join one with --control, or name another at /api/team/cards/CARD/start.";
                own.min_by_key(|machine| (machine.link.is_none(), workloads.get(machine.id.as_str()).copied()))
                    .ok_or_else(|| {
                        Error::new(
                            ErrorKind::Conflict,
                            format!("No machine of yours can start a task in {repository}"),
                            hint,
                        )
                    })?
            }
        };
        machine.permit(Grant::Control, &machine.teammate(by))?;
        let path = machine.checkout_of(&repository)?;
        let (title, task) = (entry.reported().title.clone(), entry.reported().task.clone().unwrap_or_default());
        Ok(Plan { entry: Some(entry), machine, order: Order::Start { path, title, task, waits: false } })
    }

    /// The repositories of the board's cards and of the machines' checkouts, most recently active first.
    pub fn repositories(&self) -> Vec<Project> {
        let board = self.mirror.board();
        let checkouts = board.machines.values().flat_map(|machine| &machine.checkouts);
        let mut uses: BTreeMap<&str, _> = checkouts.map(|checkout| (checkout.repository.as_str(), (None, 0))).collect();
        for entry in board.cards.values() {
            let Some(repository) = &entry.stored.shared.repository else { continue };
            let (active_at, cards) = uses.entry(repository).or_default();
            (*active_at, *cards) = ((*active_at).max(Some(entry.reported().updated_at)), *cards + 1);
        }
        let project = |(path, (active_at, cards)): (&str, _)| Project {
            path: path.to_owned(),
            name: folder_name(path).to_owned(),
            exists: true,
            is_repository: true,
            active_at,
            cards,
            configured: false,
            keeps_history: false,
            settings: Default::default(),
            issue_defaults: IssueDefaults::default(),
        };
        let mut projects: Vec<_> = uses.into_iter().map(project).collect();
        projects.sort_by_key(|project| std::cmp::Reverse(project.active_at));
        projects
    }
}
