//! Programs that run another program, and where in their arguments it begins.

use std::collections::BTreeSet;

use super::{SHELLS, UNKNOWN, has_letter, is_any_script, is_in, is_option, program_name};

pub enum Inner {
    Words(Vec<String>),
    Script(String),
}

/// Its names; its subcommands, with a space between levels and `|` between choices; its options that take a value; and
/// how many operands come before the command. A long option that is not listed is tried both with a value and without.
const WRAPPERS: &[(&str, &str, &str, usize)] = &[
    ("env", "", "-u -C -P --unset --chdir", 0),
    ("sudo doas pkexec run0", "", "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", 0),
    ("command builtin nohup setsid unbuffer chronic busybox noglob nocorrect corepack cross-env", "", "", 0),
    ("torsocks proxychains proxychains4 fakeroot valgrind winpty rtk", "", "", 0),
    ("exec", "", "-a", 0),
    ("time gtime", "", "-f -o --format --output", 0),
    ("timeout gtimeout", "", "-s -k --signal --kill-after", 1),
    ("nice ionice", "", "-n -c --adjustment", 0),
    ("stdbuf", "", "-i -o -e", 0),
    ("caffeinate", "", "-t -w", 0),
    ("strace ltrace", "", "-e -o -p -s -u", 0),
    ("sshpass", "", "-p -f -d", 0),
    ("xvfb-run", "", "-s -n -e -f", 0),
    ("systemd-run", "", "-p -u -E -M", 0),
    ("flock", "", "-w -E --timeout", 1),
    ("chroot taskset chrt gosu su-exec script", "", "", 1),
    ("runuser", "", "-u -g", 0),
    ("dotenv env-cmd", "", "-e -f -v -c", 0),
    ("npx pnpx bunx uvx", "", "-p -w --package --from --with --python", 0),
    ("npm", "exec|x", "-p -w --package --prefix --workspace", 0),
    ("pnpm yarn bun", "exec|dlx|x|run", "-C -F -p --filter --dir --cwd --package", 0),
    ("pnpm yarn bun", "", "-C -F --filter --dir --cwd", 0),
    ("yarn", "workspace", "", 1),
    ("uv poetry pipenv pdm hatch rye pipx pixi", "run", "-p -w -e -C --with --python --project --directory", 0),
    ("uv", "tool run", "-p --with --from", 0),
    ("conda mamba micromamba", "run", "-n -p --name --prefix", 0),
    ("bundle rbenv pyenv asdf composer opam stack cabal fnm lerna", "exec", "", 0),
    ("doppler op infisical railway heroku dotenvx dotenv volta devbox", "run", "-a -p -c -e -f -s --app", 0),
    ("direnv aws-vault", "exec", "", 1),
    ("rustup", "run", "", 1),
    ("git", "bisect run", "-C -c", 0),
    ("docker podman nerdctl docker-compose", "exec|run", CONTAINER_OPTIONS, 1),
    ("docker podman nerdctl", "compose|container exec|run", CONTAINER_OPTIONS, 1),
    ("python", "", "-W -X", 0),
    ("node tsx ts-node ruby php perl", "", "-r -I -d --require --import", 0),
];

/// The same, for those that join their words and hand them to a shell.
const SHELL_WRAPPERS: &[(&str, &str, &str, usize)] = &[
    ("ssh mosh autossh", "", "-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", 1),
    ("watch", "", "-n --interval", 0),
    ("git", "submodule foreach", "-C -c", 0),
    ("tmux", "new|new-session|new-window|neww|split-window|splitw", "-L -S -s -n -c -t -x -y -e -F", 0),
];

const CONTAINER_OPTIONS: &str = "-e -u -w -v -p -f -l -m -h -H --env --user --workdir --volume --name --file --network";
const PLAIN_OPTIONS: &str = "--rm --yes --quiet --silent --verbose --detach --interactive --tty --frozen --recursive \
    --foreground --preserve-env --login";

/// Options whose value is a script.
const SCRIPT_OPTIONS: &[(&str, &str)] = &[
    ("su runuser script flock sg", "-c -lc -qc -ec -qec -qfc -qefc --command"),
    ("npx npm", "-c --call"),
    ("env", "-S --split-string"),
    ("nix-shell", "--run --command"),
    ("mise", "-c --command"),
    ("nodemon", "-x --exec"),
    ("vagrant gcloud fly flyctl", "-c -C --command"),
];

/// Words after which the rest is a command.
const MARKERS: &[(&str, &str)] = &[("kubectl oc mise chamber watchexec", "--"), ("nix", "-c --command")];

