//! Gives a card its worktree: the one that it has, the one that it had, or a new one.

use std::path::{Path, PathBuf};

use tokio::sync::Mutex;

use super::record::Record;
use super::{announce, files, set_up};
use crate::board::{Card, CardId, Launch, Step};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{Checkout, Repository, WORKTREES_FOLDER};

/// Held from choosing a name until git has it, so that two launches at one instant get two worktrees.
static ADDING: Mutex<()> = Mutex::const_new(());

struct Plan {
    path: PathBuf,
    branch: String,
    /// The commit to make the branch at, if it does not exist.
    start: Option<String>,
    base: Option<String>,
    is_named_after_prompt: bool,
}

/// Whether a launch of this card must call `provide`.
pub fn is_wanted(card: &Card) -> bool {
    let asked = card.choices.task.as_ref().is_some_and(|task| task.worktree) && card.facts.seat.resumable.is_none();
    asked || card.links.worktree.is_some() || removed_worktree(card).or_else(|| broken_worktree(card)).is_some()
}

/// Returns the folder to run Claude Code in. With `from_files_of` the worktree is always new, and begins with that
/// folder's commit and files. The set-up command runs only during a launch, which can show it and stop it.
pub async fn provide(
    handle: &Handle,
    card: &Card,
    name: Option<&str>,
    from_files_of: Option<&Path>,
) -> Result<PathBuf> {
    if let Some(path) = broken_worktree(card).filter(|_| from_files_of.is_none()) {
        let message = format!("{} is no longer a git worktree, so git would act on the main checkout", path.display());
        return Err(Error::new(ErrorKind::Conflict, message, "Move that folder away, and the worktree is made again."));
    }
    let launch = handle.find(card.id.to_string()).await?.links.launch.clone();
    let project = Path::new(card.links.project.as_deref().unwrap_or_default());
    let repository = Repository::named(project).ok_or_else(|| not_a_repository(project))?;
    let start_dir = card.links.start_dir.as_deref().map_or(project, Path::new);
    let origin = Checkout::around(from_files_of.unwrap_or(start_dir)).or_else(|| Checkout::at(&repository.root));
    // Until the work has begun, a person can still ask for another name.
    let is_own = |path: &PathBuf| {
        let is_renamed = card.facts.seat.resumable.is_none() && name.is_some_and(|name| !path.ends_with(name));
        from_files_of.is_none() && !is_renamed
    };
    let present = card.links.worktree.as_ref().map(PathBuf::from).filter(is_own).and_then(|path| Checkout::at(&path));
    let worktree = match present {
        Some(worktree) => worktree,
        None => {
            let adding = ADDING.lock().await;
            let plan = match removed_worktree(card).filter(is_own) {
                Some(path) => plan_again(&repository, card, path, origin.as_ref()).await?,
                None => plan_new(&repository, card, name, origin.as_ref()).await?,
            };
            let base = plan.base.clone().filter(|_| from_files_of.is_none());
            let worktree = add(handle, card, &repository, Plan { base, ..plan }).await?;
            drop(adding);
            if let Some(parent) = origin.as_ref().filter(|_| from_files_of.is_some()) {
                files::copy_uncommitted(parent, &worktree).await?;
            }
            worktree
        }
    };
    if Record::read(&worktree).needs_set_up {
        furnish(handle, (&card.id, launch), &repository, origin.as_ref(), &worktree).await?;
    }
    let resumed = card.facts.seat.dir.as_ref().map(PathBuf::from).filter(|dir| dir.starts_with(&worktree.top));
    let below =
        origin.and_then(|origin| Some(from_files_of.unwrap_or(start_dir).strip_prefix(origin.top).ok()?.to_owned()));
    let dir = resumed.or_else(|| Some(worktree.top.join(below?).components().collect()));
    Ok(dir.filter(|dir| dir.is_dir()).unwrap_or(worktree.top))
}

