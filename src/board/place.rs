//! Where a piece of work happens: its main repository, its worktree and its branch.

use super::activity::Thread;
use super::observed::Location;
use super::world::World;

const WORKTREES_FOLDER: &str = "/.claude/worktrees/";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Place {
    pub project: Option<String>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
}

/// Where the work was started, or moved on purpose. Only this may join it to a card.
pub fn home(world: &World, thread: &Thread) -> Place {
    let recorded_branch = thread.session.and_then(|session| session.branch.clone());
    let entered = thread.session.and_then(|session| session.worktree.as_deref());
    if let Some(entered) = entered.or_else(|| thread.job?.worktree.as_ref()) {
        let origin = entered.origin.as_deref().map(|dir| locate(world, dir).repository);
        let location = locate(world, &entered.path);
        return Place {
            project: if location.worktree.is_some() { Some(location.repository) } else { origin },
            worktree: Some(location.worktree.unwrap_or_else(|| entered.path.clone())),
            branch: entered.branch.clone().or(recorded_branch),
        };
    }
    let location = thread.dir().map(|dir| locate(world, dir));
    let (project, worktree) = location.map(|found| (Some(found.repository), found.worktree)).unwrap_or_default();
    Place { project, worktree, branch: recorded_branch }
}

/// Started in a subfolder, as a test harness does. That is too weak a sign that it continues the worktree's other work.
pub fn is_below_worktree(world: &World, thread: &Thread) -> bool {
    let below = |(dir, worktree): (&str, String)| dir.strip_prefix(&worktree).is_some_and(|rest| rest.starts_with('/'));
    thread.dir().zip(home(world, thread).worktree).is_some_and(below)
}

/// What the card shows: also a worktree that the shell went to, or that the work left behind, as git lists it now.
pub fn current(world: &World, thread: &Thread) -> Place {
    let mut place = home(world, thread);
    if place.worktree.is_none()
        && let Some(shell) = thread.session.and_then(|session| world.locations.get(session.shell_dir.as_ref()?))
        && place.project.as_ref() == Some(&shell.repository)
    {
        place.worktree = shell.worktree.clone();
    }
    let is_listed = place.project.as_ref().is_some_and(|project| world.worktrees.contains_key(project));
    if place.worktree.is_none() && is_listed {
        place.worktree = thread.session.and_then(|session| session.left_worktree.clone());
    }
    as_listed(world, place)
}

/// Follows a switched branch, and clears a worktree that git no longer lists. Without a listing, nothing changes.
pub fn as_listed(world: &World, mut place: Place) -> Place {
    let listing = place.project.as_ref().and_then(|project| world.worktrees.get(project));
    if let (Some(listing), Some(path)) = (listing, &place.worktree) {
        match listing.iter().find(|worktree| worktree.path == *path) {
            Some(worktree) => place.branch = worktree.branch.clone().or(place.branch),
            None => place.worktree = None,
        }
    }
    place
}

/// Whether the work's own folder is, or was, a worktree. git takes a removed one for a folder of the main checkout.
pub fn began_in_worktree(world: &World, thread: &Thread) -> bool {
    let Place { project, worktree, .. } = home(world, thread);
    let below = thread.dir().zip(project).and_then(|(dir, project)| dir.strip_prefix(&project));
    worktree.is_some() || below.is_some_and(|rest| rest.starts_with(WORKTREES_FOLDER))
}

/// A folder that git could not be asked about still shows, by its path, whether Claude Code made it as a worktree.
fn locate(world: &World, dir: &str) -> Location {
    if let Some(location) = world.locations.get(dir) {
        return location.clone();
    }
    match dir.split_once(WORKTREES_FOLDER) {
        Some((repository, rest)) => {
            let name = rest.split('/').next().unwrap_or(rest);
            let worktree = Some(format!("{repository}{WORKTREES_FOLDER}{name}"));
            Location { repository: repository.to_owned(), worktree }
        }
        None => Location { repository: dir.to_owned(), worktree: None },
    }
}

/// Unrelated work shares these branches, so they join nothing.
pub fn is_trunk(branch: &str) -> bool {
    matches!(branch, "main" | "master" | "trunk" | "develop")
}

/// A worktree that Claude Code made to isolate one subagent.
pub fn is_subagent_worktree(path: &str) -> bool {
    let id = path.rsplit_once(WORKTREES_FOLDER).and_then(|(_, name)| name.strip_prefix("agent-"));
    id.is_some_and(|id| id.len() >= 7 && id.chars().all(|c| c.is_ascii_hexdigit()))
}

pub fn dashed(path: &str) -> String {
    let dash = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.encode_utf16().map(dash).collect()
}
