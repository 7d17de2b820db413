//! Whole conversations are scored in `tests/suite/titles`.

use proptest::prelude::*;

use super::*;

fn after(prompts: &[&str]) -> Subjects {
    let mut subjects = Subjects::default();
    for (minute, prompt) in (0..).zip(prompts) {
        subjects.prompted(prompt, Time::from_millis(minute * 60_000), Duration::ZERO, String::new);
    }
    subjects
}

#[test]
fn a_title_is_the_request_without_its_manners_and_its_reasons() {
    let cases = [
        ("New task: can you add a `--quiet` flag to the exporter, please?", "Add a --quiet flag to the exporter"),
        (
            "Thanks! Unrelated, but we need to upgrade Postgres on staging because support ends in March.",
            "Upgrade Postgres on staging",
        ),
        ("ok, switching gears - fetchOrders drops the currency. Look at it.", "fetchOrders drops the currency"),
        ("换个话题，给订单列表加上分页。", "给订单列表加上分页"),
        ("Новая задача: добавь экспорт заказов", "Добавь экспорт заказов"),
    ];
    for (prompt, title) in cases {
        let changes = after(&["Fix the login redirect loop", prompt]).changes;
        assert_eq!(changes.iter().map(|subject| subject.title.as_str()).collect::<Vec<_>>(), [title]);
    }
}

#[test]
fn only_one_short_line_from_a_model_is_a_title() {
    assert_eq!(title_from_model("\"export \u{1b}[31morders.\"\n").as_deref(), Some("Export orders"));
    for answer in ["", "...", "Here is one:\nExport", "I cannot help with that", "<b>Export</b>", &"long ".repeat(30)] {
        assert_eq!(title_from_model(answer), None, "{answer}");
    }
}

const PIECES: &str = "(New task: |Thanks\\. |fix |the |[a-z]{3,9} |\\PC{1,6}|[.,:?\n—。İ’]|```|换个话题，){0,30}";

proptest! {
    #![proptest_config(crate::board::seeded(128))]

    #[test]
    fn any_text_leaves_a_bounded_state_and_short_titles(texts in prop::collection::vec((PIECES, 0..6), 0..40)) {
        let mut subjects = Subjects::default();
        for (text, kind) in &texts {
            match kind {
                0 => subjects.planned(text, Time::default()),
                1 => subjects.listed_tasks(text, Some(text)),
                _ => subjects.prompted(text, Time::default(), LONG_PAUSE, || text.clone()),
            }
        }
        prop_assert!(postcard::to_stdvec(&subjects).unwrap().len() < 6000);
        for Subject { title, .. } in &subjects.changes {
            prop_assert!((1..=73).contains(&title.chars().count()) && !title.contains(char::is_control), "{title:?}");
        }
    }

    #[test]
    fn assent_and_logs_change_no_title_wherever_they_come(
        fillers in prop::collection::vec((1..5_usize, prop::sample::select(vec![
            "yes", "continue", "that failed", "go ahead", "add tests", "ERROR Failed to bind socket: address in use",
        ])), 0..12),
    ) {
        let mut prompts = vec![
            "Fix the login redirect loop", "The cookie has no domain", "commit it",
            "Add pagination to the invoice list", "Fifty invoices to a page",
        ];
        for (at, filler) in fillers {
            prompts.insert(at, filler);
        }
        let titles: Vec<String> = after(&prompts).changes.into_iter().map(|subject| subject.title).collect();
        prop_assert_eq!(titles, ["Add pagination to the invoice list"]);
    }
}
