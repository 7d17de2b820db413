//! Installs and removes the hooks. It is the only place where andon changes a file of Claude Code's.

use std::fs;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::{aside, shown};
use crate::api::wire::Warning;
use crate::api::wire::setup::{Hooks, HooksState};
use crate::claude::hooks::settings::{self, Document, Entries};
use crate::claude::hooks::{Version, events_of, spool};
use crate::config::{Places, lasting_program, user_file, write_durably};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::{self, locate};

pub struct Installation {
    file: PathBuf,
    backup: PathBuf,
    spool: PathBuf,
    version: Option<Version>,
    entries: Entries,
}

pub async fn status(handle: &Handle) -> Result<Hooks> {
    let installation = Installation::new(handle).await?;
    aside(move || Ok(installation.describe())).await
}

pub async fn change(handle: &Handle, edit: fn(&Installation, &Document) -> Result<()>) -> Result<Hooks> {
    if handle.read(|engine| engine.options.demo).await? {
        return Err(Error::new(ErrorKind::Conflict, "The demo has no Claude Code to hook into", "Run `andon` itself."));
    }
    let installation = Installation::new(handle).await?;
    handle.change_files(move || installation.apply(edit)).await
}

/// With no engine, so that nothing that is wrong with andon's own files can keep its hooks in Claude Code's.
pub fn uninstall(places: &Places) -> Result<Hooks> {
    Installation::at(places, None)?.apply(Installation::uninstall)
}

/// A file that cannot be read gets no offer, which would only fail.
pub fn are_absent(places: &Places) -> bool {
    read(&places.claude_dir.join(settings::FILE_NAME)).is_ok_and(|document| document.installed().is_empty())
}

fn read(file: &Path) -> Result<Document> {
    Document::parse(&user_file::read(file)?.unwrap_or_default()).map_err(|cause| unusable(file, &cause))
}

fn unusable(file: &Path, cause: &str) -> Error {
    let message = format!("{} was left alone, because {cause}", file.display());
    Error::new(ErrorKind::Invalid, message, "Correct it, and try again.")
}

impl Installation {
    async fn new(handle: &Handle) -> Result<Self> {
        let ask = async { host::run(Command::new(handle.claude().await.ok()?).arg("--version")).await.ok() };
        Self::at(&handle.places, ask.await.as_deref().and_then(Version::parse))
    }

    fn at(places: &Places, version: Option<Version>) -> Result<Self> {
        let program = lasting_program()?;
        let program = program.to_str().ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, "andon cannot tell where its own program is", "Run it by its full path.")
        })?;
        let command = settings::command(program, places.chosen_home.as_deref().map(shown).as_deref());
        let file = places.claude_dir.join(settings::FILE_NAME);
        Ok(Self {
            backup: file.with_added_extension("andon-backup"),
            spool: places.spool_dir(),
            entries: Entries { command, events: events_of(version) },
            file,
            version,
        })
    }

    fn read(&self) -> Result<Document> {
        read(&self.file)
    }

    fn apply(&self, edit: fn(&Self, &Document) -> Result<()>) -> Result<Hooks> {
        let before = self.read()?;
        edit(self, &before)?;
        Ok(Hooks { changed: before.diff(&self.read()?, &shown(&self.file)), ..self.describe() })
    }

    pub fn install(&self, before: &Document) -> Result<()> {
        if self.entries.events.is_empty() {
            return Err(Error::new(
                ErrorKind::Conflict,
                "This Claude Code is too old for hooks",
                "Run `claude update`.",
            ));
        }
        if before.has_exactly(&self.entries) {
            return Ok(());
        }
        let original = self.without_hooks(before)?;
        let after = original.with(&self.entries).map_err(|cause| unusable(&self.file, &cause))?;
        if self.file.exists() {
            write_durably(&self.backup, original.text().as_bytes())?;
        }
        user_file::replace(&self.file, &after.text())
    }

    pub fn uninstall(&self, before: &Document) -> Result<()> {
        if before.installed().is_empty() {
            return Ok(());
        }
        let after = self.without_hooks(before)?;
        if after.is_empty() && !self.backup.exists() && !self.file.is_symlink() {
            return fs::remove_file(&self.file).map_err(|cause| unusable(&self.file, &cause.to_string()));
        }
        user_file::replace(&self.file, &after.text())
    }

    /// The backup itself, to the byte, unless something else in the file has changed since it was made.
    fn without_hooks(&self, current: &Document) -> Result<Document> {
        let stripped = current.without_ours().map_err(|cause| unusable(&self.file, &cause))?;
        let installed = current.installed();
        let is_source = |backup: &Document| {
            let events = installed.iter().map(|hook| hook.event.as_str());
            let entries = Entries { command: self.entries.command.clone(), events: events.map(Into::into).collect() };
            backup
                .with(&entries)
                .and_then(|full| full.without_ours())
                .is_ok_and(|again| again.text() == stripped.text())
        };
        let backup =
            read(&self.backup).ok().filter(|backup| self.backup.exists() && !installed.is_empty() && is_source(backup));
        Ok(backup.unwrap_or(stripped))
    }

    fn describe(&self) -> Hooks {
        let (spool_bytes, last_event_at) = spool::usage(&self.spool);
        let mut hooks = Hooks {
            state: HooksState::Unreadable,
            file: shown(&self.file),
            backup: self.backup.exists().then(|| shown(&self.backup)),
            command: self.entries.command.clone(),
            events: self.entries.events.clone(),
            claude_version: self.version.map(|version| version.to_string()),
            preview: String::new(),
            changed: String::new(),
            problem: None,
            spool: shown(&self.spool),
            spool_bytes,
            last_event_at: last_event_at.map(Into::into),
        };
        if let Err(Error { message, hint, .. }) = self.examine(&mut hooks) {
            hooks.problem = Some(Warning { message, hint });
        }
        hooks
    }

    fn examine(&self, hooks: &mut Hooks) -> Result<()> {
        let document = self.read()?;
        let installed = document.installed();
        let problem = |message: &str, hint: &str| Err(Error::new(ErrorKind::Invalid, message, hint));
        hooks.state = if document.has_exactly(&self.entries) && !installed.is_empty() {
            HooksState::Installed
        } else {
            let after =
                self.without_hooks(&document)?.with(&self.entries).map_err(|cause| unusable(&self.file, &cause))?;
            hooks.preview = document.diff(&after, &hooks.file);
            if installed.is_empty() { HooksState::Absent } else { HooksState::Outdated }
        };
        let mut programs = installed.iter().filter_map(|hook| settings::program_of(&hook.command));
        if let Some(gone) = programs.find(|program| locate::program(Path::new(program), None).is_none()) {
            return problem(&format!("The hooks run {gone}, which does not exist"), "Install them again.");
        }
        if document.disables_hooks() {
            return problem(&format!("{} turns all hooks off", hooks.file), "Remove disableAllHooks from it.");
        }
        Ok(())
    }
}
