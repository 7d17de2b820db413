//! Which of a program's arguments are files, and what it does to them. Any other program reads those that exist.

use super::{UNKNOWN, has_letter, is_in, is_option};
use crate::board::gates::call::Access;
use crate::board::text::folder_name;

/// They look at names at most.
const NAMES_ONLY: &str = "ls stat test [ : true false file du df tree basename dirname realpath readlink type export wc \
    exit return sleep fd fdfind";
const READERS: &str = "cat bat tac nl head tail less more base64 xxd od strings sort uniq cut diff tar zip";
const WRITERS: &str = "tee sponge touch truncate mkdir patch ed ex vi vim nvim nano emacs sqlite3 gzip gunzip \
    dos2unix chmod chown chgrp";
const REMOVERS: &str = "rm rmdir unlink shred trash trash-put rimraf";
/// Their first operand is a pattern or a program.
const FILTERS: &str = "grep egrep fgrep rg ag sed gsed awk gawk jq yq";
/// Their values are not files that are read.
const TEXT_OPTIONS: &str = "--exclude --exclude-dir --ignore --message --title --body --grep --regexp";

/// A path, what is done to it, and whether that is sure.
type Touched = (String, Access, bool);

pub fn knows(program: &str) -> bool {
    [NAMES_ONLY, READERS, WRITERS, REMOVERS, FILTERS].iter().any(|programs| is_in(programs, program))
}

pub fn touched(program: &str, arguments: &[String], input: Option<&str>) -> Vec<Touched> {
    let has = |words: &str| arguments.iter().any(|word| is_in(words, word.split('=').next().unwrap_or_default()));
    // In `-Ilib` and `-Mstrict` the letters are a value.
    let has_short =
        |letter| arguments.iter().any(|word| has_letter(word, letter) && !word[1..].starts_with(['I', 'M']));
    let mut files = operands(program, arguments);
    let all = |files: &[&str], access| files.iter().map(|file| ((*file).to_owned(), access, true)).collect::<Vec<_>>();
    let has_own_pattern = is_in("grep egrep fgrep rg sed gsed awk gawk", program) && has("-e -f --regexp --expression");
    if is_in(FILTERS, program) && !has_own_pattern && !files.is_empty() {
        files.remove(0);
    }
    match program {
        _ if is_in(NAMES_ONLY, program) => Vec::new(),
        _ if is_in(WRITERS, program) => all(&files, Access::Write),
        _ if is_in(REMOVERS, program) => all(&files, Access::Remove),

        "find" if has("-delete") => found(arguments).into_iter().map(|path| (path, Access::Write, true)).collect(),
        "find" => Vec::new(),
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => copied(program, arguments, files),
        "dd" => {
            let named = |prefix| arguments.iter().filter_map(|word| word.strip_prefix(prefix)).collect::<Vec<_>>();
            [all(&named("if="), Access::Read), all(&named("of="), Access::Write)].concat()
        }
        "git" => match files.iter().position(|word| is_in("rm mv checkout restore clean add show diff blame", word)) {
            Some(at) if has("--cached --staged") && is_in("rm restore", files[at]) => Vec::new(),
            Some(at) if is_in("rm mv clean", files[at]) => all(&files[at + 1..], Access::Remove),
            Some(at) if is_in("checkout restore", files[at]) && !has("-b") => all(&files[at + 1..], Access::Write),
            Some(at) if files[at] != "checkout" => {
                let paths: Vec<_> = files[at + 1..].iter().filter_map(|word| word.rsplit(':').next()).collect();
                all(&paths, Access::Read)
            }
            _ => Vec::new(),
        },
        "sed" | "gsed" | "perl" | "ruby" | "yq" | "awk" | "gawk" if has_short('i') || has("--inplace --in-place") => {
            all(&files, Access::Write)
        }
        "python" | "node" | "ruby" | "perl" | "php" if has_inline_code(program, arguments) => {
            let code = arguments.iter().map(String::as_str).chain(input).collect::<Vec<_>>().join("\n");
            named_in(&code, &files)
        }
        _ if has("--write --fix --in-place") => all(&files, Access::Write),
        _ => {
            let extracts = program == "unzip"
                || (program == "tar" && (has_short('x') || files.first().is_some_and(|word| word.starts_with('x'))));
            let options = match program {
                "wget" => "-O --output-document",
                "tar" if !extracts => "",
                "tar" => "-C --directory",
                "unzip" => "-d",
                "grep" | "egrep" | "rg" | "ssh" => "",
                _ => "-o -out -keyout --out --output --outfile",
            };
            // As in `curl -sSLo FILE`.
            let ends_in_one = |word: &str| {
                let last = word.chars().last().filter(|last| is_in("curl wget", program) && has_letter(word, *last));
                last.is_some_and(|last| is_in(options, &format!("-{last}")))
            };
            let outputs = arguments.iter().enumerate().filter_map(|(index, word)| match word.split_once('=') {
                Some((option, value)) => is_in(options, option).then_some(value),
                None => {
                    arguments.get(index + 1).filter(|_| is_in(options, word) || ends_in_one(word)).map(String::as_str)
                }
            });
            // As in `curl -d @FILE` and `-F name=@FILE`.
            let inputs: Vec<_> = files.iter().filter_map(|word| word.rsplit(['@', '=']).next()).collect();
            let reads = is_in(READERS, program) || is_in(FILTERS, program);
            let access = if reads { Access::Read } else { Access::ReadIfThere };
            let inside = |output: &str| if extracts { format!("{output}/{UNKNOWN}") } else { output.to_owned() };
            outputs.map(|output| (inside(output), Access::Write, true)).chain(all(&inputs, access)).collect()
        }
    }
}

