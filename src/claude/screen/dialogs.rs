//! The dialogs that take the place of the input box, at start-up and before a tool runs.

use super::InputBox;
use crate::board::Reason;
use crate::board::text::one_line;

/// By some of their words, the dialogs that come before a session.
const START_UP_DIALOGS: [(&str, Reason, &str); 5] = [
    ("Yes, I trust this folder", Reason::Trust, "Claude Code asks whether you trust this folder"),
    ("Yes, I trust this repository", Reason::Trust, "Claude Code asks whether you trust this repository"),
    ("running in Bypass Permissions mode", Reason::Permission, "Claude Code asks you to accept bypassing permissions"),
    ("Detected a custom API key", Reason::Question, "Claude Code asks whether to use your API key"),
    ("Select login method", Reason::Question, "Claude Code asks you to log in"),
];

/// What a session that is starting asks of a person, if anything.
pub fn start_up_dialog(screen: &str) -> Option<(Reason, String)> {
    let plain = strip_ansi_escapes::strip_str(screen);
    let words = one_line(&plain, plain.len());
    if InputBox::find(screen).is_some() {
        return None;
    }
    if let Some((_, reason, line)) = START_UP_DIALOGS.into_iter().find(|(sign, ..)| words.contains(sign)) {
        return Some((reason, line.to_owned()));
    }
    let lower = words.to_lowercase();
    let waits =
        ["enter to confirm", "enter to continue", "enter to select", "❯ 1. "].iter().any(|it| lower.contains(it));
    let lines: Vec<&str> = plain.lines().collect();
    let start = lines.iter().rposition(|line| line.starts_with("───")).unwrap_or(0);
    let title = lines[start..].iter().find(|line| line.contains(char::is_alphabetic)).filter(|_| waits)?;
    Some((Reason::Question, format!("Claude Code asks: {}", one_line(title, 120))))
}

/// The last lines of a pane whose program has ended, without tmux's own or a dialog's.
pub fn last_words(screen: &str) -> String {
    let plain = strip_ansi_escapes::strip_str(screen);
    let lines: Vec<&str> =
        plain.lines().filter(|line| line.contains(char::is_alphabetic) && !line.starts_with("Pane is dead")).collect();
    // A dialog that was declined stays on the screen, where its choices would read as the answer.
    let dialog_end = lines.iter().rposition(|line| line.to_lowercase().contains("enter to confirm"));
    let said = &lines[dialog_end.map_or(0, |end| end + 1)..];
    match said {
        [] if plain.contains("Yes, I trust this") => "The folder was not trusted".to_owned(),
        [] if dialog_end.is_some() => "Its question at start-up was declined".to_owned(),
        _ => one_line(&said[said.len().saturating_sub(4)..].join(" "), 400),
    }
}

/// A dialog is a question, then numbered choices with a cursor. It replaces the input box, so the same words in the
/// conversation above an input box do not count.
pub fn shows_permission_dialog(screen: &str) -> bool {
    let lines: Vec<&str> = screen.lines().map(|line| line.trim_matches([' ', '│'])).collect();
    let asks = |line: &&str| line.starts_with("Do you want to") || line.contains("Would you like to");
    let Some(question) = lines.iter().rposition(asks) else { return false };
    let below = &lines[question + 1..];
    let choice =
        |line: &str| line.trim_start_matches(['❯', '>', ' ']).split_once(". ").map(|(number, _)| number.parse::<u8>());
    let is_choice = |line: &str| matches!(choice(line), Some(Ok(_)));
    let has_cursor = below.iter().any(|line| line.starts_with(['❯', '>']) && is_choice(line));
    let has_input_box = below.windows(2).any(|pair| pair[0].ends_with('─') && pair[1].starts_with(['❯', '>']));
    has_cursor && !has_input_box && below.iter().filter(|line| is_choice(line)).count() >= 2
}
