//! Values that are secrets by the name that they are given: in a `.env` file, a config, a flag, a query or code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{has_both_cases, has_digit_and_letter, is_placeholder, looks_random, pattern};
use crate::board::text::prefix;

const NAME_BYTES: usize = 64;
/// A value is judged by its start, so that a long line of names costs no more than a short one.
const JUDGED_BYTES: usize = 256;
const BEFORE_KEY: &str = "api secret access private auth signing encryption master license client account service role";
const BEFORE_OTHER_KEY: &str = "public publishable cache primary foreign sort partition idempotency storage";
const NOT_VALUES: &str = "true false null none nil undefined string str text number boolean bool required optional \
    include omit same-origin inherit redacted";

/// The end of a name, and what stands between it and its value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name =
        "(?i-u:secret|secret_key_base|password|passwd|passphrase|pass|pwd|token|key|credentials?|auth|authorization)";
    let typed = r": &?(?:'static )?[A-Za-z:\[][A-Za-z0-9_:<>\[\]]*(?:; [0-9]+\])? = ";
    pattern(&format!(r#"({name})["'\\\]*]*({typed}| *(?:=>|:=|=) *|:(?:\*\*)?[ \t]*| )"#))
});
/// A call, an index, a type or a path of fields.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let (name, field) = ("[&*!@]?[A-Za-z_][A-Za-z0-9_]*", r"(?:\??\.|::|->)[A-Za-z_][A-Za-z0-9_]*");
    pattern(&format!(
        r"^(?:[(\[|>=:]|&\[|{name}(?:(?:{field})*!?[(\[<]|(?:{field})+[!?]?$)|&?str$|[A-Z]+(?:_[A-Z]+)+$)"
    ))
});

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A person may have chosen it, so it can look like a word.
    Password,
    Token,
    /// Such as `STRIPE_KEY`, or `SORT_KEY`.
    Doubtful,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `NAME=value`, or `NAME: value`.
    Variable,
    Quoted,
    /// `--name=value`, or `name: value` with nothing after it.
    Setting,
    Other,
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for found in ASSIGNMENT.captures_iter(text) {
        let (Some(ending), Some(sign)) = (found.get(1), found.get(2)) else { continue };
        if secrets.last().is_none_or(|last| last.end <= ending.start()) {
            let value = value_of(name_before(&text[..ending.end()]), sign.as_str(), &text[sign.end()..]);
            secrets.extend(value.map(|value| sign.end() + value.start..sign.end() + value.end));
        }
    }
    secrets
}

pub fn is_secret_field(name: &str, value: &str) -> bool {
    let form = if name.contains(char::is_lowercase) { Form::Quoted } else { Form::Variable };
    let has_scheme = name.eq_ignore_ascii_case("authorization");
    let value = value.split_once(' ').filter(|_| has_scheme).map_or(value, |(_, credential)| credential);
    kind_of(name).is_some_and(|kind| is_secret(name, kind, form, value))
}

fn name_before(text: &str) -> &str {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let start = text.len() - text.bytes().rev().take(NAME_BYTES).take_while(is_in_name).count();
    match &text.as_bytes()[..start] {
        [.., b'A' | b'a', b'P' | b'p', b'I' | b'i', b' '] => &text[start - 4..],
        // Without the `n` of an escaped line end.
        [.., b'\\'] => &text[start + 1..],
        _ => &text[start..],
    }
}

fn kind_of(name: &str) -> Option<Kind> {
    let lower = name.to_ascii_lowercase();
    let ends_in = |text: &str, words: &str| words.split(' ').any(|word| text.ends_with(word));
    let stem = lower.strip_suffix("key").map(|stem| stem.trim_end_matches(['_', '-', ' ']));
    Some(match stem {
        Some(stem) if ends_in(stem, BEFORE_KEY) => Kind::Token,
        Some(stem) if ends_in(stem, BEFORE_OTHER_KEY) || !name.ends_with("_KEY") => return None,
        Some(_) => Kind::Doubtful,
        None if ends_in(&lower, "password passwd passphrase _pass -pass _pwd") => Kind::Password,
        None if ends_in(&lower, "secret secret_key_base token credential credentials") => Kind::Token,
        None if ends_in(&lower, "auth authorization") => Kind::Doubtful,
        None => return None,
    })
}

