//! Whether a program and its arguments fit a gate's words, such as `git push --force`.

use std::collections::BTreeSet;

use super::Fit;
use super::shell::{Run, UNKNOWN, has_letter, is_in, is_option, program_name, with_subcommand};
use super::wildcard;

/// For these the first operands name a subcommand, so they must come first. Elsewhere an operand may be anywhere.
const ONE_SUBCOMMAND: &str = "git hg jj svn npm pnpm yarn bun deno cargo go pip uv poetry gem bundle composer docker \
    podman kubectl oc helm terraform tofu terragrunt pulumi cdk sam serverless sls fly flyctl vercel \
    netlify wrangler firebase heroku railway kamal prisma alembic manage.py artisan rails brew apt apt-get dnf \
    systemctl claude mix flask dotnet supabase knex drizzle-kit typeorm sqlx diesel twine";
const TWO_SUBCOMMANDS: &str = "gh glab aws gcloud andon";
/// Their long options have one dash.
const ONE_DASH: &str = "find terraform tofu go java openssl xcodebuild ffmpeg";
const GIT_VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env";
/// What follows these is prose, whatever it looks like.
const PROSE_OPTIONS: &str = "--message --title --body --grep --search --description";

/// Programs, and words that mean the same to them.
const SYNONYMS: &[(&str, &str)] = &[
    ("rm cp chmod chown chgrp grep", "-r -R --recursive"),
    ("rm cp mv ln git npm docker podman", "-f --force"),
    ("git", "-d --delete"),
    ("git", "-u --set-upstream"),
    ("git docker podman", "-a --all"),
    ("docker podman", "-v --volumes"),
    ("npm pnpm yarn", "-g --global"),
    ("npm pnpm bun", "install i add"),
    ("npm pnpm bun", "uninstall remove rm"),
    ("npm pnpm", "run run-script"),
    ("kubectl oc helm", "-n --namespace"),
    ("curl", "-X --request"),
    ("apt apt-get dnf npx", "-y --yes"),
];

