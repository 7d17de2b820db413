//! What a program prints, as far as its arguments say. A list of files is given as the globs that would find them.

use std::path::Path;

use super::expand::unescape;
use super::walk::Stream;
use super::{MAX_CODE_BYTES, UNKNOWN, files, has_letter, is_in, is_option};
use crate::board::gates::wildcard;
use crate::board::text::folder_name;

/// Programs and their subcommands that print settings for `eval`, which are as harmless as a file for `source`.
const SETTINGS: &[(&str, &str)] = &[
    ("pyenv rbenv nodenv goenv jenv zoxide starship", "init virtualenv-init"),
    ("conda mamba micromamba", "shell shell.bash shell.zsh shell.posix"),
    ("fnm opam mise", "env activate"),
    ("brew", "shellenv"),
    ("direnv", "export hook"),
    ("minikube", "docker-env"),
    ("pixi", "shell-hook"),
    ("ssh-agent", "-s -k"),
];

pub fn of(program: &str, arguments: &[String], input: Stream, dir: &Path) -> Stream {
    let first = arguments.first().map_or("", String::as_str);
    let has = |words: &str| arguments.iter().any(|word| is_in(words, word));
    let has_short = |letter| arguments.iter().any(|word| has_letter(word, letter));
    let operands = || arguments.iter().filter(|word| !is_option(word));
    let inside = |folder: &String| match folder {
        _ if wildcard::has_any(folder) => folder.clone(),
        _ => format!("{folder}/{UNKNOWN}"),
    };
    let lines: Vec<String> = match program {
        "tee" => return input,
        "ssh-agent" if arguments.is_empty() => vec![":".to_owned()],
        _ if SETTINGS.iter().any(|row| is_in(row.0, program) && is_in(row.1, first)) => vec![":".to_owned()],
        "realpath" | "readlink" => operands().map(|file| dir.join(file).display().to_string()).collect(),
        "basename" if arguments.len() == 1 => vec![folder_name(first).to_owned()],
        "dirname" => vec![first.trim_end_matches('/').rsplit_once('/')?.0.to_owned()],
        "ls" if !has_short('l') && operands().all(|word| wildcard::has_any(word)) => operands().cloned().collect(),
        "find" if !has("-printf -ls -exec -execdir") => files::found(arguments),
        "git" if first == "ls-files" => operands().skip(1).map(inside).collect(),
        "grep" | "rg" if has_short('l') => operands().skip(1).map(inside).collect(),
        "head" | "tail" | "sort" | "uniq" if operands().all(|word| word.parse::<u32>().is_ok()) && !has_short('c') => {
            return input.filter(|text| text.lines().count() == 1);
        }
        "grep" if has_short('v') && operands().count() == 1 => return input,
        _ => return None,
    };
    (!lines.is_empty()).then(|| lines.join("\n") + "\n")
}

pub fn printed(arguments: &[String]) -> Stream {
    let (format, values) = arguments.split_first()?;
    let format = unescape(format);
    let slots = format.matches("%s").count();
    if format.matches('%').count() > slots || format.len() * values.len() > MAX_CODE_BYTES {
        return None;
    }
    if slots == 0 || values.is_empty() {
        return Some(format.replace("%s", ""));
    }
    let fill = |values: &[String]| -> String {
        let values = values.iter().map(String::as_str).chain(std::iter::repeat(""));
        format.split("%s").zip(values).flat_map(|(text, value)| [text, value]).collect()
    };
    Some(values.chunks(slots).map(fill).collect())
}
