//! Reads Claude Code's screen: its dialogs, some of which are reported nowhere else, and its input box.

use unicode_normalization::UnicodeNormalization;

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
/// For a screen without colours, where nothing else tells them from a draft.
const PLACEHOLDERS: [&str; 2] = ["Try \"", "Press up to edit queued messages"];

/// Below the input box: its mode, a status line, notices and running subagents.
const MAX_FOOTER_LINES: usize = 12;
/// The fewest that a box shows of a text which it scrolls.
const FULL_BOX_LINES: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct InputBox {
    /// What can be seen of its text.
    pub text: String,
    /// Its height, with blank lines.
    pub rows: usize,
    /// A draft has been put aside, and there is room for only one.
    pub has_stash: bool,
}

impl InputBox {
    /// `screen` has its escapes. The box lies between the last two rules, and a dialog takes its place.
    pub fn find(screen: &str) -> Option<Self> {
        let (plain, typed) = (strip_ansi_escapes::strip_str(screen), without_hints(screen));
        let lines: Vec<&str> = plain.lines().collect();
        let is_rule = |line: &&str| line.starts_with('─') && line.trim_end().ends_with('─');
        // The cursor of a list has a plain space after it.
        let is_inside = |line: &&str| line.is_empty() || line.starts_with("  ") || line.starts_with("❯\u{a0}");
        // A session's name that is wider than the pane leaves only the end of the top rule, and may wrap the bottom one.
        let last = lines.iter().rposition(is_rule)?;
        let bottom = lines[..last].iter().rposition(|line| !is_rule(line))? + 1;
        let is_top = |line: &&str| line.trim_end().ends_with('─') && !is_inside(line);
        let first = lines[..bottom].iter().rposition(is_top).map_or(0, |top| top + 1);
        let is_whole = first > 0 && lines[first].starts_with("❯\u{a0}") && lines[first..bottom].iter().all(is_inside);
        // A long text scrolls within the box or, in old versions, pushes the box's top off the screen.
        let is_scrolled = (first == 0 || lines[first - 1].contains('↑'))
            && lines[first..bottom].iter().all(is_inside)
            && first < bottom
            && lines[last + 1..].iter().filter(|line| !line.is_empty()).count() <= MAX_FOOTER_LINES
            && !lines[bottom..].iter().any(|line| line.trim_start().starts_with('❯'));
        if !is_whole && !is_scrolled {
            return None;
        }
        let inside: Vec<&str> = typed.lines().take(bottom).skip(first).map(str::trim).collect();
        let text = inside.join("\n").trim_start_matches('❯').trim().to_owned();
        let is_placeholder = plain == screen && PLACEHOLDERS.iter().any(|start| text.starts_with(start));
        let notices = lines[first.saturating_sub(4)..first].iter().chain(&lines[bottom..]);
        let has_stash =
            notices.into_iter().any(|line| line.contains("Stashed (auto") || line.contains("draft stashed"));
        Some(Self { text: if is_placeholder { String::new() } else { text }, rows: bottom - first, has_stash })
    }

    /// Whether the end of `input` is in it, however that was wrapped.
    pub fn shows_end_of(&self, input: &str) -> bool {
        const TAIL_CHARS: usize = 48;
        let (shown, sent) = (letters(&self.text), letters(input));
        match &sent[sent.len().saturating_sub(TAIL_CHARS)..] {
            [] => !self.text.is_empty(),
            // A small box may be full before it holds that much.
            tail if shown.len() < tail.len() => self.rows >= FULL_BOX_LINES && tail.ends_with(&shown),
            tail => shown.windows(tail.len()).any(|window| window == tail),
        }
    }

    /// Whether it has something besides `input`. A hint may follow a command.
    pub fn holds_more_than(&self, input: &str) -> bool {
        let (shown, sent) = (letters(&self.text), letters(input));
        shown.len() > sent.len() && !(input.starts_with('/') && shown.starts_with(&sent))
    }

    /// Whether a box that holds all of `input` could show just what this one does.
    pub fn may_look_the_same_with(&self, input: &str) -> bool {
        let (shown, sent) = (letters(&self.text), letters(input));
        sent.ends_with(&shown) && (sent.len() == shown.len() || self.rows >= FULL_BOX_LINES)
    }
}