const FOLDER_OPTIONS: &[(&str, &str)] = &[
    ("git make env pnpm poetry", "-C --directory --chdir --dir"),
    ("npm yarn bun uv", "--prefix --cwd --directory"),
    ("terraform tofu", "-chdir"),
];

/// The folder that an option tells the program to work in.
pub fn folder<'a>(program: &str, arguments: &'a [String]) -> Option<&'a str> {
    // Further on, `-C` means other things.
    let own = arguments.iter().take_while(|word| !is_in("commit diff log blame branch git make grep tar", word));
    value_of(FOLDER_OPTIONS, program, &arguments[..own.count()])
}

fn value_of<'a>(table: &[(&str, &str)], program: &str, arguments: &'a [String]) -> Option<&'a str> {
    let (_, options) = table.iter().find(|(programs, _)| is_in(programs, program))?;
    arguments.iter().enumerate().find_map(|(index, word)| match word.split_once('=') {
        Some((option, value)) => is_in(options, option).then_some(value),
        None => arguments.get(index + 1).filter(|_| is_in(options, word)).map(String::as_str),
    })
}

pub fn unwrap(program: &str, arguments: &[String], input: Option<&str>) -> Vec<Inner> {
    let has = |words: &str| arguments.iter().any(|word| is_in(words, word));
    let operands = || arguments.iter().filter(|word| !is_option(word)).cloned();
    match program {
        "find" => return find(arguments),
        "fd" | "fdfind" => {
            let command = arguments.iter().skip_while(|word| !is_in("-x -X --exec --exec-batch", word)).skip(1);
            return vec![Inner::Words(command.cloned().collect())];
        }
        "xargs" | "parallel" => return xargs(program, arguments, input),
        "git" if has("rebase") => {
            return Vec::from_iter(
                value_of(&[("git", "-x --exec")], program, arguments).map(|script| Inner::Script(script.to_owned())),
            );
        }
        "concurrently" | "hyperfine" => return operands().map(Inner::Script).collect(),
        "tmux" if has("send-keys send") => {
            // Keys may be prose for another program, so only what splits into words is taken for a command.
            let keys = arguments.windows(2).filter(|pair| !is_option(&pair[0]) || pair[0] == "-l").map(|pair| &pair[1]);
            let lines = keys.flat_map(|keys| keys.split(['&', ';', '|']).map(shlex::split).collect::<Vec<_>>());
            return lines.flatten().map(Inner::Words).collect();
        }
        "python" | "node" | "ruby" | "perl" | "php" if super::files::has_inline_code(program, arguments) => {
            return Vec::new();
        }
        _ => {}
    }
    let mut inner = Vec::new();
    if let Some(script) = value_of(SCRIPT_OPTIONS, program, arguments) {
        inner.push(Inner::Script(script.to_owned()));
    }
    for (_, markers) in MARKERS.iter().filter(|(programs, _)| is_in(programs, program)) {
        inner.push(Inner::Words(arguments.iter().skip_while(|word| !is_in(markers, word)).skip(1).cloned().collect()));
    }
    let commands = |table: &'static [(&str, &str, &str, usize)]| {
        let rows = table.iter().filter(|row| is_in(row.0, program));
        rows.flat_map(|(_, subcommands, valued, skipped)| commands(arguments, subcommands, valued, *skipped))
    };
    let runs_scripts = is_in("python node tsx ts-node ruby php perl pnpm yarn bun", program);
    let is_no_program = |word: &str| is_any_script(word) || is_in("install rm unlink patch", word);
    let named = commands(WRAPPERS).filter(|words| !(runs_scripts && is_no_program(&words[0])));
    let entry = value_of(&[("docker podman nerdctl docker-compose", "--entrypoint")], program, arguments);
    let entry: Vec<String> = entry.into_iter().flat_map(str::split_whitespace).map(str::to_owned).collect();
    inner.extend(named.map(|words| Inner::Words([&entry[..], words].concat())));
    if !entry.is_empty() {
        let script = arguments.iter().skip_while(|word| !is_in("-c -lc -ec", word));
        inner.push(Inner::Words(entry.iter().chain(script).cloned().collect()));
    }
    inner.extend(commands(SHELL_WRAPPERS).map(|words| match words {
        [_, _, ..] if program == "tmux" || has("-x --exec") => Inner::Words(words.to_vec()),
        _ => Inner::Script(words.join(" ")),
    }));
    let opens_a_shell = is_in("ssh su at batch", program) || (program == "sudo" && has("-s -i"));
    if let Some(script) = input.filter(|_| opens_a_shell && inner.is_empty()) {
        inner.push(Inner::Script(script.to_owned()));
    }
    inner
}

