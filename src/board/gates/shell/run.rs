//! What one simple command does: the shell's own commands, other shells, and programs that run programs.

use super::walk::{Stream, Walk};
use super::wrappers::{self, Inner};
use super::{
    Run, SHELLS, UNKNOWN, files, has_letter, is_any_script, is_in, is_option, output, program_name, with_subcommand,
};
use crate::board::gates::call::{Access, OWN_PROGRAM};

/// Their arguments may name a command, and they run none.
const TAKE_TEXT: &str = "man info help tldr whatis apropos whereis history pgrep pkill say logger cp mv find";

impl Walk {
    pub fn run(&mut self, words: &[String], input: Stream) -> Stream {
        let (name, arguments) = words.split_first()?;
        let bytes = words.iter().chain(&input).map(|word| word.len() + 24).sum();
        self.spend(1, bytes).then_some(())?;
        let mut program = program_name(name);
        if let Some(at) = program.find(['*', '?', '[']).filter(|_| program != "[") {
            let end = program.rsplit(['*', '?', '[', ']']).next().unwrap_or_default();
            program = format!("{}{UNKNOWN}{end}", &program[..at]);
        }
        if program.contains('(') {
            program = UNKNOWN.into();
        }
        let outer = self.scope.dir.clone();
        let moved_to = wrappers::folder(&program, arguments).map(|folder| self.path(folder));
        if let Some(dir) = &moved_to {
            self.scope.dir = dir.as_path().into();
        }
        self.note(program.clone(), arguments);
        let output = self.effects(&program, arguments, input.clone());
        if name.contains('/') && self.written.get(&self.path(name)).is_some_and(|text| is_for_a_shell(name, text)) {
            self.written_script(name, arguments, input);
        }
        if moved_to.is_some() {
            self.scope.dir = outer;
        }
        output
    }

    pub fn note(&mut self, program: String, arguments: &[String]) {
        let (program, arguments) = with_subcommand(program, arguments);
        self.reading.runs.push(Run { program, arguments, dir: self.scope.dir.to_path_buf(), is_stranger: false });
    }

    fn effects(&mut self, program: &str, arguments: &[String], input: Stream) -> Stream {
        let mut operands = arguments.iter().filter(|word| !is_option(word));
        match program {
            "echo" => {
                let text: Vec<_> = arguments.iter().skip_while(|word| is_in("-n -e -E -ne", word)).cloned().collect();
                return Some(text.join(" ").replace("\\n", "\n") + "\n");
            }
            "printf" if arguments.first().is_some_and(|word| word == "-v") => self.forget(&arguments[1..]),
            "printf" => return output::printed(arguments),
            "cat" if operands.clone().all(|word| is_in("- /dev/stdin", word)) => return input,
            "pwd" => return Some(self.scope.dir.display().to_string()),
            "mktemp" => return Some(format!("/tmp/tmp.{UNKNOWN}")),
            "which" => return operands.next().map(|name| self.installed(name)),
            "command" if arguments.first().is_some_and(|word| is_in("-v -V", word)) => {
                return operands.next().map(|name| self.installed(name));
            }
            "cd" | "pushd" | "popd" => {
                let dir = match operands.next() {
                    None if program == "cd" => self.path(&self.values("HOME").concat()).into(),
                    Some(folder) if folder != "-" => self.path(folder).into(),
                    _ => self.scope.earlier_dir.clone(),
                };
                self.spend(0, dir.as_os_str().len() * 16).then_some(())?;
                self.scope.earlier_dir = std::mem::replace(&mut self.scope.dir, dir);
            }
            "read" => self.read(arguments, input.as_deref()),
            "unset" | "mapfile" | "readarray" | "getopts" => self.forget(arguments),
            "set" if arguments.first().is_some_and(|word| word == "--") => self.set("@", arguments[1..].to_vec()),
            "shift" => {
                let (all, count) = (self.values("@"), operands.next().and_then(|count| count.parse().ok()));
                let rest = all.get(count.unwrap_or(1)..).filter(|rest| !rest.is_empty());
                self.set("@", rest.map_or(vec![UNKNOWN.into()], <[String]>::to_vec));
            }
            "eval" => return self.script(&arguments.join(" "), input),
            "trap" => _ = operands.next().map(|action| self.subshell(|walk| walk.script(action, None))),
            "alias" => {
                for (_, meaning) in operands.filter_map(|word| word.split_once('=')) {
                    self.subshell(|walk| walk.script(meaning, None));
                }
            }
            "source" | "." => return self.script_file(arguments, input),
            _ if is_in(SHELLS, program) => return self.subshell(|walk| walk.shell(arguments, input)),
            _ => return self.program(program, arguments, input),
        }
        Some(String::new())
    }