/// Claude Code composes accents, and a terminal may not give back symbols as they were sent.
fn letters(text: &str) -> Vec<char> {
    text.nfc().filter(|c| c.is_ascii_graphic() || c.is_alphanumeric()).collect()
}

/// How often the screen says that there is no such command. `command` is a name with its slash.
pub fn rejections_of(screen: &str, command: &str) -> usize {
    let names = screen.lines().filter_map(|line| line.split_once("Unknown command: ")?.1.split_whitespace().next());
    // A suggestion may follow the name.
    names.filter(|name| name.trim_end_matches('.') == command).count()
}

/// The plain text, less what is dim: placeholders and suggestions. The cursor hides that their first letter is.
fn without_hints(screen: &str) -> String {
    let (mut text, mut is_dim, mut is_reversed, mut cursor) = (String::new(), false, false, None);
    for (index, piece) in screen.split("\u{1b}[").enumerate() {
        let (codes, shown) = piece.split_once('m').filter(|_| index > 0).unwrap_or(("-", piece));
        // What follows 38, 48 or 58 is a colour.
        for code in codes.split(';').take_while(|code| !matches!(*code, "38" | "48" | "58")) {
            match code {
                "" | "0" => (is_dim, is_reversed) = (false, false),
                "2" | "22" => is_dim = code == "2",
                "7" | "27" => is_reversed = code == "7",
                _ => {}
            }
        }
        for c in shown.chars() {
            match cursor.take() {
                Some(at) if is_dim && c != '\n' => text.truncate(at),
                _ if is_reversed && c != '\n' => cursor = Some(text.len()),
                _ => {}
            }
            text.extend(Some(c).filter(|c| !is_dim || *c == '\n'));
        }
    }
    strip_ansi_escapes::strip_str(text)
}

/// An input box, a dialog and a menu all begin with a rule.
pub fn is_drawn(screen: &str) -> bool {
    screen.contains("───") || screen.contains("▔▔▔")
}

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

#[cfg(test)]
mod tests {
    use super::*;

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

    fn boxed(inside: &str) -> String {
        format!(
            "❯ an earlier prompt\n\u{1b}[38;5;2m──────── title ──\n\u{1b}[39m{inside}\n\u{1b}[0m────────\n  ? for shortcuts\n\n"
        )
    }

    fn text_of(screen: &str) -> Option<String> {
        InputBox::find(screen).map(|input| input.text)
    }

    #[test]
    fn a_draft_is_told_from_a_placeholder() {
        for (inside, draft) in [
            ("❯\u{a0}\u{1b}[7m ", ""),
            ("❯\u{a0}\u{1b}[7mT\u{1b}[0;2mry \"fix lint\"", ""),
            ("❯\u{a0}\u{1b}[7mT\u{1b}[0m\u{1b}[2mry \"fix lint\"", ""),
            ("❯\u{a0}\u{1b}[2mrun the tests", ""),
            ("❯\u{a0}\u{1b}[7mT\u{1b}[0mry \"this\"", "Try \"this\""),
            ("❯\u{a0}\u{1b}[38;2;2;2;2m/goal\u{1b}[39m one\n  two\u{1b}[7m ", "/goal one\ntwo"),
        ] {
            assert_eq!(text_of(&boxed(inside)).as_deref(), Some(draft), "{inside:?}");
        }
        assert_eq!(text_of("────\n❯\u{a0}Try \"fix lint\"\n────\n").as_deref(), Some(""));
    }

    #[test]
    fn a_text_that_is_taller_than_the_box_is_still_in_it() {
        for top in ["", "● Done.\n─── ↑ 10 more ───\n"] {
            assert_eq!(text_of(&format!("{top}  one\n\n  two\n────\n")).as_deref(), Some("one\n\ntwo"));
        }
    }

    #[test]
    fn the_box_is_found_under_a_name_that_is_wider_than_the_pane() {
        for (top, bottom) in [
            (" A long name that goes o… ─", "────"),
            (" A long name that goes on and\non ──", "────\n────\n──"),
            (" A long name that goes on and\n──", "────\n──"),
        ] {
            let screen = format!("● Done.\n{top}\n❯\u{a0}one ─\n  ──\n{bottom}\n  ? for shortcuts\n");
            assert_eq!(text_of(&screen).as_deref(), Some("one ─\n──"), "{screen}");
            assert!(!shows_permission_dialog(&format!("{DIALOG}{screen}")));
        }
    }