pub struct Pattern {
    program: String,
    options: Vec<String>,
    /// In their order.
    operands: Vec<String>,
    /// Each follows an option, so it may be that option's value and stand anywhere.
    values: Vec<String>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let mut words =
            shlex::split(text).ok_or_else(|| format!("the command {text:?} has a quote that is never closed"))?;
        if text.starts_with("Bash(") {
            return Err(format!("the command {text:?} must be only the words, without Bash( and )"));
        }
        // As in Claude Code's own rules. After an operand it may also be a glob, as in `npm run db:*`.
        let is_program = words.len() == 1;
        if let Some(last) = words.last_mut().filter(|last| last.ends_with(":*") && (is_program || is_option(last))) {
            last.truncate(last.len() - 2);
        }
        let ends_an_item = |word: &str| word.ends_with([',', ';']) && !word.contains(' ') && !is_option(word);
        if words.iter().any(|word| is_in("| || && ; & > >> <", word) || ends_an_item(word)) {
            return Err(format!("the command {text:?} is more than one program and its words; give each on its own"));
        }
        let Some((program, words)) = words.split_first().filter(|(name, _)| !is_option(name) && !name.contains('='))
        else {
            return Err(format!("the command {text:?} must start with a program's name, as \"git push\" does"));
        };
        let (program, words) = with_subcommand(program_name(program), words);
        let mut pattern = Self { program, options: Vec::new(), operands: Vec::new(), values: Vec::new() };
        // `git push *` is how Claude Code's own rules say "with anything after it".
        let words = words.strip_suffix(&["*".to_owned()]).unwrap_or(&words);
        for (index, word) in words.iter().enumerate().filter(|(_, word)| *word != "--") {
            let follows_option = index > 0 && is_option(&words[index - 1]) && !words[index - 1].contains('=');
            match word.split_once('=') {
                Some((option, value)) if is_option(word) => {
                    pattern.options.push(option.to_owned());
                    pattern.values.push(value.to_owned());
                }
                _ if is_option(word) => pattern.options.push(word.clone()),
                _ if follows_option => pattern.values.push(word.clone()),
                _ => pattern.operands.push(word.clone()),
            }
        }
        Ok(pattern)
    }

    pub fn fit(&self, run: &Run) -> Fit {
        match self.own_fit(run) {
            Fit::No if self.may_be_wrapped_by(run) => Fit::Perhaps,
            fit => fit,
        }
    }

    /// As in `./with-keys git push`. A program's name alone is too common a word to count.
    fn may_be_wrapped_by(&self, run: &Run) -> bool {
        const MAX_STARTS: usize = 8;
        let is_bare = self.operands.is_empty() && self.options.is_empty();
        if !run.is_stranger || is_bare || is_in(ONE_SUBCOMMAND, &run.program) || is_in(TWO_SUBCOMMANDS, &run.program) {
            return false;
        }
        let starts = (0..run.arguments.len()).filter(|at| run.arguments[*at] == self.program);
        starts.take(MAX_STARTS).any(|at| {
            let (program, arguments) = (self.program.clone(), run.arguments[at + 1..].to_vec());
            self.own_fit(&Run { program, arguments, dir: run.dir.clone(), is_stranger: false }) == Fit::Yes
        })
    }

    fn own_fit(&self, run: &Run) -> Fit {
        let program = word_fit(&self.program, &run.program);
        if program != Fit::Yes {
            return program;
        }
        let arguments = without_prose(run);
        if !self.options.iter().all(|option| has_option(&run.program, &arguments, option)) {
            return Fit::No;
        }
        let values = self.values.iter().map(|value| self.value_fit(value, &arguments));
        values.fold(self.operands_fit(&run.program, &arguments), Fit::min)
    }

    fn value_fit(&self, value: &str, arguments: &[&str]) -> Fit {
        let attached = |word: &str| {
            let mut rests = self.options.iter().filter_map(|option| word.strip_prefix(option.as_str()));
            rests.any(|rest| wildcard::matches(value, rest))
        };
        let fit = |word: &&str| match word.split_once('=') {
            Some((_, given)) if is_option(word) => word_fit(value, given),
            _ if attached(word) => Fit::Yes,
            _ => operand_fit("", value, word),
        };
        arguments.iter().map(fit).max().unwrap_or(Fit::No)
    }

    fn operands_fit(&self, program: &str, arguments: &[&str]) -> Fit {
        let mut wanted = &self.operands[..];
        // These run a script of that name with or without `run`.
        let runs_scripts = is_in("yarn pnpm bun", program);
        if runs_scripts && wanted.len() > 1 && wanted[0] == "run" {
            wanted = &wanted[1..];
        }
        let names_a_script = program == "npm" && wanted.first().is_some_and(|word| word == "run");
        let has_two = names_a_script || is_in(TWO_SUBCOMMANDS, program);
        let leading = if has_two { 2 } else { usize::from(is_in(ONE_SUBCOMMAND, program)) };
        // Each state is a place in the arguments, how many operands were found before it, and how surely.
        let (mut states, mut best) = (BTreeSet::from([(0, 0, Fit::Yes)]), Fit::No);
        while let Some((at, found, fit)) = states.pop_first() {
            let (Some(next), word) = (wanted.get(found), arguments.get(at)) else {
                best = best.max(fit);
                continue;
            };
            let Some(word) = word.copied() else { continue };
            let mut pass = |count: usize| _ = states.insert((at + count, found, fit));
            if is_option(word) || (program == "cargo" && word.starts_with('+')) {
                let is_sure = program == "git" || word.contains('=') || word.starts_with("--no-");
                let takes_value = program == "git" && found == 0 && is_in(GIT_VALUED, word);
                pass(1 + usize::from(takes_value));
                if !is_sure {
                    pass(2);
                }
                continue;
            }
            let is_group = (program == "gcloud" && is_in("alpha beta", word))
                || (runs_scripts && word == "run")
                || (is_in("docker podman", program) && is_in("image container", word));
            if found >= leading || is_group {
                pass(1);
            } else if program == "yarn" && word == "workspace" {
                pass(2);
            }
            // In `kubectl -n "$NAMESPACE" get`, the unknown word is no subcommand.
            let may_be_value =
                at > 0 && is_option(arguments[at - 1]) && !arguments[at - 1].contains('=') && program != "git";
            match operand_fit(program, next, word) {
                Fit::No => {}
                Fit::Perhaps if may_be_value || (word.contains('=') && !next.contains('=')) => {}
                // Unquoted, it may hold all the words that are left.
                Fit::Perhaps if found < leading && word.chars().eq([UNKNOWN]) => best = best.max(Fit::Perhaps),
                step => _ = states.insert((at + 1, found + 1, fit.min(step))),
            }
        }
        best
    }
}

