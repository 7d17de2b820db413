//! Colours the comments, strings, numbers, keywords and calls of code. A page has no script to do it, and a guess will do.

use std::sync::LazyLock;

use regex::Regex;

use super::part::escaped;

const WITH_SLASHES: &str =
    "rust rs js javascript jsx mjs ts typescript tsx go java kotlin kt swift c h cpp cs php json jsonc";
const WITH_HASHES: &str = "bash sh shell zsh python py ruby rb toml yaml yml dockerfile";
const KEYWORDS: &str = "as|async|await|break|case|catch|class|const|continue|def|do|done|elif|else|enum|esac|except|export|\
    extends|fi|fn|for|from|func|function|if|impl|import|in|interface|let|loop|match|mod|mut|new|private|pub|public|raise|\
    return|static|struct|switch|then|throw|trait|try|type|use|var|while|with|yield";
/// In the order of a pattern's groups.
const CLASSES: [&str; 6] = ["comment", "string", "number", "keyword", "name", "name"];

static SLASHES: LazyLock<Regex> = LazyLock::new(|| tokens(r"(?m:^|[ \t])//.*|/\*(?s:.*?)\*/"));
static HASHES: LazyLock<Regex> = LazyLock::new(|| tokens(r"(?m:^|[ \t])#.*"));

fn tokens(comment: &str) -> Regex {
    // An apostrophe before a name and a space is more likely Rust's lifetime.
    let string = r#""(?:[^"\\\n]|\\.)*"|'(?:[a-z_]*(?:[^a-z_'\\\n>,]|\\.)(?:[^'\\\n]|\\.)*|[a-z_]*)'"#;
    let number = "[0-9][0-9_.]*|true|false|null|None|True|False|nil";
    // The choices without a group pass over names, flags and paths that merely hold a keyword or a digit.
    let source = format!(
        r"({comment})|({string})|({number})(?-u:\b)|({KEYWORDS})(?-u:\b)|([A-Za-z_][A-Za-z0-9_]*)\(|[/-]*[A-Za-z0-9_]+|\.([A-Za-z_][A-Za-z0-9_]*)\(|\.[A-Za-z0-9_]+"
    );
    Regex::new(&source).expect("the pattern is valid")
}

/// As HTML.
pub fn coloured(language: &str, code: &str) -> String {
    let is_among = |languages: &str| languages.split(' ').any(|known| known.eq_ignore_ascii_case(language));
    let tokens = match () {
        () if is_among(WITH_SLASHES) => &SLASHES,
        () if is_among(WITH_HASHES) => &HASHES,
        () => return escaped(code),
    };
    let (mut html, mut at) = (String::new(), 0);
    for found in tokens.captures_iter(code) {
        if let Some((class, token)) =
            CLASSES.iter().zip(1..).find_map(|(class, group)| Some((class, found.get(group)?)))
        {
            html += &format!(
                "{}<span class=\"{class}\">{}</span>",
                escaped(&code[at..token.start()]),
                escaped(token.as_str())
            );
            at = token.end();
        }
    }
    html + &escaped(&code[at..])
}