/// Where in `rest` the value is, if it is a secret.
fn value_of(name: &str, sign: &str, rest: &str) -> Option<Range<usize>> {
    let is_flag = name.starts_with("--");
    let kind = kind_of(name).filter(|_| sign != " " || is_flag)?;
    let is_upper = !name.contains(char::is_lowercase);
    let is_variable = is_upper && (sign == "=" || (sign.starts_with(':') && !sign.contains('=')));
    let quote = ["\"", "'", "\\\"", "`"].into_iter().find(|quote| rest.starts_with(quote));
    // Right after a sign, a backtick ends the span of code that the name is in.
    let quote = quote.filter(|quote| *quote != "`" || sign.ends_with(' '));
    let start = quote.map_or(0, str::len);
    let rest = &rest[start..];
    let end_in = |text: &str| match quote {
        Some(quote) => closing(text, quote),
        None => text.find(|c: char| c.is_whitespace() || "\"'`\\".contains(c) || (!is_variable && ",;&)}".contains(c))),
    };
    let head = prefix(rest, JUDGED_BYTES);
    let value = &head[..end_in(head).unwrap_or(head.len())];
    let after = &rest[value.len()..];
    let form = match quote {
        _ if is_variable => Form::Variable,
        Some(_) => Form::Quoted,
        None if sign == "=" && !after.starts_with([',', ')']) => Form::Setting,
        None if (is_upper || sign.trim() == ":") && (after.is_empty() || after.starts_with('\n')) => Form::Setting,
        None => Form::Other,
    };
    let bare = value.trim_end_matches([',', ';']);
    // In a `.env` file, dots and brackets are more likely a part of the password.
    let may_be_code =
        !(is_upper && sign == "=") || value.ends_with([',', ';', '(', ')', '[', ']']) || value.contains("env.");
    let is_code =
        quote.is_none() && may_be_code && CODE.is_match(bare) && (bare.contains(['(', '<']) || !has_random_part(bare));
    if is_code || !is_secret(name, kind, form, bare) {
        return None;
    }
    let whole = &rest[..end_in(rest).unwrap_or(rest.len())];
    Some(start..start + if quote.is_some() { whole.len() } else { whole.trim_end_matches([',', ';']).len() })
}

fn has_random_part(path: &str) -> bool {
    path.split('.').any(looks_random)
}

/// The quote that is not escaped, or else the end of the line.
fn closing(text: &str, quote: &str) -> Option<usize> {
    let is_end =
        |at: &usize| text[*at..].starts_with('\n') || (text[*at..].starts_with(quote) && !text[..*at].ends_with('\\'));
    text.char_indices().map(|(at, _)| at).find(is_end)
}

fn is_secret(name: &str, kind: Kind, form: Form, value: &str) -> bool {
    let letters = |text: &str| text.to_ascii_lowercase().replace(['_', '-'], "");
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !has_both_cases(value);
    let is_nothing = NOT_VALUES.split(' ').any(|word| value.eq_ignore_ascii_case(word));
    // As in `password=password`, or the label of a form's field.
    let names_itself = form != Form::Variable && letters(name).ends_with(&letters(value));
    let is_sentence = form != Form::Variable && value.contains(char::is_whitespace);
    if is_placeholder(value) || is_path || is_nothing || names_itself || is_sentence || value.contains("://") {
        return false;
    }
    match (kind, form) {
        (Kind::Doubtful, _) => looks_random(value),
        (Kind::Token, Form::Variable) => value.len() >= 8 || (value.len() >= 4 && has_digit_and_letter(value)),
        (Kind::Password, Form::Variable | Form::Quoted) => value.len() >= 4,
        (Kind::Password, Form::Setting) => value.len() >= 6,
        (Kind::Password, Form::Other) => {
            value.len() >= 6 && has_digit_and_letter(value) && !value.contains('_') && !value.starts_with("0x")
        }
        (Kind::Token, Form::Quoted | Form::Setting) => {
            looks_random(value) || (value.len() >= 10 && has_digit_and_letter(value))
        }
        (Kind::Token, Form::Other) => looks_random(value),
    }
}
