//! An export as Markdown. Its only HTML is the `<details>` that folds a call.

use similar::ChangeTag;

use super::inert::{fenced, inert};
use super::part::{Fold, Part, escaped, minute};
use crate::board::conversation::EntryKind;

#[derive(Default)]
pub struct Markdown {
    /// For the document and each open fold, whether it is plain that Claude speaks.
    is_claudes: Vec<bool>,
}

impl Markdown {
    pub fn render(&mut self, part: Part) -> String {
        let heading = match &part {
            Part::Reply(_) => self.turn_to(true),
            // A command's output is not Claude's.
            Part::Open(fold) if fold.icon != "output" => self.turn_to(true),
            Part::Prompt { .. } | Part::Remark(EntryKind::Command, _) => self.turn_to(false),
            _ => String::new(),
        };
        let block = match part {
            Part::Head { title, facts } => {
                self.is_claudes.push(false);
                format!("# {}\n\n{}", literal(&title), literal(&format!("Claude Code · {}", facts.join(" · "))))
            }
            Part::Section(name) => {
                self.is_claudes = vec![true];
                format!("## {name}")
            }
            Part::Prompt { author, at, text, .. } => {
                let time = at.map(|at| format!(" · {}", minute(at))).unwrap_or_default();
                format!("{}\n\n{}", self.heading(&format!("{author}{time}")), inert(&text))
            }
            Part::Reply(text) | Part::Prose(text) => inert(&text),
            Part::Remark(EntryKind::Command, text) => format!("{}\n\n{}", self.heading("You"), fenced("", &text)),
            Part::Remark(kind, text) => {
                let label = if kind == EntryKind::Error { "Error" } else { "Note" };
                format!("> **{label}:** {}", literal(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
            }
            Part::Open(fold) => {
                self.is_claudes.push(true);
                opening(&fold)
            }
            Part::Close => {
                self.is_claudes.pop();
                "</details>".to_owned()
            }
            Part::Code { language, text } => fenced(&language, &text),
            Part::Diff(lines) => {
                let line = |(change, text): &(ChangeTag, String)| format!("{change}{text}\n");
                fenced("diff", &lines.iter().map(line).collect::<String>())
            }
            Part::Fields(fields) => {
                fenced("", &fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect::<String>())
            }
            Part::Output { text, .. } if text.trim().is_empty() => "No output".to_owned(),
            Part::Output { text, .. } => fenced("text", &text),
            Part::Foot(text) => return format!("---\n\n{}\n", literal(&text)),
        };
        format!("{heading}{block}\n\n")
    }

    /// Gives Claude's heading, if it takes over.
    fn turn_to(&mut self, claude: bool) -> String {
        let was_claudes = self.is_claudes.last_mut().is_some_and(|last| std::mem::replace(last, claude));
        if claude && !was_claudes { format!("{}\n\n", self.heading("Claude")) } else { String::new() }
    }

    /// A subagent's speakers stay out of the document's outline.
    fn heading(&self, text: &str) -> String {
        if self.is_claudes.len() > 1 { format!("**{text}**") } else { format!("## {text}") }
    }
}

fn opening(fold: &Fold) -> String {
    let open = if fold.is_open { " open" } else { "" };
    let summary =
        if fold.summary.is_empty() { String::new() } else { format!(" <code>{}</code>", escaped(&fold.summary)) };
    let note = if fold.note.is_empty() { String::new() } else { format!(" ({})", escaped(&fold.note)) };
    format!("<details{open}><summary><b>{}</b>{summary}{note}</summary>", escaped(&fold.name))
}

/// One line that shows exactly as it is, anywhere but at the start of a line.
fn literal(line: &str) -> String {
    line.chars().flat_map(|c| "\\`*_[]<>&#~$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