/// With the values of options, since those are often files.
fn operands<'a>(program: &str, arguments: &'a [String]) -> Vec<&'a str> {
    let short_text_options = match program {
        "git" => "-m -C -c",
        "grep" | "egrep" | "fgrep" | "rg" => "-e -A -B -C -m -g -t --glob --include",
        "sed" | "gsed" => "-e --expression",
        "awk" | "gawk" => "-F -v",
        "ssh" | "scp" | "sftp" => "-i -o -P",
        "install" => "-m -o -g",
        _ => "",
    };
    let is_text = |option: &str| is_in(TEXT_OPTIONS, option) || is_in(short_text_options, option);
    let (mut operands, mut words) = (Vec::new(), arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        match word.split_once('=') {
            _ if word == "--" => operands.extend(words.by_ref()),
            _ if !is_option(word) => operands.push(word),
            Some((option, value)) if !is_text(option) && !is_in(FILTERS, program) => operands.push(value),
            None if is_text(word) => _ = words.next(),
            _ => {}
        }
    }
    operands.retain(|word| !word.is_empty() && !word.contains("://"));
    operands
}

fn copied(program: &str, arguments: &[String], mut files: Vec<&str>) -> Vec<Touched> {
    let names_target_first = arguments.iter().any(|word| word == "-t" || word.starts_with("--target-directory"));
    if files.is_empty() {
        return Vec::new();
    }
    let target = files.remove(if names_target_first && program != "rsync" { 0 } else { files.len() - 1 });
    let access = if program == "mv" { Access::Remove } else { Access::Read };
    let sources = files.iter().map(|file| ((*file).to_owned(), access, true));
    // The target may be a folder.
    let access = if target.ends_with('/') { Access::Write } else { Access::WriteInside };
    let inside = files.iter().map(|file| (format!("{target}/{}", folder_name(file)), access, true));
    sources.chain([(target.to_owned(), Access::Write, true)]).chain(inside).collect()
}

/// What `find` finds, as near as its arguments say.
pub fn found(arguments: &[String]) -> Vec<String> {
    const MAX_PATHS: usize = 16;
    let wanted = &arguments[arguments.windows(2).rposition(|pair| pair == ["-prune", "-o"]).unwrap_or(0)..];
    let is_name = |at: &usize| is_in("-name -iname", &wanted[at - 1]) && !(*at > 1 && is_in("! -not", &wanted[at - 2]));
    let (any, here) = (UNKNOWN.to_string(), ".".to_owned());
    let mut names: Vec<_> = (1..wanted.len()).filter(is_name).map(|at| &wanted[at]).collect();
    let mut roots: Vec<_> = arguments.iter().take_while(|word| !is_option(word) && !is_in("( !", word)).collect();
    names.extend(names.is_empty().then_some(&any));
    roots.extend(roots.is_empty().then_some(&here));
    roots.iter().flat_map(|root| names.iter().map(move |name| format!("{root}/{name}"))).take(MAX_PATHS).collect()
}

/// The words among the strings of each call that starts a program, in code that is part of the command.
pub fn started_by_code(program: &str, arguments: &[String], input: Option<&str>) -> Vec<Vec<String>> {
    const STARTERS: &str = "subprocess. system( popen( execSync( execFileSync( spawnSync(";
    const MAX_CALLS: usize = 50;
    const MAX_CALL_CHARS: usize = 500;
    if !is_in("python node ruby perl php", program) || !has_inline_code(program, arguments) {
        return Vec::new();
    }
    let words = |call: &str| {
        let call: String = call.chars().take_while(|c| *c != ')').take(MAX_CALL_CHARS).collect();
        let strings = call.split(['\'', '"', '`']).skip(1).step_by(2);
        strings.flat_map(str::split_whitespace).map(str::to_owned).collect()
    };
    let code = arguments.iter().map(String::as_str).chain(input);
    let calls = code.flat_map(|code| STARTERS.split(' ').flat_map(move |starter| code.split(starter).skip(1)));
    calls.take(MAX_CALLS).map(words).collect()
}

/// The interpreter gets its code from an argument or from its input, and not from a file.
pub fn has_inline_code(program: &str, arguments: &[String]) -> bool {
    let letter = match program {
        "python" => 'c',
        "php" => 'r',
        _ => 'e',
    };
    let mut options = arguments.iter().take_while(|word| word.starts_with('-'));
    options.clone().count() == arguments.len()
        || options.any(|word| is_in("- --eval --print -p", word) || (!word.starts_with("--") && word.ends_with(letter)))
}

/// Code in another language is not understood. The paths among its strings are a hint, which is enough to ask.
fn named_in(code: &str, operands: &[&str]) -> Vec<Touched> {
    const MAX_PATHS: usize = 200;
    let code_writes = ["write", "dump(", "'w'", "\"w\"", "'a'", "\"a\"", "unlink", "remove(", "rmtree", "rename"];
    let access = if code_writes.iter().any(|sign| code.contains(sign)) { Access::Write } else { Access::Read };
    let is_path = |text: &&str| {
        text.contains(['/', '.']) && text.chars().all(|c| c.is_alphanumeric() || "/._-~".contains(c) || c == UNKNOWN)
    };
    let strings = code.split(['\'', '"']).chain(operands.iter().copied()).filter(is_path).take(MAX_PATHS);
    strings.map(|path| (path.to_owned(), access, false)).collect()
}