/// Removes the worktree that `provide` has just made for a fork that failed. It holds only copies of the parent's files.
pub async fn take_back(handle: &Handle, fork: &CardId) -> Result<()> {
    let links = handle.find(fork.to_string()).await?.links.clone();
    let repository = links.project.and_then(|root| Repository::named(Path::new(&root)));
    let (Some(repository), Some(path), Some(branch)) = (repository, links.given_worktree, links.branch) else {
        return Ok(());
    };
    repository.discard_worktree(Path::new(&path), &branch).await?;
    announce(handle, &repository, &repository.root).await
}

/// Where the card's worktree was, if it is there no more.
fn removed_worktree(card: &Card) -> Option<PathBuf> {
    last_worktree(card).filter(|path| is_vacant(path))
}

/// The folder that a conversation would be resumed in, if it lies within the project and has lost its `.git`.
fn broken_worktree(card: &Card) -> Option<PathBuf> {
    let project = card.links.project.as_ref().filter(|_| card.facts.seat.resumable.is_some())?;
    last_worktree(card).filter(|path| path.starts_with(project) && !is_vacant(path) && !path.join(".git").exists())
}

fn is_vacant(path: &Path) -> bool {
    !path.exists() || path.read_dir().is_ok_and(|mut all| all.next().is_none())
}

fn last_worktree(card: &Card) -> Option<PathBuf> {
    let (links, project) = (&card.links, Path::new(card.links.project.as_ref()?));
    let of_session = || {
        let (dir, folder) = (Path::new(card.facts.seat.dir.as_ref()?), project.join(WORKTREES_FOLDER));
        let elsewhere = (!dir.starts_with(project) && links.branch.is_some()).then_some(dir);
        dir.ancestors().find(|path| path.parent() == Some(&folder)).or(elsewhere).map(Path::to_owned)
    };
    let given = links.worktree.as_ref().or(links.given_worktree.as_ref()).map(PathBuf::from);
    given.or_else(of_session)
}

async fn plan_new(repository: &Repository, card: &Card, name: Option<&str>, from: Option<&Checkout>) -> Result<Plan> {
    let from = from.ok_or_else(|| not_a_repository(&repository.root))?;
    let (branches, registered) = (repository.branches().await?, repository.registered().await?);
    let place = |name: &str| (folder(repository).join(name), format!("worktree-{name}"));
    let is_free = |(path, branch): &(PathBuf, String)| {
        // On macOS two names that differ only in case are one file.
        let clashes = |other: &String| other.split('/').next().is_some_and(|it| it.eq_ignore_ascii_case(branch));
        path.symlink_metadata().is_err()
            && !branches.iter().any(clashes)
            && !registered.iter().any(|listed| listed.path == *path)
    };
    let stem = name.map_or_else(|| card.worktree_stem(), str::to_owned);
    let numbered = (2..).take_while(|_| name.is_none()).map(|number| place(&format!("{stem}-{number}")));
    let (path, branch) = std::iter::once(place(&stem)).chain(numbered).find(is_free).ok_or_else(|| {
        let (path, branch) = place(&stem);
        let message = format!("The folder {} or the branch {branch} already exists", path.display());
        Error::new(ErrorKind::Conflict, message, "Give the worktree another name, or none.")
    })?;
    let start = head_of(from).await?;
    let base = Some(from.branch().await?.unwrap_or_else(|| start.clone()));
    Ok(Plan {
        path,
        branch,
        base,
        start: Some(start),
        is_named_after_prompt: name.is_none() && !card.has_worded_title(),
    })
}

