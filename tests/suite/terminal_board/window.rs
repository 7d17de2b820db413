//! A person's terminal: a shell in a tmux server of its own.

use std::process::Command;

use crate::support::{Machine, eventually, find_program};

/// The last thing that a frame draws.
pub const FOOTER: &str = "q quit";

pub struct Window<'a> {
    program: Box<dyn Fn() -> Command + 'a>,
    socket: &'static str,
}

impl<'a> Window<'a> {
    /// `program` runs tmux. In the shell, `$andon` is `andon`.
    pub fn new(program: impl Fn() -> Command + 'a, socket: &'static str, andon: &str, size: (u16, u16)) -> Self {
        let window = Self { program: Box::new(program), socket };
        let (columns, rows, bash) = (size.0.to_string(), size.1.to_string(), find_program("bash").unwrap());
        let session = ["new", "-d", "-s", "board", "-x", &columns, "-y", &rows, "-e", &format!("andon={andon}")];
        window.tmux(&[&session[..], &["-e", "PS1=ready> ", bash.to_str().unwrap(), "--norc"]].concat());
        window.wait_for("ready>");
        window
    }

    pub fn shell(machine: &'a Machine, socket: &'static str, size: (u16, u16)) -> Self {
        Self::new(|| machine.program(machine.root.join("bin/tmux")), socket, env!("CARGO_BIN_EXE_andon"), size)
    }

    pub fn board(machine: &'a Machine, size: (u16, u16)) -> Self {
        let window = Self::shell(machine, "window", size);
        window.enter("\"$andon\" board");
        window.wait_for(FOOTER);
        window
    }

    #[track_caller]
    pub fn tmux(&self, arguments: &[&str]) -> String {
        let output = (self.program)().args(["-u", "-L", self.socket]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys", "-t", "board"], keys].concat());
    }

    pub fn write(&self, text: &str) {
        self.press(&["-l", text]);
    }

    pub fn enter(&self, text: &str) {
        self.write(text);
        self.press(&["Enter"]);
    }

    pub fn paste(&self, text: &str) {
        self.tmux(&["set-buffer", text, ";", "paste-buffer", "-p", "-t", "board"]);
    }

    /// Button 0 is the left one, and 64 and 65 are the wheel.
    #[track_caller]
    pub fn mouse(&self, button: u8, on: &str) {
        let screen = self.wait_for(on);
        let (row, (before, _)) =
            screen.lines().enumerate().find_map(|(row, it)| Some((row, it.split_once(on)?))).unwrap();
        self.write(&format!("\x1b[<{button};{};{}M", unicode_width::UnicodeWidthStr::width(before) + 1, row + 1));
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.tmux(&["resize-window", "-t", "board", "-x", &columns.to_string(), "-y", &rows.to_string()]);
    }

    /// Gives the screen, once it has stood still for two looks.
    #[track_caller]
    pub fn wait_until(&self, wanted: impl Fn(&str) -> bool) -> String {
        let mut last = String::new();
        eventually(|| {
            let screen = self.tmux(&["capture-pane", "-p", "-t", "board"]);
            let is_still = std::mem::replace(&mut last, screen.clone()) == screen;
            if is_still && wanted(&screen) { Ok(screen) } else { Err(format!("\n{screen}")) }
        })
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(|screen| screen.contains(text))
    }

    #[track_caller]
    pub fn wait_for_end_of(&self, text: &str) -> String {
        self.wait_until(|screen| !screen.contains(text))
    }

    /// Until the preview is that of the card with this title.
    #[track_caller]
    pub fn wait_for_selected(&self, title: &str) -> String {
        self.wait_for(&format!("╭─ {title} ─"))
    }

    #[track_caller]
    pub fn wait_for_tmux(&self, arguments: &[&str], expected: &str) {
        eventually(|| {
            let actual = self.tmux(arguments);
            if actual.trim() == expected { Ok(()) } else { Err(format!("{arguments:?} gives {actual:?}")) }
        });
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        _ = (self.program)().args(["-L", self.socket, "kill-server"]).output();
    }
}
