use super::*;
use crate::board::Reason;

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
