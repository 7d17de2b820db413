//! Claude Code's command lines, and the form in which it takes a person's text as text.

use std::path::PathBuf;

use crate::board::PermissionMode;

/// What a session passes to its children. A Claude Code that inherits these takes itself for a part of that session.
const SESSION_VARIABLES: [&str; 15] = [
    "CLAUDECODE",
    "AI_AGENT",
    "CLAUDE_PID",
    "CLAUDE_EFFORT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_JOB_DIR",
];
/// A session sets these too, but outside one they are the person's own.
const TOOL_VARIABLES: [&str; 3] = ["GIT_EDITOR", "COREPACK_ENABLE_AUTO_PIN", "NoDefaultCurrentDirectoryInExePath"];
/// As a whole prompt, these close the session.
const FAREWELLS: [&str; 6] = ["exit", "quit", ":q", ":q!", ":wq", ":wq!"];

pub const CONFIG_DIR_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

/// The variables that nothing which andon starts may inherit.
pub fn variables_to_drop() -> Vec<&'static str> {
    let is_in_a_session = std::env::var_os("CLAUDECODE").is_some();
    SESSION_VARIABLES.into_iter().chain(TOOL_VARIABLES.into_iter().filter(|_| is_in_a_session)).collect()
}

#[derive(Debug, Clone, PartialEq)]
pub enum Opening {
    Session(String),
    Resume(String),
    Job,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub opening: Opening,
    pub name: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    /// From `as_input`.
    pub prompt: String,
}

impl Run {
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = match &self.opening {
            Opening::Session(id) => vec!["--session-id".to_owned(), id.clone()],
            Opening::Resume(id) => vec!["--resume".to_owned(), id.clone()],
            Opening::Job => vec!["--bg".to_owned()],
        };
        let mode = self.permission_mode.map(PermissionMode::name);
        for (flag, value) in
            [("name", self.name.as_deref()), ("model", self.model.as_deref()), ("permission-mode", mode)]
        {
            // `--bg` looks for its own flags among all the arguments, whatever comes before them.
            let value = value.map(|value| value.trim_start_matches(['-', ' '])).filter(|value| !value.is_empty());
            arguments.extend(value.into_iter().flat_map(|value| [format!("--{flag}"), value.to_owned()]));
        }
        if !self.prompt.is_empty() {
            // Even after `--`, a lone word such as `update` would be a subcommand.
            let ending = if self.prompt.contains(char::is_whitespace) { "" } else { " " };
            arguments.extend(["--".to_owned(), format!("{}{ending}", self.prompt)]);
        }
        arguments
    }
}

/// The session that a process with these arguments took up, if they give its id.
pub fn resumed_session(arguments: &[String]) -> Option<&str> {
    let options = arguments.split(|word| word == "--").next()?;
    let apart = options.windows(2).find(|pair| pair[0] == "--resume" || pair[0] == "-r").map(|pair| pair[1].as_str());
    let id = apart.or_else(|| options.iter().find_map(|word| word.strip_prefix("--resume=")))?;
    (uuid::Uuid::try_parse(id).is_ok() && !options.iter().any(|word| word == "--fork-session")).then_some(id)
}

pub fn attach_arguments(job: &str) -> Vec<String> {
    vec!["attach".to_owned(), job.to_owned()]
}

pub fn stop_arguments(job: &str) -> Vec<String> {
    vec!["stop".to_owned(), job.to_owned()]
}

/// The id in what `--bg` printed.
pub fn started_job(printed: &str) -> Option<String> {
    let printed = strip_ansi_escapes::strip_str(printed);
    let id = printed.split_once("backgrounded · ")?.1.split_whitespace().next()?;
    id.chars().all(|c| c.is_ascii_hexdigit()).then(|| id.to_owned())
}

pub fn goal_command(condition: &str) -> String {
    format!("/goal {condition}")
}

