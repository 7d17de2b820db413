//! Goes through every branch of a parsed command, and keeps track of its variables, functions and folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::{
    Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, ExtendedTestExpr, FunctionBody,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, Pipeline, RedirectList, SimpleCommand,
};
use brush_parser::{Parser, ParserOptions};

use super::outline::{self, Part};
use super::{MAX_BYTES, MAX_CODE_BYTES, MAX_COMMANDS, MAX_DEPTH, MAX_WORK_BYTES, Reading, Trouble, UNKNOWN, is_in};
use crate::board::gates::call::{Access, Touch};

/// What looking a file up costs, as work.
const LOOKUP_BYTES: usize = 2000;

/// What flows into or out of a command. `None` if nothing is known to.
pub type Stream = Option<String>;

pub struct Walk {
    pub reading: Reading,
    pub scope: Scope,
    pub parts: Vec<Part>,
    /// The files whose text the command itself gave.
    pub written: BTreeMap<PathBuf, String>,
    functions: BTreeMap<String, Rc<FunctionBody>>,
    uncalled: Vec<Rc<FunctionBody>>,
    /// What runs now might not, so an assignment may leave the old value.
    pub is_conditional: bool,
    depth: usize,
    commands: usize,
    work_bytes: usize,
}

/// What a subshell gets a copy of.
#[derive(Clone)]
pub struct Scope {
    pub dir: Rc<Path>,
    pub earlier_dir: Rc<Path>,
    /// Each is an array. `@` holds the positional parameters.
    pub variables: Rc<BTreeMap<String, Rc<[String]>>>,
    /// For an unknown variable, the values of which it has one.
    pub choices: Rc<BTreeMap<String, Choices>>,
}

type Choices = Rc<[Rc<[String]>]>;

impl Walk {
    pub fn new(dir: &Path, variables: &BTreeMap<String, String>) -> Self {
        let variables = variables.iter().map(|(name, value)| (name.clone(), [value.clone()].into())).collect();
        Self {
            reading: Reading::default(),
            scope: Scope {
                dir: dir.into(),
                earlier_dir: dir.into(),
                variables: Rc::new(variables),
                choices: Rc::default(),
            },
            written: BTreeMap::new(),
            parts: Vec::new(),
            functions: BTreeMap::new(),
            uncalled: Vec::new(),
            is_conditional: false,
            depth: 0,
            commands: 0,
            work_bytes: 0,
        }
    }

    /// A function that was never seen to be called may still be, by a trap or by another shell.
    pub fn finish(mut self) -> Reading {
        while let Some(body) = self.uncalled.pop() {
            self.call(&body, &[UNKNOWN.into()], None);
        }
        self.reading
    }

    pub fn give_up(&mut self, trouble: Trouble) {
        self.reading.trouble.get_or_insert(trouble);
    }

    /// Whether there is still room for this much work.
    pub fn spend(&mut self, commands: usize, bytes: usize) -> bool {
        self.commands += commands;
        self.work_bytes += bytes;
        let has_room = self.commands <= MAX_COMMANDS && self.work_bytes <= MAX_WORK_BYTES;
        if !has_room {
            self.give_up(Trouble::TooMuch);
        }
        has_room
    }