    #[test]
    fn a_dialog_a_list_and_the_shell_mode_are_no_input_box() {
        for screen in [
            format!("  output\n  more output\n────\n{DIALOG}"),
            format!("────\n{DIALOG}────\n  4. Chat about this\n"),
            boxed("❯ describe a task for a new session"),
            boxed("!\u{a0}ls"),
            "────\n────\n".to_owned(),
            "────".to_owned(),
            String::new(),
        ] {
            assert_eq!(text_of(&screen), None, "{screen}");
        }
    }

    #[test]
    fn the_end_of_a_prompt_is_found_however_it_is_drawn() {
        let input = InputBox { text: "a long wo\nrd    and café".to_owned(), rows: 2, has_stash: false };
        assert!(input.shows_end_of("a long word\tand cafe\u{301} "));
        assert!(!input.shows_end_of("a long word and café, with more to come"));
        assert!(input.holds_more_than("word and café") && !input.holds_more_than("a long word and café"));
        let scrolled = InputBox { text: "c\nd\ne".to_owned(), rows: 3, has_stash: false };
        assert!(scrolled.shows_end_of("a\nb\nc\nd\ne") && !scrolled.shows_end_of("c\nd\ne\nf"));
        assert!(!InputBox { text: String::new(), ..input }.shows_end_of("👍"));
    }

    #[test]
    fn a_paste_must_show_unless_it_is_blank_or_repeats_what_fills_the_box() {
        for (shown, input, may) in [
            ("", "one", false),
            ("one", "one\none", false),
            ("a\nb\nc", "a\nb\nc\nd", false),
            ("", "\n\n", true),
            ("one", "one\n\n ", true),
            ("b\n\n", "a\nb\n\n\n", true),
            ("a\na\na", "a\na\na\na\na", true),
        ] {
            assert_eq!(
                InputBox { text: shown.trim().to_owned(), rows: shown.split('\n').count(), has_stash: false }
                    .may_look_the_same_with(input),
                may,
                "{input:?}"
            );
        }
    }

    #[test]
    fn the_rejection_of_a_command_is_told_from_that_of_another() {
        let screen = "❯ /go on\n● Unknown command: /goa. Did you mean /goal?\n";
        assert_eq!(["/go", "/goa", "/goal"].map(|command| rejections_of(screen, command)), [0, 1, 0]);
    }

    #[test]
    fn a_start_up_dialog_is_named_even_if_it_is_new() {
        let trust = "────\n Trust this folder?\n ❯ No, exit\n   \u{1b}[1mYes,\u{1b}[0m I trust\n this folder\n";
        assert_eq!(start_up_dialog(trust).unwrap().0, Reason::Trust);
        assert_eq!(start_up_dialog(&trust.replace("folder", "repository")).unwrap().0, Reason::Trust);
        let new = "Welcome\n────\n New MCP server found\n ❯ Use it\n Enter to confirm\n";
        assert_eq!(start_up_dialog(new).unwrap().1, "Claude Code asks: New MCP server found");
        assert_eq!(start_up_dialog(&format!("{trust}{}", boxed("❯\u{a0}"))), None);
        assert_eq!(start_up_dialog("Loading…\n"), None);
    }

    #[test]
    fn the_choices_of_a_declined_dialog_are_not_the_cause_of_an_exit() {
        let trust = " ❯ No, exit\n   Yes, I trust this folder\n enter to confirm · esc to cancel\n";
        assert_eq!(last_words(&format!("{trust}\nPane is dead (status 1)")), "The folder was not trusted");
        assert_eq!(last_words(&format!("{trust}It did not start.\n")), "It did not start.");
    }

    proptest::proptest! {
        #![proptest_config(crate::board::seeded(256))]

        #[test]
        fn whatever_the_conversation_shows_a_dialog_below_it_is_never_typed_into(
            above in "(────\n| name ─\n|─ ↑ ─\n|❯\u{a0}x\n|  y\n|\n|\u{1b}\\[[027;]{0,3}m?){0,12}"
        ) {
            assert_eq!(text_of(&format!("{above}\u{1b}[0m\n● Bash(ls)\n────────\n{DIALOG}")), None);
        }
    }
}
