//! Secrets that show by their own shape, or by that of a header or an address. A title or a summary may be cut in the
//! middle of one, so `…` also ends them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{has_digit_and_letter, is_placeholder, looks_random, pattern};

/// Nothing but a secret begins like this.
const SURE_PREFIXES: &str = "sk-ant-|sk-proj-|sk-svcacct-|sk-or-v1-|gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt)-|\
    xox[abeprs]-|xapp-1-|[sr]k_(?:live|test)_|whsec_|GOCSPX-|pypi-AgE|do[opr]_v1_|dckr_pat_|tskey-|shp(?:at|ss|ca)_|\
    lin_api_|sb_secret_|glsa_|AGE-SECRET-KEY-1";
/// Names begin like this too.
const LIKELY_PREFIXES: &str = "sk-|npm_|hf_|gsk_|xai-|pplx-|r8_|sbp_|ntn_|tk_|AIza";
/// In escaped text, a word may follow the letter of `\n` or `%3D`.
const EDGE: &str = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2})";
const WORD: &str = "[A-Za-z0-9_-]";
const CREDENTIAL: &str = "[A-Za-z0-9_.~+/=:|-]";

/// The first group is the secret, if it passes the test.
type Shape<Pattern = Regex> = (Pattern, fn(&Captures) -> bool);

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let shapes: [Shape<String>; 14] = [
        (format!("{EDGE}((?:{SURE_PREFIXES})(?:{WORD}{{2,}}…|{WORD}{{16,}}))"), |_| true),
        (format!("{EDGE}((?:{LIKELY_PREFIXES})({WORD}{{6,}}…|{WORD}{{20,}}))"), |found| {
            looks_random(&found[2]) || (found[2].ends_with('…') && has_digit_and_letter(&found[2]))
        }),
        (format!(r"{EDGE}((?:AKIA|ASIA)(?:[A-Z0-9]{{16}}(?-u:\b)|[A-Z0-9]{{4,}}…))"), |_| true),
        (format!(r"{EDGE}((?:ya29|hvs|SG)\.{WORD}{{20,}}(?:\.{WORD}+)*…?)"), |found| looks_random(&found[1])),
        (format!(r"{EDGE}(eyJ{WORD}{{8,}}(?:(?:\.{WORD}*)+…|\.{WORD}{{2,}}(?:\.{WORD}+)+))"), |_| true),
        (
            format!(r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/((?:{WORD}+/)+{WORD}{{8,}})"),
            |_| true,
        ),
        (
            format!(
                r#"(?i-u:authorization)["'\\\]]*[ \t]*[:=,][ \t"'\\`]*(?i-u:bearer|basic|token|bot|apikey) +({CREDENTIAL}{{6,}})"#
            ),
            // Not the next word of a sentence.
            |found| found[1].len() > 16 || !found[1].trim_end_matches('.').chars().all(|c| c.is_ascii_lowercase()),
        ),
        (format!("(?i-u:bearer) +({CREDENTIAL}{{16,}})"), |found| has_digit_and_letter(&found[1])),
        (r#"(?i-u:cookie)["'\\]*:[ "'\\]*([A-Za-z0-9_.-]+=[^\n"'`\\]{8,})"#.to_owned(), |found| {
            has_digit_and_letter(&found[1]) && !found[1].contains(['$', '{'])
        }),
        (r#"://[^ \t\n/:@"'`\[]*:([^ \t\n/"`\\…]*@[A-Za-z0-9]*/[A-Za-z0-9]+|[^ \t\n/"`\\…]+|[A-Za-z0-9+/=]+)(?:@[A-Za-z0-9\[${]|@?…)"#.to_owned(), |found| {
            let is_port = |text: &str| text.chars().all(|c| c.is_ascii_digit());
            let after_port =
                found[1].split_once(['/', '?', '#', '\'', ',', ')']).is_some_and(|(port, _)| is_port(port));
            !(is_placeholder(&found[1]) || after_port || (found[0].ends_with('…') && is_port(&found[1])))
        }),
        (r#"curl [^\n|;]*?(?:-u|--user)[ =]["']?[^ \n:"']*:([^ \n"'`\\]+)"#.to_owned(), |found| {
            !is_placeholder(&found[1])
        }),
        (r#"(?-u:\b)(?:mysql|mysqldump|mariadb)(?: [^\n|;]*?)? -p["']?([^ \n"'`\\]{4,})"#.to_owned(), |found| !is_placeholder(&found[1])),
        (r"<(?i-u:password|passphrase|secret|token|api_?key)>([^<\n]{4,})</".to_owned(), |found| !is_placeholder(&found[1])),
        // As in `.netrc`.
        (r#"machine [^ \n]+[ \t\n]+login [^ \n]+[ \t\n]+password ([^ \n"`\\]+)"#.to_owned(), |found| !is_placeholder(&found[1])),
    ];
    shapes.into_iter().map(|(source, test)| (pattern(&source), test)).collect()
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let found = SHAPES.iter().flat_map(|(shape, test)| shape.captures_iter(text).filter(*test));
    found.filter_map(|found| Some(found.get(1)?.range())).collect()
}
