//! What a variable holds, also where that depends on a branch or on a line of input.

use std::rc::Rc;

use brush_parser::ast::{Assignment, AssignmentName, AssignmentValue, SimpleCommand};

use super::walk::{Stream, Walk};
use super::{UNKNOWN, is_in, is_option};

/// With more, the variable is unknown.
const MAX_CHOICES: usize = 8;

impl Walk {
    pub fn set(&mut self, name: &str, values: Vec<String>) {
        if self.spend(0, self.scope.variables.len()) {
            Rc::make_mut(&mut self.scope.variables).insert(name.to_owned(), values.into());
            if self.scope.choices.contains_key(name) {
                Rc::make_mut(&mut self.scope.choices).remove(name);
            }
        }
    }

    fn set_choices(&mut self, name: &str, choices: Vec<Rc<[String]>>) {
        if (1..=MAX_CHOICES).contains(&choices.len()) {
            Rc::make_mut(&mut self.scope.choices).insert(name.to_owned(), choices.into());
        }
    }

    pub fn forget(&mut self, names: &[String]) {
        names.iter().for_each(|name| self.set(name, vec![UNKNOWN.into()]));
    }

    /// The shell's `read`.
    pub fn read(&mut self, arguments: &[String], input: Option<&str>) {
        self.forget(arguments);
        let words: Vec<_> = arguments.iter().filter(|word| !word.is_empty() && !is_in("-r -d", word)).collect();
        if let ([name], Some(input)) = (&words[..], input)
            && !is_option(name)
        {
            let lines = input.lines().take(MAX_CHOICES + 1);
            self.set_choices(name, lines.map(|line| [line.trim().to_owned()].into()).collect());
        }
    }

    /// Goes through the command once for each value that its variables may have.
    pub fn with_each_choice(&mut self, command: &SimpleCommand, input: Stream) -> Stream {
        let text = if self.scope.choices.is_empty() { String::new() } else { command.to_string() };
        let is_only_used = |name: &str| {
            let is_used = text.contains(&format!("${name}")) || text.contains(&format!("${{{name}"));
            is_used && !text.contains(&format!("{name}=")) && !text.contains(&format!("{name}+="))
        };
        self.spend(0, (text.len() + 24) * self.scope.choices.len()).then_some(())?;
        let Some((name, choices)) = self.scope.choices.iter().find(|(name, _)| is_only_used(name)) else {
            return self.simple(command, input);
        };
        let (name, choices, dir) = (name.clone(), choices.to_vec(), self.scope.dir.clone());
        let mut outputs = Vec::new();
        for values in &choices {
            self.spend(1, values.iter().chain(&input).map(String::len).sum()).then_some(())?;
            self.scope.dir = dir.clone();
            self.set(&name, values.to_vec());
            outputs.push(self.deeper(|walk| walk.perhaps(|walk| walk.with_each_choice(command, input.clone()))));
        }
        self.set(&name, vec![UNKNOWN.into()]);
        self.set_choices(&name, choices);
        outputs.dedup();
        outputs.pop().filter(|_| outputs.is_empty()).flatten()
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        let mut values: Vec<String> = match &assignment.value {
            AssignmentValue::Scalar(word) => vec![self.text(&word.value)],
            AssignmentValue::Array(items) => items.iter().flat_map(|(_, word)| self.fields(&word.value)).collect(),
        };
        let name = match &assignment.name {
            AssignmentName::VariableName(name) => name,
            AssignmentName::ArrayElementName(name, index) => {
                self.text(index);
                return self.set(name, vec![UNKNOWN.into()]);
            }
        };
        let mut choices = Vec::new();
        match self.scope.variables.get(name) {
            Some(old) if assignment.append => {
                values.splice(..0, old.iter().cloned());
                if matches!(assignment.value, AssignmentValue::Scalar(_)) {
                    values = vec![values.concat()];
                }
            }
            Some(old) if self.is_conditional && old[..] != values[..] => {
                choices = self.scope.choices.get(name).map_or_else(|| vec![old.clone()], |known| known.to_vec());
                choices.push(values.as_slice().into());
                values = either(old, values);
            }
            _ => {}
        }
        if self.spend(0, values.iter().map(|value| value.len() + 24).sum()) {
            let is_unknown = values == [UNKNOWN.to_string()];
            self.set(name, values);
            if is_unknown {
                self.set_choices(name, choices);
            }
        }
    }
}

/// Stands for both values: options add up, and anything else is unknown.
fn either(old: &[String], new: Vec<String>) -> Vec<String> {
    let are_options = |values: &[String]| values.iter().all(|value| value.is_empty() || value.starts_with('-'));
    match (old, &new[..]) {
        _ if !are_options(old) || !are_options(&new) => vec![UNKNOWN.into()],
        ([old], [new]) => vec![format!("{old} {new}").trim().to_owned()],
        _ => [old, &new].concat(),
    }
}