/// The prompt with its images, changed just enough that no part of it acts as a key or a mode of the input box.
pub fn as_input(text: &str, images: &[PathBuf]) -> String {
    let mentions = images.iter().map(|path| format!("@\"{}\"", path.display()));
    let mut input = Some(text.to_owned())
        .filter(|text| !text.is_empty())
        .into_iter()
        .chain(mentions)
        .collect::<Vec<_>>()
        .join("\n");
    // A slash with no name would run the first command in the list.
    if input.starts_with(['!', '#', '&']) || input.split(char::is_whitespace).next() == Some("/") {
        input.insert(0, ' ');
    }
    let last_word = input.rsplit(char::is_whitespace).next().unwrap_or_default();
    // A file, a command, an emoji or a channel.
    let may_be_completed = last_word.contains('@') || last_word.starts_with(['/', ':', '#']);
    if FAREWELLS.contains(&input.trim()) {
        input.push('.');
    } else if last_word.ends_with('\\') || may_be_completed || !images.is_empty() {
        // Enter would continue the line, or pick from a list of completions.
        input.push(' ');
    }
    input
}

/// A longer paste is folded, and reaches the model marked as text that is not the person's own. One that holds the whole
/// path of an image is taken for a dropped file, which replaces the path.
pub fn paste_pieces(input: &str) -> Vec<&str> {
    const MAX_NEWLINES: usize = 2;
    const MAX_UNITS: usize = 500;
    const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
    let (mut pieces, mut start, mut newlines, mut units) = (Vec::new(), 0, 0, 0);
    for (at, c) in input.char_indices() {
        let is_next = |word: &&str| input[at..].get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word));
        let ends_image = input[..at].ends_with('.') && IMAGE_EXTENSIONS.iter().any(is_next);
        if ends_image || newlines + usize::from(c == '\n') > MAX_NEWLINES || units + c.len_utf16() > MAX_UNITS {
            pieces.push(&input[start..at]);
            (start, newlines, units) = (at, 0, 0);
        }
        newlines += usize::from(c == '\n');
        units += c.len_utf16();
    }
    pieces.push(&input[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_plain_resume_by_id_names_its_session() {
        let id = "e58199be-de10-47d9-8f73-727d5f2982cc";
        for (line, names_it) in [
            ("claude --model opus --resume ID", true),
            ("claude -r ID -- --fork-session", true),
            ("claude --resume=ID", true),
            ("claude --resume ID --fork-session", false),
            ("claude --resume login", false),
            ("claude --resume", false),
            ("claude -- --resume ID", false),
        ] {
            let arguments: Vec<_> = line.split(' ').map(|word| word.replace("ID", id)).collect();
            assert_eq!(resumed_session(&arguments), names_it.then_some(id), "{line}");
        }
    }

    #[test]
    fn nothing_in_a_prompt_acts_as_a_key() {
        for (text, input) in [
            ("!rm -r build", " !rm -r build"),
            ("C:\\", "C:\\ "),
            ("read @src/main.rs", "read @src/main.rs "),
            ("exit", "exit."),
            ("/compact", "/compact "),
            ("/", " / "),
            ("call :save", "call :save "),
            ("/goal tests pass", "/goal tests pass"),
            ("-n $(date)", "-n $(date)"),
        ] {
            assert_eq!(as_input(text, &[]), input);
        }
        assert_eq!(as_input("", &["/my files/a.png".into()]), "@\"/my files/a.png\" ");
    }

    #[test]
    fn a_run_has_no_permission_flag_unless_asked_and_its_text_is_never_a_flag_or_a_command() {
        let name = Some("--bg".to_owned());
        let run = Run {
            opening: Opening::Session("id".into()),
            name,
            model: None,
            permission_mode: None,
            prompt: "update".into(),
        };
        assert_eq!(run.arguments(), ["--session-id", "id", "--name", "bg", "--", "update "]);
    }

    #[test]
    fn a_job_is_known_by_what_was_printed() {
        assert_eq!(
            started_job("Starting…\nbackgrounded · \u{1b}[36m93ad248b\u{1b}[0m · my\n").as_deref(),
            Some("93ad248b")
        );
        assert_eq!(started_job("Workspace not trusted"), None);
    }

    proptest! {
        #![proptest_config(crate::board::seeded(64))]

        #[test]
        fn pieces_add_up_to_the_text_and_none_is_folded(input in "(\n{1,4}|[a 😀é]{1,400}|\\.PNG){1,12}") {
            let pieces = paste_pieces(&input);
            prop_assert_eq!(pieces.concat(), &*input);
            for piece in pieces {
                prop_assert!(!piece.contains(".PNG"));
                prop_assert!(piece.matches('\n').count() <= 2 && (1..=500).contains(&piece.encode_utf16().count()));
            }
        }
    }
}