fn without_prose(run: &Run) -> Vec<&str> {
    let is_prose = |option: &str| is_in(PROSE_OPTIONS, option) || (run.program == "git" && is_in("-m -am", option));
    let words = run.arguments.iter().enumerate();
    words
        .map(|(index, word)| if index > 0 && is_prose(&run.arguments[index - 1]) { "" } else { word.as_str() })
        .collect()
}

fn spellings<'a>(program: &str, word: &'a str) -> Vec<&'a str> {
    let row = SYNONYMS.iter().find(|(programs, words)| is_in(words, word) && is_in(programs, program));
    row.map_or(vec![word], |(_, words)| words.split(' ').collect())
}

fn has_option(program: &str, arguments: &[&str], wanted: &str) -> bool {
    let given = || arguments.iter().take_while(|word| **word != "--" || is_in("npm pnpm yarn", program));
    let has_letters = !is_in(ONE_DASH, program);
    let has_spelling = |spelling: &str| match spelling.as_bytes() {
        [b'-', letter] if has_letters => given().any(|word| has_letter(word, char::from(*letter))),
        _ => given().filter(|word| is_option(word)).any(|word| {
            let name = word.split('=').next().unwrap_or_default();
            wildcard::matches(spelling.trim_start_matches('-'), name.trim_start_matches('-'))
        }),
    };
    let forces_a_push = || {
        let is_forced = |word: &&str| word.starts_with('+') || word.starts_with("--force-with-lease");
        program == "git" && arguments.contains(&"push") && arguments.iter().any(is_forced)
    };
    let has = |option: &str| {
        spellings(program, option).into_iter().any(has_spelling)
            || (is_in("-f --force", option) && forces_a_push())
            || (program == "git"
                && option == "-D"
                && ["-d", "-f"].iter().all(|part| has_option(program, arguments, part)))
    };
    let letters = &wanted[1..];
    let is_cluster = has_letters && letters.chars().all(|c| c.is_ascii_alphanumeric());
    has(wanted) || (is_cluster && letters.chars().all(|letter| has(&format!("-{letter}"))))
}

fn operand_fit(program: &str, wanted: &str, word: &str) -> Fit {
    fn bare(path: &str) -> &str {
        Some(path.trim_start_matches("./").trim_end_matches('/')).filter(|bare| !bare.is_empty()).unwrap_or(path)
    }
    // A push names its branch in several ways, as in `+HEAD:refs/heads/main`.
    let branch = word.rsplit([':', '+']).next().filter(|_| program == "git");
    let forms = [bare(word)].into_iter().chain(branch.map(|branch| branch.trim_start_matches("refs/heads/")));
    let fits = forms.flat_map(|form| spellings(program, wanted).into_iter().map(move |one| word_fit(bare(one), form)));
    fits.max().unwrap_or(Fit::No)
}

fn word_fit(pattern: &str, word: &str) -> Fit {
    let (Some((start, _)), Some((_, end))) = (word.split_once(UNKNOWN), word.rsplit_once(UNKNOWN)) else {
        return Fit::sure(
            pattern == word || pattern.strip_suffix(":*") == Some(word) || wildcard::matches(pattern, word),
        );
    };
    if wildcard::matches(pattern, word) {
        return Fit::Yes;
    }
    let head = pattern.split(['*', '?', '[']).next().unwrap_or_default();
    let tail = pattern.rsplit(['*', '?', ']']).next().unwrap_or_default();
    let is_open = wildcard::has_any(pattern);
    let may_start = head.starts_with(start) || (is_open && start.starts_with(head));
    let may_end = tail.ends_with(end) || (is_open && end.ends_with(tail));
    if may_start && may_end { Fit::Perhaps } else { Fit::No }
}