    fn program(&mut self, program: &str, arguments: &[String], input: Stream) -> Stream {
        let mut inner = wrappers::unwrap(program, arguments, input.as_deref());
        let is_stranger = inner.is_empty() && !files::knows(program) && !is_in(TAKE_TEXT, program);
        if let Some(run) = self.reading.runs.last_mut() {
            run.is_stranger = is_stranger;
        }
        if is_stranger {
            inner.extend(wrappers::shell_among(arguments));
        }
        // A wrapper's words are the wrapped program's, which knows better what they mean.
        let own =
            inner.iter().filter_map(|inner| if let Inner::Words(words) = inner { Some(words.len()) } else { None });
        let own = &arguments[..arguments.len().saturating_sub(own.max().filter(|_| program != "find").unwrap_or(0))];
        for (path, access, is_sure) in files::touched(program, own, input.as_deref()) {
            self.touch(&path, access, is_sure);
            if program == "tee" {
                self.write(&path, input.as_deref(), arguments.iter().any(|word| has_letter(word, 'a')));
            }
        }
        for words in files::started_by_code(program, arguments, input.as_deref()) {
            let (program, dir) = (format!("{program} code:"), self.scope.dir.to_path_buf());
            self.reading.runs.push(Run { program, arguments: words, dir, is_stranger: true });
        }
        for inner in inner {
            self.subshell(|walk| match inner {
                Inner::Words(words) => {
                    let assignments: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
                    assignments.iter().for_each(|(name, value)| walk.set(name, vec![(*value).to_owned()]));
                    walk.deeper(|walk| walk.run(&words[assignments.len()..], input.clone()))
                }
                Inner::Script(script) => walk.script(&script, input.clone()),
            });
        }
        output::of(program, arguments, input, &self.scope.dir)
    }

    fn shell(&mut self, arguments: &[String], input: Stream) -> Stream {
        let (mut rest, mut letters) = (arguments, Vec::new());
        while let Some((option, after)) = rest.split_first().filter(|(word, _)| word.starts_with(['-', '+'])) {
            let takes_value =
                is_in("--rcfile --init-file +o +O", option) || ['o', 'O'].iter().any(|c| has_letter(option, *c));
            rest = after.get(usize::from(takes_value)..).unwrap_or_default();
            letters.extend(['c', 's', 'n'].into_iter().filter(|letter| has_letter(option, *letter)));
        }
        if letters.contains(&'n') {
            None
        } else if letters.contains(&'c') {
            self.set("@", rest.get(2..).unwrap_or_default().to_vec());
            self.script(rest.first()?, input)
        } else if letters.contains(&'s') || rest.is_empty() {
            self.set("@", rest.to_vec());
            self.script(&input?, None)
        } else {
            self.script_file(rest, input)
        }
    }

    /// The file on the disk is not read, but a gate may name it.
    fn script_file(&mut self, words: &[String], input: Stream) -> Stream {
        let file = words.first()?;
        if file == "/dev/stdin" {
            return self.script(&input?, None);
        }
        self.touch(file, Access::Read, true);
        self.written_script(file, &words[1..], input.clone());
        if is_any_script(file) { None } else { self.deeper(|walk| walk.run(words, input)) }
    }

    /// Remembers a file's new text, in case the same command goes on to run it.
    pub fn write(&mut self, file: &str, text: Option<&str>, appends: bool) {
        let path = self.path(file);
        let before = self.written.remove(&path).filter(|_| appends).unwrap_or_default();
        if let Some(text) = text.filter(|text| !text.starts_with(UNKNOWN)) {
            self.written.insert(path, before + text);
        }
    }

    fn written_script(&mut self, file: &str, arguments: &[String], input: Stream) {
        // It is taken out while it runs, since it may call itself.
        let Some((path, text)) = self.written.remove_entry(&self.path(file)) else { return };
        self.subshell(|walk| {
            walk.set("@", arguments.to_vec());
            walk.script(&text, input)
        });
        self.written.insert(path, text);
    }

    /// Only andon's own place is known.
    fn installed(&self, name: &str) -> String {
        let own = self.scope.variables.get(OWN_PROGRAM).filter(|_| name == "andon");
        own.map_or_else(|| format!("/{UNKNOWN}/{name}"), |path| path.concat())
    }
}

fn is_for_a_shell(file: &str, text: &str) -> bool {
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    interpreter.map_or(file.ends_with(".sh"), |line| line.split(['/', ' ']).any(|word| is_in(SHELLS, word)))
}
