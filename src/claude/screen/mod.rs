//! Reads Claude Code's screen: its dialogs, some of which are reported nowhere else, and its input box.

mod dialogs;
mod input_box;
#[cfg(test)]
mod tests;

pub use dialogs::{last_words, shows_permission_dialog, start_up_dialog};
pub use input_box::InputBox;

/// An input box, a dialog and a menu all begin with a rule.
pub fn is_drawn(screen: &str) -> bool {
    screen.contains("───") || screen.contains("▔▔▔")
}

/// How often the screen says that there is no such command. `command` is a name with its slash.
pub fn rejections_of(screen: &str, command: &str) -> usize {
    let names = screen.lines().filter_map(|line| line.split_once("Unknown command: ")?.1.split_whitespace().next());
    // A suggestion may follow the name.
    names.filter(|name| name.trim_end_matches('.') == command).count()
}