    pub fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if self.depth > MAX_DEPTH {
            self.give_up(Trouble::TooDeep);
            return None;
        }
        self.depth += 1;
        let output = work(self);
        self.depth -= 1;
        output
    }

    pub fn subshell(&mut self, work: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = (self.scope.clone(), std::mem::take(&mut self.is_conditional));
        let output = work(self);
        (self.scope, self.is_conditional) = outer;
        output
    }

    pub fn perhaps(&mut self, work: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = std::mem::replace(&mut self.is_conditional, true);
        let output = work(self);
        self.is_conditional = outer;
        output
    }

    pub fn touch(&mut self, path: &str, access: Access, is_sure: bool) {
        // These lead to the streams of whoever looks them up. A disk, or a file in `/dev/shm`, counts.
        let device = path.strip_prefix("/dev/").and_then(|rest| rest.split('/').next());
        let is_stream = device.is_some_and(|name| is_in("null stdin stdout stderr tty fd", name));
        if !path.is_empty() && !is_stream && self.spend(0, path.len() * 16 + LOOKUP_BYTES) {
            self.reading.touches.push(Touch { path: self.path(path), access, is_sure });
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.scope.dir.join(path)
    }

    pub fn script(&mut self, text: &str, input: Stream) -> Stream {
        if !self.spend(1, text.len()) {
            return None;
        }
        let lists = self.parse(text).map_err(|trouble| self.give_up(trouble)).ok()?;
        self.deeper(|walk| joined(lists.iter().map(|list| walk.list(list, input.clone()))))
    }

    fn parse(&mut self, text: &str) -> Result<Vec<CompoundList>, Trouble> {
        if text.len() > MAX_BYTES {
            return Err(Trouble::TooLong);
        }
        let code = outline::of_script(text, &mut self.parts)?;
        if code.len() > MAX_CODE_BYTES {
            return Err(Trouble::TooLong);
        }
        // Parsing costs many times what copying does.
        if !self.spend(0, code.len() * 16) {
            return Err(Trouble::TooMuch);
        }
        // It panics on a number that is too large.
        let parse = || Parser::new(code.as_bytes(), &ParserOptions::default()).parse_program().ok();
        let program = std::panic::catch_unwind(parse).ok().flatten();
        program.map(|program| program.complete_commands).ok_or(Trouble::Unparsable)
    }

    fn list(&mut self, list: &CompoundList, input: Stream) -> Stream {
        let pipelines = list.0.iter().flat_map(|item| item.0.iter().enumerate());
        joined(pipelines.map(|(index, (_, pipeline))| match index {
            0 => self.pipeline(pipeline, input.clone()),
            _ => self.perhaps(|walk| walk.pipeline(pipeline, input.clone())),
        }))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, mut stream: Stream) -> Stream {
        if let [command] = &pipeline.seq[..] {
            return self.command(command, stream);
        }
        for command in &pipeline.seq {
            stream = self.subshell(|walk| walk.command(command, stream)).or(Some(UNKNOWN.into()));
        }
        stream
    }

    fn command(&mut self, command: &Command, input: Stream) -> Stream {
        if !self.spend(1, input.as_ref().map_or(0, String::len)) {
            return None;
        }
        match command {
            Command::Simple(simple) => return self.with_each_choice(simple, input),
            Command::Compound(compound, redirects) => return self.redirected(compound, redirects.as_ref(), input),
            Command::Function(function) => {
                let body = Rc::new(function.body.clone());
                self.functions.insert(function.fname.value.clone(), body.clone());
                self.uncalled.push(body);
            }
            Command::ExtendedTest(test, redirects) => {
                self.test(&test.expr);
                self.redirects(redirects.as_ref(), None);
            }
        }
        Some(String::new())
    }

    fn redirected(&mut self, compound: &CompoundCommand, redirects: Option<&RedirectList>, input: Stream) -> Stream {
        let input = self.redirects(redirects, input);
        self.deeper(|walk| walk.compound(compound, input))
    }

    fn compound(&mut self, compound: &CompoundCommand, input: Stream) -> Stream {
        let branches: Vec<&CompoundList> = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, input),
            CompoundCommand::Subshell(group) => return self.subshell(|walk| walk.list(&group.list, input)),
            CompoundCommand::Coprocess(process) => return self.subshell(|walk| walk.command(&process.body, None)),
            CompoundCommand::ForClause(each) => {
                let values = match &each.values {
                    Some(words) => words.iter().flat_map(|word| self.fields(&word.value)).collect(),
                    None => self.fields("\"$@\""),
                };
                let values = if values.is_empty() { vec![UNKNOWN.into()] } else { values };
                return joined(values.into_iter().map(|value| {
                    self.set(&each.variable_name, vec![value]);
                    self.list(&each.body.list, input.clone())
                }));
            }
            CompoundCommand::CaseClause(case) => {
                for word in case.cases.iter().flat_map(|branch| &branch.patterns).chain([&case.value]) {
                    self.text(&word.value);
                }
                case.cases.iter().filter_map(|branch| branch.cmd.as_ref()).collect()
            }
            CompoundCommand::IfClause(choice) => {
                let others =
                    choice.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&choice.condition, &choice.then].into_iter().chain(others).collect()
            }
            CompoundCommand::WhileClause(repeat) | CompoundCommand::UntilClause(repeat) => {
                vec![&repeat.0, &repeat.1.list]
            }
            // The outline has lifted all real arithmetic.
            CompoundCommand::Arithmetic(_) | CompoundCommand::ArithmeticForClause(_) => {
                self.give_up(Trouble::Unparsable);
                Vec::new()
            }
        };
        for branch in branches {
            self.perhaps(|walk| walk.list(branch, input.clone()));
        }
        None
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        let mut tests = vec![test];
        while let Some(test) = tests.pop() {
            match test {
                ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                    tests.extend([&**left, &**right]);
                }
                ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => tests.push(inner),
                ExtendedTestExpr::UnaryTest(_, word) => _ = self.text(&word.value),
                ExtendedTestExpr::BinaryTest(_, left, right) => _ = (self.text(&left.value), self.text(&right.value)),
            }
        }
    }

    pub fn simple(&mut self, simple: &SimpleCommand, mut input: Stream) -> Stream {
        let name = simple.word_or_name.as_ref();
        let mut words = name.map(|name| self.fields(&name.value)).unwrap_or_default();
        let mut target = None;
        let declares = words.first().is_some_and(|name| is_in("export local declare typeset readonly", name));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::AssignmentWord(assignment, _) if declares => self.assign(assignment),
                Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.fields(&word.value)),
                Item::IoRedirect(IoRedirect::File(
                    None,
                    kind @ (IoFileRedirectKind::Write | IoFileRedirectKind::Append),
                    IoFileRedirectTarget::Filename(word),
                )) => {
                    let file = self.text(&word.value);
                    self.touch(&file, Access::Write, true);
                    target = Some((file, matches!(kind, IoFileRedirectKind::Append)));
                }
                Item::IoRedirect(redirect) => input = self.redirect(redirect).or(input),
                Item::ProcessSubstitution(_, inner) => {
                    let output = self.subshell(|walk| walk.deeper(|walk| walk.list(&inner.list, None)));
                    input = input.or(output).or(Some(UNKNOWN.into()));
                    words.push("/dev/stdin".to_owned());
                }
            }
        }
        let outer = (self.scope.variables.clone(), self.scope.choices.clone());
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => self.assign(assignment),
                Item::IoRedirect(redirect) => input = self.redirect(redirect).or(input),
                Item::Word(_) | Item::ProcessSubstitution(..) => self.give_up(Trouble::Unparsable),
            }
        }
        let Some(name) = words.first() else { return Some(String::new()) };
        // While it runs, its name means the program, which is how a function wraps one.
        let output = match self.functions.remove_entry(name) {
            Some((name, body)) => {
                // Its definition may not have run.
                self.note(name.clone(), &words[1..]);
                let output = self.call(&body, &words[1..], input);
                self.functions.insert(name, body);
                output
            }
            None => self.run(&words, input),
        };
        if simple.prefix.is_some() && name != "read" {
            (self.scope.variables, self.scope.choices) = outer;
        }
        if let Some((file, appends)) = target {
            self.write(&file, output.as_deref(), appends);
        }
        output
    }

    fn call(&mut self, body: &Rc<FunctionBody>, arguments: &[String], input: Stream) -> Stream {
        self.uncalled.retain(|other| !Rc::ptr_eq(other, body));
        let outer = self.fields("\"$@\"");
        self.set("@", arguments.to_vec());
        let output = self.redirected(&body.0, body.1.as_ref(), input);
        self.set("@", outer);
        output
    }

    fn redirects(&mut self, redirects: Option<&RedirectList>, input: Stream) -> Stream {
        redirects.iter().flat_map(|list| &list.0).fold(input, |input, redirect| self.redirect(redirect).or(input))
    }

    /// Gives what it feeds to the command.
    fn redirect(&mut self, redirect: &IoRedirect) -> Stream {
        let (word, access) = match redirect {
            IoRedirect::HereString(_, word) => return Some(self.text(&word.value)),
            IoRedirect::HereDocument(_, document) => return Some(document.doc.value.clone()),
            IoRedirect::File(_, kind, IoFileRedirectTarget::ProcessSubstitution(_, inner)) => {
                let output = self.subshell(|walk| walk.deeper(|walk| walk.list(&inner.list, None)));
                return output.or(Some(UNKNOWN.into())).filter(|_| matches!(kind, IoFileRedirectKind::Read));
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::Fd(_)) => return None,
            IoRedirect::File(_, kind, IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word)) => {
                match kind {
                    IoFileRedirectKind::DuplicateOutput if is_in("1 2 -", &word.value) => return None,
                    IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput => (word, Access::Read),
                    _ => (word, Access::Write),
                }
            }
            IoRedirect::OutputAndError(word, _) => (word, Access::Write),
        };
        let path = self.text(&word.value);
        self.touch(&path, access, true);
        None
    }
}

fn joined(outputs: impl Iterator<Item = Stream>) -> Stream {
    Some(outputs.map(|output| output.unwrap_or_else(|| format!("{UNKNOWN}\n"))).collect())
}
