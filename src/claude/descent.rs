//! Tells the work of a session from that of a person, by a process's ancestors and what they inherited.

use std::fs;
use std::path::Path;

use super::live::{self, ProcessIdentity};
use super::problems::Problems;
use super::scan::read_small_file;

/// Claude Code sets this for every command that it runs.
const MARK: &str = "CLAUDECODE";
const SESSION: &str = "CLAUDE_CODE_SESSION_ID";
/// 2.1.142 does not set it.
const PID: &str = "CLAUDE_PID";

pub struct RunningSession {
    pub identity: ProcessIdentity,
    pub id: String,
}

pub struct Ancestor {
    pub pid: u32,
    pub marks: Marks,
    /// A shell that tmux started for someone to type in.
    pub is_pane_shell: bool,
}

/// What a session leaves in the environment of its commands.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Marks {
    is_marked: bool,
    session: Option<String>,
    pid: Option<u32>,
}

impl Marks {
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            is_marked: variable(MARK).is_some_and(|value| !value.is_empty()),
            session: variable(SESSION),
            pid: variable(PID).and_then(|pid| pid.parse().ok()),
        }
    }
}

/// Those whose files exist. A killed one leaves its file behind.
pub fn sessions(claude_dir: &Path) -> Vec<RunningSession> {
    let paths = fs::read_dir(claude_dir.join("sessions")).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = paths.filter(|path| path.extension().is_some_and(|end| end == "json"));
    files
        .filter_map(|path| live::parse(&path, &read_small_file(&path).ok()?, &mut Problems::default()))
        .map(|file| RunningSession { identity: file.identity, id: file.process.session })
        .collect()
}

/// `ancestry` begins with the process itself. `admits` is its own word that it is marked, which counts for a session
/// of any config directory.
pub fn is_inside(ancestry: &[Ancestor], admits: bool, sessions: &[RunningSession]) -> bool {
    let shell = ancestry.iter().position(|process| process.is_pane_shell);
    let own = &ancestry[..shell.unwrap_or(ancestry.len())];
    // A tmux server hands the marks of the session that started it on to every shell, for as long as it runs.
    let handed_on = shell.map(|at| &ancestry[at].marks);
    let is_news = |process: &Ancestor| Some(&process.marks) != handed_on;
    let comes_from = |process: &Ancestor, session: &RunningSession| {
        let pid = session.identity.pid;
        let names_it = process.marks.pid == Some(pid) || process.marks.session.as_ref() == Some(&session.id);
        process.pid == pid || (names_it && is_news(process))
    };
    (admits && ancestry.first().is_none_or(is_news))
        || own.iter().any(|process| sessions.iter().any(|session| comes_from(process, session)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a process, the caller first: its pid, `$` if it is a pane's shell, and `:SESSION` if it is marked.
    fn check(line: &str, admits: bool) -> bool {
        let process = |word: &str| {
            let (name, session) = word.split_once(':').map_or((word, None), |(name, id)| (name, Some(id.to_owned())));
            Ancestor {
                pid: name.trim_end_matches('$').parse().unwrap(),
                marks: Marks { is_marked: session.is_some(), session, pid: None },
                is_pane_shell: name.ends_with('$'),
            }
        };
        let identity = ProcessIdentity { pid: 7, proc_start: None, recorded_at: Default::default() };
        let ancestry: Vec<Ancestor> = line.split_whitespace().map(process).collect();
        is_inside(&ancestry, admits, &[RunningSession { identity, id: "ours".to_owned() }])
    }

    #[test]
    fn a_session_file_is_read_as_the_board_reads_it() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("sessions/8.json")).unwrap();
        let marked_and_damaged = b"\xef\xbb\xbf{\"sessionId\":\"s\",\"name\":\"\xff\"}";
        fs::write(root.path().join("sessions/7.json"), marked_and_damaged).unwrap();
        let found: Vec<_> = sessions(root.path()).into_iter().map(|it| (it.identity.pid, it.id)).collect();
        assert_eq!(found, [(7, "s".to_owned())]);
    }

    #[test]
    fn a_sessions_work_is_told_from_a_persons() {
        for (case, line, admits, expected) in [
            ("a person's shell", "9 8 1", false, false),
            ("a command of any session", "9:other 8:other 2 1", true, true),
            ("a command that cannot be looked at", "", true, true),
            ("a script under another directory's session", "9:other 8:other 2 1", false, false),
            ("a cleared environment", "9 8 7 1", false, true),
            ("a detached process", "9:ours 1", false, true),
            ("the child of one", "9 8:ours 1", false, true),
            ("a command that a session gave to tmux", "9:ours 3:ours 1", true, true),
            ("a shell in a tmux that a session started", "9:ours 4$:ours 3:ours 1", true, false),
            ("a session in that shell", "9 7:ours 4$:ours 3:ours 1", false, true),
            ("another directory's session in that shell", "9:other 2:ours 4$:ours 3:ours 1", true, true),
            ("a marked command in a person's tmux", "9:other 4$ 3 1", true, true),
        ] {
            assert_eq!(check(line, admits), expected, "{case}");
        }
    }
}
