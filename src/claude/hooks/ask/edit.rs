//! What an editing tool would do to its file, as a diff.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;

use crate::board::ask::AskContent;

const MAX_FILE_BYTES: usize = 8 << 20;
const MAX_DIFF_BYTES: usize = 2 << 20;
/// Past it the diff is still right, only longer than it need be.
const DIFF_TIME: Duration = Duration::from_millis(40);

/// `None` for any other tool, and where the result cannot be told for certain.
pub fn read(tool: &str, input: &Value, cwd: &str) -> Option<AskContent> {
    let path = match tool {
        "Edit" | "MultiEdit" | "Write" => input["file_path"].as_str()?,
        "NotebookEdit" => input["notebook_path"].as_str()?,
        _ => return None,
    };
    let file = Path::new(cwd).join(path);
    let is_new_file = file.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound);
    let mut old = if is_new_file { String::new() } else { read_text(&file)? };
    let new = match tool {
        "Write" => input["content"].as_str()?.to_owned(),
        "NotebookEdit" => {
            let new;
            (old, new) = cell(&old, input)?;
            new
        }
        _ => {
            // Claude Code matches without the carriage returns, and puts them back.
            old = old.replace("\r\n", "\n");
            let edits = if tool == "Edit" { std::slice::from_ref(input) } else { input["edits"].as_array()? };
            edits.iter().try_fold(old.clone(), replace)?
        }
    };
    let diff = diff(&old, &new);
    let is_fit = !diff.is_empty() && diff.len() <= MAX_DIFF_BYTES;
    is_fit.then(|| AskContent::Edit { path: path.to_owned(), diff, is_new_file })
}

/// Only a line feed ends a line, as for whoever reads the diff.
pub fn diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_TIME).newline_terminated(true).diff_slices(&old, &new);
    diff.unified_diff().to_string()
}

/// Only from a plain file, since a pipe or a device may never end.
fn read_text(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES as u64)?;
    fs::read_to_string(file).ok()
}

fn replace(text: String, edit: &Value) -> Option<String> {
    let (old, new) = (edit["old_string"].as_str()?, edit["new_string"].as_str()?);
    if old.is_empty() {
        return text.trim().is_empty().then(|| new.to_owned());
    }
    // Text that is deleted takes its line's end with it.
    let line = format!("{old}\n");
    let old = if new.is_empty() && !old.ends_with('\n') && text.contains(&line) { &line } else { old };
    let count = text.matches(old).count();
    let applies = count == 1 || (count > 1 && edit["replace_all"] == true);
    let length = (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
    (applies && length <= MAX_FILE_BYTES).then(|| text.replace(old, new))
}

/// The cell's source before and after, under a line that names it.
fn cell(notebook: &str, input: &Value) -> Option<(String, String)> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let (cells, id) = (notebook["cells"].as_array()?, input["cell_id"].as_str());
    let titled = |title: String, kind: &Value, source: &str| {
        format!("[{title}, {}]\n{}\n", kind.as_str().unwrap_or("code"), source.trim_end_matches('\n'))
    };
    let mode = input["edit_mode"].as_str().unwrap_or("replace");
    if mode == "insert" {
        let title = id.map_or_else(|| "new first cell".to_owned(), |id| format!("new cell after {id}"));
        return Some((String::new(), titled(title, &input["cell_type"], input["new_source"].as_str()?)));
    }
    let id = id?;
    let by_number = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    let cell = cells.iter().find(|cell| cell["id"] == id).or_else(by_number)?;
    let source: String = match &cell["source"] {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        whole => whole.as_str()?.to_owned(),
    };
    let kind = input.get("cell_type").unwrap_or(&cell["cell_type"]);
    let new = match mode {
        "replace" => titled(format!("cell {id}"), kind, input["new_source"].as_str()?),
        "delete" => String::new(),
        _ => return None,
    };
    Some((titled(format!("cell {id}"), &cell["cell_type"], &source), new))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_run_of_edits_cannot_grow_a_text_past_the_limit() {
        let grow = |old: &str| json!({"old_string": old, "new_string": "x".repeat(5 << 10), "replace_all": true});
        let once = replace("ab".repeat(1 << 10), &grow("a")).unwrap();
        assert_eq!(once.len(), (5 << 20) + (1 << 10));
        assert!(replace(once, &grow("b")).is_none());
    }
}