/// On the card's branch. If that is in use elsewhere or gone, on one that is named after the folder.
async fn plan_again(repository: &Repository, card: &Card, path: PathBuf, from: Option<&Checkout>) -> Result<Plan> {
    let (branches, registered) = (repository.branches().await?, repository.registered().await?);
    let holder = |branch: &String| registered.iter().find(|it| it.path != path && it.holds(branch));
    let own = card.links.branch.clone().filter(|branch| branches.contains(branch));
    let named = format!("worktree-{}", path.file_name().unwrap_or_default().to_string_lossy().replace(' ', "-"));
    let free = own.clone().filter(|branch| holder(branch).is_none());
    let is_named_after_prompt = free.is_none() && !card.links.prompt_branches.is_empty();
    let branch = free.unwrap_or(named);
    if let Some(holder) = holder(&branch) {
        let message = format!("Its worktree was removed, and {branch} is checked out in {}", holder.path.display());
        return Err(Error::new(ErrorKind::Conflict, message, "Switch that folder to another branch, and try again."));
    }
    let start = match own {
        _ if branches.contains(&branch) => None,
        Some(own) => Some(format!("refs/heads/{own}")),
        None => Some(head_of(from.ok_or_else(|| not_a_repository(&repository.root))?).await?),
    };
    Ok(Plan { path, branch, start, base: None, is_named_after_prompt })
}

async fn add(handle: &Handle, card: &Card, repository: &Repository, plan: Plan) -> Result<Checkout> {
    let Plan { path, branch, start, base, is_named_after_prompt } = plan;
    let gave =
        Step::GaveWorktree { path: path.display().to_string(), branch: branch.clone(), base, is_named_after_prompt };
    handle.step(&card.id, gave.clone(), None).await?;
    let added = repository.add_worktree(&path, &branch, start.as_deref()).await;
    // A hook that fails leaves the worktree behind, and the next try takes it up.
    let worktree = Checkout::at(&path);
    if let Some(worktree) = &worktree {
        Record { needs_set_up: true, ..Record::default() }.write(worktree)?;
    }
    announce(handle, repository, &path).await?;
    // Again, since a link to a worktree that git did not list yet may have been cleared.
    handle.step(&card.id, gave, None).await?;
    added.map_err(|cause| {
        let error = Error::from(cause);
        Error { message: format!("The worktree could not be made: {error}"), ..error }
    })?;
    worktree.ok_or_else(|| not_a_repository(&path))
}

async fn furnish(
    handle: &Handle,
    (card, launch): (&CardId, Option<Launch>),
    repository: &Repository,
    origin: Option<&Checkout>,
    worktree: &Checkout,
) -> Result<()> {
    let project = handle.config().await?.project(&repository.root);
    let main = Checkout::at(&repository.root).filter(|main| Some(main) != origin);
    for from in origin.into_iter().chain(&main) {
        files::copy_named(&project.copy, from, worktree).await?;
    }
    if let Some(command) = project.setup.filter(|command| !command.trim().is_empty()) {
        let Some(launch) = &launch else { return Ok(()) };
        let untouched = files::untouched_copies(worktree).await?;
        let outcome = set_up::run(handle, (card, launch), &command, &repository.root, worktree).await;
        // What the command wrote into a copy, such as a port, is not a person's work.
        files::record_again(worktree, untouched).await?;
        outcome?;
    }
    Record { needs_set_up: false, ..Record::read(worktree) }.write(worktree)
}

/// As git will list it, even if `.claude` is a link.
fn folder(repository: &Repository) -> PathBuf {
    let folder = repository.root.join(WORKTREES_FOLDER);
    let resolved = |known: &Path| Some(known.canonicalize().ok()?.join(folder.strip_prefix(known).ok()?));
    folder.ancestors().find_map(resolved).unwrap_or(folder)
}

async fn head_of(checkout: &Checkout) -> Result<String> {
    checkout.commit("HEAD").await?.ok_or_else(|| {
        let message = format!("{} has no commit to start a worktree from", checkout.top.display());
        Error::new(ErrorKind::Conflict, message, "Make a first commit, or start it without a worktree.")
    })
}

fn not_a_repository(dir: &Path) -> Error {
    let message = format!("{} is not a git checkout, so it can have no worktree", dir.display());
    Error::new(ErrorKind::Conflict, message, "Run `git init` there and commit, or start it without a worktree.")
}
