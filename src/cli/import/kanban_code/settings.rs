//! Kanban Code's `settings.json`: projects, templates and Pushover.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::fields::Fields;
use crate::api::wire::transfer::{BoardFile, PushoverKeys, SavedProject, item};
use crate::board::github::{DEFAULT_ISSUE_SEARCH, IssueTemplate};
use crate::board::text::folder_name;
use crate::board::transfer::LeftOut;
use crate::cli::files::expanded;
use crate::config::Project;

const THEIR_ISSUE_TEMPLATE: &str = "#${number}: ${title}\n\n${body}";
const THEIR_MERGE_COMMAND: &str = "gh pr merge ${number} --squash --delete-branch";

/// `folders` are the projects of the cards.
pub fn convert(value: &Value, folders: &BTreeSet<&str>, file: &mut BoardFile, left_out: &mut Vec<LeftOut>) {
    let notes = RefCell::default();
    let from = Fields::new(value, &notes);
    let template = from.raw_text("promptTemplate").or_else(|| from.raw_text("skill"));
    let issue_template = from.raw_text("githubIssuePromptTemplate");
    let filter = from.within("github").text("defaultFilter");
    let mut projects = Vec::new();
    for project in from.objects("projects") {
        let Some(path) = project.line("path") else {
            from.note("A project has no path.");
            continue;
        };
        let mut note = |why: &str| left_out.push(LeftOut::new(&path, why));
        if project.line("repoRoot").is_some_and(|root| !Path::new(&path).starts_with(root)) {
            note("Its repoRoot is not used. andon takes the repository that the folder is in.");
        }
        let settings = Project {
            name: project.title("name").filter(|name| name != folder_name(&path)),
            hidden: project.flag("visible") == Some(false),
            template: project.raw_text("promptTemplate").or(template).and_then(task_template),
            issue_template: project.raw_text("githubIssuePromptTemplate").or(issue_template).and_then(of_issues),
            issue_search: project.raw_text("githubFilter").or(filter).and_then(|filter| search(filter, &mut note)),
            ..Project::default()
        };
        projects.push(SavedProject { path, settings });
    }
    if projects.is_empty() && template.and_then(task_template).or(issue_template.and_then(of_issues)).is_some() {
        from.note("In andon a template belongs to a project, and there is none.");
    }
    for excluded in from.within("globalView").texts("excludedPaths") {
        if excluded.contains(['*', '?', '[']) {
            left_out.push(LeftOut::new(&excluded, "andon hides projects by path, and not by pattern."));
        } else if !excluded.is_empty() {
            hide(&excluded, folders, &mut projects);
        }
    }
    file.projects = projects.iter().map(item).collect();
    file.pushover = pushover(from.within("notifications"));
    note_unmatched(from);
    left_out.extend(notes.take().into_iter().map(|note| LeftOut::new("settings.json", note)));
}

/// Kanban Code also hides what is below the folder.
fn hide(excluded: &str, folders: &BTreeSet<&str>, projects: &mut Vec<SavedProject>) {
    let top = expanded(Path::new(excluded));
    let is_below = |path: &str| expanded(Path::new(path)).starts_with(&top);
    projects.iter_mut().filter(|project| is_below(&project.path)).for_each(|project| project.settings.hidden = true);
    let named: BTreeSet<String> = projects.iter().map(|project| project.path.clone()).collect();
    let others: BTreeSet<&str> = folders.iter().copied().filter(|path| is_below(path)).chain([excluded]).collect();
    let settings = Project { hidden: true, ..Project::default() };
    let hidden = |path: &str| SavedProject { path: path.to_owned(), settings: settings.clone() };
    projects.extend(others.into_iter().filter(|path| !named.contains(*path)).map(hidden));
}

fn task_template(theirs: &str) -> Option<String> {
    let template = theirs.trim().replace("\r\n", "\n").replace("${prompt}", "{prompt}");
    Some(template).filter(|template| !matches!(template.as_str(), "" | "{prompt}"))
}

/// Their `${title}` is our `{title}`. Any other word in braces stays text.
fn of_issues(theirs: &str) -> Option<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\$?)(\{ *[^\W\d_][\w.-]* *\})").expect("it is valid"));
    let theirs = Some(theirs.trim().replace("\r\n", "\n")).filter(|it| !it.is_empty() && it != THEIR_ISSUE_TEMPLATE)?;
    let known = IssueTemplate::placeholders();
    let ours = WORD.replace_all(&theirs, |found: &Captures| match (&found[1], &found[2]) {
        ("$", word) if known.iter().any(|known| known == word) => word.to_owned(),
        (dollar, word) => format!("{dollar}{{{word}}}"),
    });
    Some(ours.into_owned())
}

/// `None` for the default.
fn search(filter: &str, note: &mut impl FnMut(&str)) -> Option<String> {
    let names_place = |word: &&str| ["repo:", "org:", "user:"].iter().any(|it| word.to_lowercase().starts_with(it));
    let (places, terms): (Vec<&str>, Vec<&str>) = filter.split_whitespace().partition(names_place);
    if !places.is_empty() {
        note("Its issue search lost repo:, org: and user:, since andon searches the project's own repository.");
    }
    // An empty search is switched off.
    let search = if terms.is_empty() && !places.is_empty() { "is:open".to_owned() } else { terms.join(" ") };
    Some(search).filter(|search| search != DEFAULT_ISSUE_SEARCH)
}

fn pushover(from: Fields) -> Option<PushoverKeys> {
    let mode = from.word("pushoverMode");
    let is_on =
        mode.as_deref().map_or_else(|| from.is("pushoverEnabled"), |mode| matches!(mode, "enabled" | "whenlidclosed"))
            && from.flag("notificationsEnabled") != Some(false);
    match (from.line("pushoverUserKey"), from.line("pushoverToken")) {
        (Some(user), Some(token)) if is_on => {
            if mode.as_deref() == Some("whenlidclosed") {
                from.note("andon does not watch the lid. It uses Pushover whenever a card has waited unseen.");
            }
            return Some(PushoverKeys { user, token });
        }
        _ if is_on => from.note("Pushover lacks its user key or its token."),
        (None, None) => {}
        _ => {
            from.note("Pushover was not switched on, so its keys were not copied. `andon notify add pushover` adds it.")
        }
    }
    None
}

/// Only what a person changed is worth a word.
fn note_unmatched(from: Fields) {
    let merge_command = from.within("github").text("mergeCommand");
    let unmatched = [
        (from.has("remote"), "`remote`: `andon remote add` sets up a server for commands."),
        (from.has("apiServices"), "`apiServices`: andon runs Claude Code as that is set up."),
        (from.within("selfCompact").is("enabled"), "`selfCompact`: andon leaves compacting to Claude Code."),
        (
            from.word("defaultAssistant").is_some_and(|name| name != "claude"),
            "`defaultAssistant`: andon runs Claude Code.",
        ),
        (
            merge_command.is_some_and(|it| it.trim() != THEIR_MERGE_COMMAND),
            "`mergeCommand`: andon asks for the method at each merge.",
        ),
        (from.within("notifications").is("renderMarkdownImage"), "`renderMarkdownImage`: andon's notices are text."),
        (from.has("editor"), "`editor` is a command, which you set yourself in andon's settings."),
    ];
    unmatched.into_iter().filter(|(is_set, _)| *is_set).for_each(|(_, why)| from.note(why));
}
