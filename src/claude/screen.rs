//! Recognises a permission dialog on a terminal's screen, for versions that report it nowhere else.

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
    let has_input_box = below.windows(2).any(|pair| pair[0].starts_with("───") && pair[1].starts_with(['❯', '>']));
    has_cursor && !has_input_box && below.iter().filter(|line| is_choice(line)).count() >= 2
}

#[cfg(test)]
mod tests {
    use super::shows_permission_dialog;

    const DIALOG: &str = " Do you want to create y.txt?\n ❯ 1. Yes\n   2. Yes, allow all edits\n   3. No\n";

    #[test]
    fn a_dialog_is_seen_with_a_spinner_below_it() {
        assert!(shows_permission_dialog(&format!("{DIALOG} Esc to cancel\n✽ Working… (2s)\n")));
    }

    #[test]
    fn a_quoted_dialog_above_the_input_box_is_not_one() {
        assert!(!shows_permission_dialog(&format!("{DIALOG}\n────────\n❯ \n────────\n")));
    }

    #[test]
    fn a_numbered_list_in_a_reply_is_not_one() {
        assert!(!shows_permission_dialog("Do you want to go on?\n1. Yes\n2. No\n"));
    }
}
