//! Chooses the person's editor, and opens a card's folder in it.

use std::path::Path;

use super::shells;
use crate::api::wire::terminals::{EditorTarget, OpenedEditor};
use crate::board::CardAction;
use crate::board::text::one_line;
use crate::claude::command_line::variables_to_drop;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::locate;
use crate::host::terminal::editor::{self, Editor};

const HINT: &str = "Set `editor` in the settings to a command such as `code`, `zed` or `nvim`.";

pub async fn open(handle: &Handle, card: String, target: EditorTarget) -> Result<OpenedEditor> {
    let card = handle.permit(card, CardAction::OpenEditor).await?;
    let folder = shells::folder_of(&card).await?;
    let file = match &target.path {
        Some(path) => Some(file_in(folder, path).await?),
        None => None,
    };
    let editor = choose(handle.config().await?.editor).await?;
    let line = editor.command_line(folder, file.as_deref(), target.line);
    let terminal = if editor.needs_terminal() {
        let words: Vec<&str> = line.iter().map(String::as_str).collect();
        Some(shells::open(handle, card.id.to_string(), &words).await?.id)
    } else {
        editor::start(&line, folder, &variables_to_drop()).await.map_err(|cause| {
            let hint = format!("Run it in a terminal to see why. {HINT}");
            Error::new(ErrorKind::Unavailable, format!("{} failed: {cause}", editor.name()), hint)
        })?;
        None
    };
    Ok(OpenedEditor { editor: editor.name().to_owned(), terminal })
}

/// Named under `folder` as it is spelt, so that the editor finds the file in the folder that it has open.
async fn file_in(folder: &str, path: &str) -> Result<String> {
    let hint = "Give a path that is relative to the card's folder, which `andon show CARD` names.";
    let resolve = async |path: &Path| {
        tokio::fs::canonicalize(path).await.map_err(|cause| {
            let message = format!("Could not open {}: {cause}", one_line(&path.to_string_lossy(), 300));
            Error::new(ErrorKind::NotFound, message, hint)
        })
    };
    let folder = Path::new(folder);
    match resolve(&folder.join(path)).await?.strip_prefix(resolve(folder).await?) {
        Ok(within) => Ok(folder.join(within).to_string_lossy().into_owned()),
        Err(_) => {
            let message = format!("{} is outside the card's folder", one_line(path, 300));
            Err(Error::new(ErrorKind::Invalid, message, hint))
        }
    }
}

async fn choose(setting: Option<String>) -> Result<Editor> {
    let is_set = |line: &String| !line.trim().is_empty();
    let variable = |name: &str| std::env::var(name).ok().filter(is_set);
    let setting = setting.filter(is_set);
    // EDITOR comes last, since it is mostly set for commit messages.
    let usual = editor::USUAL.map(str::to_owned);
    let lines: Vec<String> = match &setting {
        Some(line) => vec![line.clone()],
        None => variable("VISUAL").into_iter().chain(usual).chain(variable("EDITOR")).collect(),
    };
    let find = |other_path: Option<&str>| lines.iter().find_map(|line| installed(line, other_path));
    let found = match find(None) {
        None => find(locate::login_path().await.as_deref()),
        found => found,
    };
    found.ok_or_else(|| {
        let named = setting.map(|line| format!("The editor “{}” was not found", one_line(&line, 200)));
        Error::new(ErrorKind::Unavailable, named.unwrap_or_else(|| "No editor was found".to_owned()), HINT)
    })
}

fn installed(line: &str, other_path: Option<&str>) -> Option<Editor> {
    let find = |name: &str| locate::program(Path::new(&*shellexpand::tilde(name)), other_path);
    // A path with spaces in it is often written without quotes.
    let (program, arguments) = find(line.trim()).map(|program| (program, Vec::new())).or_else(|| {
        let mut words = shlex::split(line)?.into_iter();
        Some((find(&words.next()?)?, words.collect()))
    })?;
    Some(Editor { program: program.to_string_lossy().into_owned(), arguments })
}