/// Whatever the program is, `sh -c SCRIPT` among its arguments is there to be run.
pub fn shell_among(arguments: &[String]) -> Option<Inner> {
    let at = arguments.iter().position(|word| is_in(SHELLS, &program_name(word)))?;
    let has_script = arguments[at + 1..].iter().take(4).any(|word| has_letter(word, 'c'));
    has_script.then(|| Inner::Words(arguments[at..].to_vec()))
}

/// Each tail of the arguments that may be the command.
fn commands<'a>(arguments: &'a [String], subcommands: &str, valued: &str, skipped: usize) -> Vec<&'a [String]> {
    const MAX_GUESSES: usize = 32;
    let levels: Vec<&str> = subcommands.split_whitespace().collect();
    let (mut states, mut found) = (BTreeSet::from([(0, 0, false)]), Vec::new());
    while let Some((at, passed, is_guess)) = states.pop_first() {
        let Some(word) = arguments.get(at) else { continue };
        if word.starts_with('-') {
            let is_long = word.starts_with("--");
            // In `-iu root` the last letter takes the value, and in `-uroot` the value is attached.
            let mut letters = word.char_indices().skip(1).filter(|(_, c)| is_in(valued, &format!("-{c}")));
            let ends_valued = !is_long && letters.next().is_some_and(|(index, _)| index == word.len() - 1);
            let takes_value = ends_valued || is_in(valued, word);
            let is_plain =
                word == "--" || word.contains('=') || word.starts_with("--no-") || is_in(PLAIN_OPTIONS, word);
            let may_take_value = is_long && !takes_value && !is_plain;
            states.insert((at + 1 + usize::from(takes_value), passed, is_guess || may_take_value));
            if may_take_value && arguments.get(at + 1).is_some_and(|next| !is_option(next)) {
                states.insert((at + 2, passed, true));
            }
        } else if passed < levels.len() + skipped {
            if levels.get(passed).is_none_or(|level| level.split('|').any(|name| name == word)) {
                states.insert((at + 1, passed + 1, is_guess));
            }
        } else if !(is_guess && word.ends_with(UNKNOWN)) {
            found.push(&arguments[at..]);
        }
    }
    // The first are those that took a value for the command.
    found.split_off(found.len().saturating_sub(MAX_GUESSES))
}

fn find(arguments: &[String]) -> Vec<Inner> {
    let (found, mut inner) = (super::files::found(arguments), Vec::new());
    for action in arguments.split(|word| is_in("-exec -execdir -ok -okdir", word)).skip(1) {
        let words = action.iter().take_while(|word| !is_in("; +", word));
        let filled = |file: &String| Inner::Words(words.clone().map(|word| word.replace("{}", file)).collect());
        inner.extend(found.iter().map(filled));
    }
    inner
}

fn xargs(program: &str, arguments: &[String], input: Option<&str>) -> Vec<Inner> {
    const MAX_ITEMS: usize = 50;
    let (arguments, listed) =
        arguments.split_at(arguments.iter().position(|word| word == ":::").unwrap_or(arguments.len()));
    let mut items: Vec<String> = match listed {
        [_, listed @ ..] => listed.to_vec(),
        [] => input.unwrap_or_default().split_whitespace().take(MAX_ITEMS + 1).map(str::to_owned).collect(),
    };
    if items.is_empty() || items.len() > MAX_ITEMS || items.iter().any(|item| item.len() > 4096) {
        items = vec![UNKNOWN.into()];
    }
    let chosen = arguments.iter().enumerate().find_map(|(index, word)| match word.strip_prefix("-I")? {
        "" => arguments.get(index + 1).map(String::as_str),
        attached => Some(attached),
    });
    let slot = chosen.filter(|slot| !slot.is_empty()).unwrap_or("{}");
    let mut inner = Vec::new();
    for command in commands(arguments, "", "-I -n -P -L -s -d -E -a -j --max-args --max-procs --jobs", 0) {
        let slots: usize = command.iter().map(|word| word.matches(slot).count()).sum();
        let filled = |item: &String| command.iter().map(|word| word.replace(slot, item)).collect();
        let lines: Vec<Vec<String>> = match slots {
            0 => vec![[command, &items].concat()],
            1..=MAX_ITEMS => items.iter().map(filled).collect(),
            _ => vec![filled(&UNKNOWN.into())],
        };
        let as_script = |words: Vec<String>| Inner::Script(words.join(" "));
        inner.extend(lines.into_iter().map(if program == "parallel" { as_script } else { Inner::Words }));
    }
    if program == "parallel" && inner.is_empty() {
        inner.extend(items.into_iter().map(Inner::Script));
    }
    inner
}
