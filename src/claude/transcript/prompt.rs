//! Tells what a person typed from what Claude Code wrote in their name.

use std::sync::Arc;

use crate::board::text::{opening_tag, prefix};

/// A first prompt is kept up to this size.
const MAX_PROMPT_BYTES: usize = 16 << 10;
/// More leading blocks than this are taken as text.
const MAX_BLOCKS: usize = 100;

#[derive(Debug, PartialEq)]
pub enum UserText<'a> {
    /// What was typed, or what was pasted if that is all.
    Prompt(&'a str),
    /// A slash command with its arguments, or a shell command with its `!`.
    Command(String),
    CommandOutput(String),
    Interrupt,
    /// A background command or subagent ended.
    TaskEnded {
        id: Option<&'a str>,
        summary: Option<String>,
    },
    Noise,
}

pub fn classify(text: &str) -> UserText<'_> {
    let mut rest = text.trim();
    let mut pasted = None;
    for _ in 0..MAX_BLOCKS {
        let Some(tag) = opening_tag(rest) else { break };
        match tag {
            "command-name" | "command-message" => {
                let parts = [inside(rest, "command-name"), inside(rest, "command-args")];
                return UserText::Command(parts.into_iter().flatten().collect::<Vec<_>>().join(" "));
            }
            "bash-input" => return UserText::Command(format!("! {}", inside(rest, tag).unwrap_or_default())),
            "bash-stdout" | "bash-stderr" => {
                return shell_output(rest).map_or(UserText::Noise, UserText::CommandOutput);
            }
            "local-command-stdout" | "local-command-stderr" => {
                return inside(rest, tag).map_or(UserText::Noise, |output| UserText::CommandOutput(output.into()));
            }
            "task-notification" => {
                return UserText::TaskEnded {
                    id: inside(rest, "task-id"),
                    summary: inside(rest, "summary").map(unescaped),
                };
            }
            _ => {}
        }
        let Some((body, after)) = split_block(rest, tag) else {
            if tag.starts_with("local-command") {
                return UserText::Noise;
            }
            break;
        };
        if !is_added_context(tag) {
            pasted = pasted.or(Some(body.trim()));
        }
        rest = after.trim_start();
    }
    match rest {
        "" => pasted.filter(|text| !text.is_empty()).map_or(UserText::Noise, UserText::Prompt),
        _ if rest.starts_with("[Request interrupted by user") => UserText::Interrupt,
        _ if rest.starts_with("Caveat: The messages below were generated") => UserText::Noise,
        _ => UserText::Prompt(rest),
    }
}

/// The prompt in `text`, unless all of it was pasted.
pub fn typed(text: &str) -> Option<&str> {
    let UserText::Prompt(prompt) = classify(text) else { return None };
    text.trim_end().ends_with(prompt).then_some(prompt)
}

/// Whether Claude answers it. Of the commands, those are a goal and the skills, which put their message first.
pub fn starts_turn(text: &str) -> bool {
    match classify(text) {
        UserText::Prompt(_) => true,
        UserText::Command(command) => {
            text.trim_start().starts_with("<command-message>")
                || command.strip_prefix("/goal ").is_some_and(|condition| condition != "clear")
        }
        _ => false,
    }
}

/// The prompt or command in `text`, cut to size.
pub fn real_prompt(text: &str) -> Option<Arc<str>> {
    match classify(text) {
        UserText::Prompt(prompt) => Some(without_image_paths(prefix(prompt, MAX_PROMPT_BYTES)).into()),
        UserText::Command(command) => Some(without_image_paths(prefix(&command, MAX_PROMPT_BYTES)).into()),
        _ => None,
    }
}

