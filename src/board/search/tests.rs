use jiff::tz::{TimeZone, offset};
use proptest::prelude::*;

use super::{Query, Term};
use crate::board::observed::Session;
use crate::board::{Card, Column, ProjectLook, Reason, Settings, Time};

fn at(time: &str) -> Time {
    Time::parse(&format!("2026-05-{time}:00Z")).unwrap()
}

/// It is the evening of the 15th there, and the 16th in UTC.
fn parse(text: &str) -> Query {
    Query::parse(text, at("16T03:00"), &TimeZone::fixed(offset(-8)))
}

fn spelled(term: &Term) -> String {
    let flag = |is_set, text| if is_set { text } else { "" };
    let quote = flag(term.exact, "\"");
    format!("{}{}{quote}{}{quote}", flag(term.excluded, "NOT "), flag(term.is_file, "FILE "), term.text)
}

#[test]
fn what_is_no_filter_is_looked_for() {
    let cases: [(&str, &[&str]); 19] = [
        ("  login\tloop\u{3000}数据库\n", &["login", "loop", "数据库"]),
        (r#""a b" -c -"d e""f""#, &["\"a b\"", "NOT c", "NOT \"d e\"", "\"f\""]),
        ("“a b” „c d“ « e f » 「検索」", &["\"a b\"", "\"c d\"", "\"e f\"", "\"検索\""]),
        ("x \"half a phra", &["x", "half a phra"]),
        ("a 5\" disk isn't", &["a", "5\"", "disk", "isn't"]),
        ("a - b -> \"\" *", &["a", "b"]),
        ("--force a-b", &["--force", "a-b"]),
        ("http://x std::fmt foo:bar", &["http://x", "std::fmt", "foo:bar"]),
        ("file::open file:///etc/hosts", &["file::open", "file:///etc/hosts"]),
        ("project: -branch: is: file: before: after:\"\"", &[]),
        ("project:\"", &[]),
        ("project: shop", &["shop"]),
        ("is:purple -after:lunch", &["is:purple", "NOT after:lunch"]),
        ("before:2026-02-30", &["before:2026-02-30"]),
        ("FILE:src/a.rs -file:\"my notes\"", &["FILE src/a.rs", "NOT FILE \"my notes\""]),
        ("\"project:shop\"", &["\"project:shop\""]),
        ("this is:", &["this"]),
        ("a b a", &["a", "b"]),
        ("", &[]),
    ];
    for (text, expected) in cases {
        let query = parse(text);
        assert_eq!(query.terms.iter().map(spelled).collect::<Vec<_>>(), expected, "{text}");
        assert!(!query.has_filters(), "{text}");
    }
}

#[test]
fn only_the_start_of_a_long_query_is_read() {
    let words: Vec<String> = (0..100).map(|number| format!("w{number}")).collect();
    assert_eq!(parse(&words.join(" - ")).terms.iter().map(spelled).collect::<Vec<_>>(), words[..32]);
    assert_eq!(parse(&"é".repeat(5000)).terms[0].text, "é".repeat(1000));
}

fn admits(text: &str) -> bool {
    let mut card = Card::default();
    card.links.project = Some("/home/dev/Web Shop".to_owned());
    (card.links.branch, card.links.former_branches) = (Some("fix/Login".to_owned()), vec!["spike".to_owned()]);
    (card.status.column, card.status.reason) = (Column::Waiting, Some(Reason::RateLimit));
    (card.choices.pin, card.facts.live) = (Some(true), true);
    let session = Session {
        started_at: Some(at("10T12:00")),
        // Late on the 14th, for the person.
        active_at: Some(at("15T06:00")),
        earlier_branches: vec!["first-try".to_owned()],
        ..Session::default()
    };
    let look = ProjectLook { name: Some("Épicerie".to_owned()), hidden: false };
    let settings = Settings { projects: [("/home/dev/Web Shop".to_owned(), look)].into(), ..Settings::default() };
    let query = parse(text);
    assert!(query.has_filters() && query.terms.is_empty(), "{text}");
    query.admits(&card, Some(&session), &settings)
}

const HOLDING: [&str; 19] = [
    "project:shop",
    "PROJECT:\"web SHOP\"",
    "project：éPIC",
    "project:\"~/Web Shop/\"",
    "branch:login",
    "branch:spike",
    "branch:first-try",
    "is:waiting",
    "Is:Rate-Limit",
    "is:rate_limit",
    "is:\"rate limit\"",
    "is:pinned",
    "is:live",
    "after:yesterday",
    "after:2026-05-14",
    "after:2d",
    "before:2026-05-11",
    "before:3d",
    "before:\"2026-05-10 04:01\"",
];
const FAILING: [&str; 13] = [
    "project:blog",
    "branch:main",
    "is:archived",
    "is:permission",
    "is:unread",
    "is:job",
    "is:pr",
    "after:today",
    "after:2026-05-15",
    "after:12h",
    "before:2026-05-10",
    "before:1w",
    "before:\"2026-05-10 04:00\"",
];

#[test]
fn each_filter_holds_or_fails_and_a_minus_turns_it_round() {
    for (filters, holds) in [(&HOLDING[..], true), (&FAILING[..], false)] {
        for filter in filters {
            assert_eq!([admits(filter), admits(&format!("-{filter}"))], [holds, !holds], "{filter}");
        }
    }
}

#[test]
fn all_filters_must_hold_but_of_rivals_any() {
    for text in ["project:blog project:shop", "branch:main is:live branch:spike", "is:done is:waiting"] {
        assert!(admits(text), "{text}");
    }
    for text in ["project:shop branch:main", "is:live is:job", "is:waiting is:plan", "after:2d after:today"] {
        assert!(!admits(text), "{text}");
    }
    assert!(!admits("-project:blog -project:shop"));
}

#[test]
fn every_column_can_be_named_by_its_label() {
    for column in Column::ALL {
        let query = parse(&format!("is:\"{}\"", column.label()));
        for other in Column::ALL {
            let mut card = Card::default();
            card.status.column = other;
            assert_eq!(query.admits(&card, None, &Settings::default()), other == column);
        }
    }
}

fn term() -> impl Strategy<Value = Term> {
    ("[a-cé数][a-c ./_-]{0,6}[0-9]", any::<[bool; 3]>()).prop_map(|(text, [exact, excluded, is_file])| Term {
        exact: exact || text.contains(' '),
        text,
        excluded,
        is_file,
    })
}

proptest! {
    #![proptest_config(crate::board::seeded(200))]

    #[test]
    fn any_text_is_a_query_at_every_key(text in r#"(project:|branch:|is:|file:|after:|9999999999|[-"“” :：/~ad7İß\x00\u{3000}]|\PC){0,24}"#) {
        let mut card = Card::default();
        (card.links.project, card.links.branch) = (Some("/a".to_owned()), Some("é".to_owned()));
        for end in (0..=text.len()).filter(|end| text.is_char_boundary(*end)) {
            let query = parse(&text[..end]);
            let is_admitted = query.admits(&card, None, &Settings::default());
            prop_assert!(is_admitted || query.has_filters());
            for term in query.terms {
                prop_assert!(term.text.contains(char::is_alphanumeric));
                prop_assert!(text.contains(term.text.rsplit(':').next().unwrap()));
            }
        }
    }

    #[test]
    fn terms_come_back_as_they_were_written_among_any_filters(
        pieces in prop::collection::vec((term(), prop::sample::select(&HOLDING[..])), 0..8),
    ) {
        let written = |term| spelled(term).replace("NOT ", "-").replace("FILE ", "file:");
        let text: Vec<String> = pieces.iter().map(|(term, filter)| format!("{} {filter}", written(term))).collect();
        let mut expected = Vec::new();
        for (term, _) in &pieces {
            if !expected.contains(term) {
                expected.push(term.clone());
            }
        }
        prop_assert_eq!(parse(&text.join(" ")).terms, expected);
    }
}