/// andon sends each of its stored images as a line that names the file. This words them as Claude Code's own are.
pub fn without_image_paths(text: &str) -> String {
    let is_image = |line: &str| {
        let (_, name) = line.trim().strip_prefix("@\"/")?.strip_suffix('"')?.rsplit_once("/images/")?;
        let (hash, _) = name.split_once('.')?;
        Some(hash.len() == 32 && hash.chars().all(|c| c.is_ascii_hexdigit()))
    };
    let lines = text.split('\n').map(|line| if is_image(line) == Some(true) { "[Image]" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// The whole prompt as the person gave it: pasted text stays, and the tags around it go.
pub fn as_given(text: &str) -> String {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    while parts.len() < MAX_BLOCKS {
        let next = ["<pasted_content", "<system-reminder", "<ide_"].iter().filter_map(|tag| rest.find(tag)).min();
        let block = next.and_then(|at| Some((at, opening_tag(&rest[at..])?)));
        let Some((at, tag, (body, after))) =
            block.and_then(|(at, tag)| Some((at, tag, split_block(&rest[at..], tag)?)))
        else {
            break;
        };
        parts.extend([&rest[..at], if is_added_context(tag) { "" } else { body }]);
        rest = after;
    }
    parts.push(rest);
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Both streams of a `!` command.
fn shell_output(text: &str) -> Option<String> {
    let streams = ["bash-stdout", "bash-stderr"].into_iter().filter_map(|tag| inside(text, tag));
    streams.map(unescaped).reduce(|output, errors| format!("{output}\n{errors}"))
}

/// 2.1.142 leaves a `!` command's standard output as it is, which shows where it holds a bracket.
fn unescaped(text: &str) -> String {
    match text.contains(['<', '>']) {
        true => text.to_owned(),
        false => text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
    }
}

fn is_added_context(tag: &str) -> bool {
    ["system-", "ide_", "local-command", "user-", "session-", "command-"].iter().any(|start| tag.starts_with(start))
}

/// For text that opens with `tag`: the block's body, and what follows the block.
fn split_block<'a>(text: &'a str, tag: &str) -> Option<(&'a str, &'a str)> {
    let (_, rest) = text.split_once('>')?;
    let (body, closing) = rest.split_once(&format!("</{tag}"))?;
    Some((body, closing.split_once('>')?.1))
}

fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let start = text.find(&format!("<{tag}>"))?;
    Some(split_block(&text[start..], tag)?.0.trim()).filter(|body| !body.is_empty())
}

#[cfg(test)]
mod tests {
    use super::{UserText, as_given, classify, real_prompt};
    use crate::claude::command_line::as_input;

    #[test]
    fn only_a_stored_image_loses_its_path() {
        let stored = format!("/my data/images/{:032x}.png", 7);
        let sent = as_input("Why?", &[stored.into(), "/shop/images/logo.png".into()]);
        assert_eq!(real_prompt(&sent).as_deref(), Some("Why?\n[Image]\n@\"/shop/images/logo.png\""));
    }

    #[test]
    fn each_kind_of_user_text_is_told_apart() {
        let cases = [
            ("Fix the login", UserText::Prompt("Fix the login")),
            ("<div> is off centre", UserText::Prompt("<div> is off centre")),
            ("<date-picker> never closes", UserText::Prompt("<date-picker> never closes")),
            ("<pasted_content id=\"1\">\nlog\n</pasted_content id=\"1\">\nWhy?", UserText::Prompt("Why?")),
            ("<pasted_content id=\"1\">\nall pasted\n</pasted_content>", UserText::Prompt("all pasted")),
            ("<ide_opened_file>a.rs</ide_opened_file> Explain", UserText::Prompt("Explain")),
            ("<system-reminder>x</system-reminder>", UserText::Noise),
            ("<local-command-caveat>Caveat: cut", UserText::Noise),
            (
                "<command-message>r</command-message><command-name>/review</command-name><command-args>7</command-args>",
                UserText::Command("/review 7".into()),
            ),
            ("<bash-input>ls</bash-input>", UserText::Command("! ls".into())),
            ("<bash-stdout></bash-stdout><bash-stderr>no</bash-stderr>", UserText::CommandOutput("no".into())),
            ("<bash-stdout>a\n</bash-stdout><bash-stderr>b</bash-stderr>", UserText::CommandOutput("a\nb".into())),
            ("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>", UserText::CommandOutput("a".into())),
            ("<bash-stdout></bash-stdout><bash-stderr></bash-stderr>", UserText::Noise),
            ("[Request interrupted by user for tool use]", UserText::Interrupt),
            ("<task-notification><task-id>a1</task-id>", UserText::TaskEnded { id: Some("a1"), summary: None }),
        ];
        for (text, expected) in cases {
            assert_eq!(classify(text), expected, "{text}");
        }
    }

    #[test]
    fn a_conversation_shows_pasted_text_and_hides_added_context() {
        let text = "See <pasted_content id=\"1\">\nlog\n</pasted_content> why?<system-reminder>x</system-reminder>";
        assert_eq!(as_given(text), "See\nlog\nwhy?");
    }
}
