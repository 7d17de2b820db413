//! `keybindings.json`, as far as it changes the keys that andon presses in the input box.

use std::path::Path;

use super::fields::{self, Object};
use super::problems::Problems;
use super::scan::read_small_file;

/// In tmux's spelling. `None` if the action is on no key that a terminal can send as one.
#[derive(Debug, PartialEq)]
pub struct Keys {
    pub submit: Option<String>,
    pub stash: Option<String>,
}

impl Keys {
    /// Claude Code takes its defaults if the file is missing or damaged.
    pub fn read(claude_dir: &Path) -> Self {
        Self::parse(&read_small_file(&claude_dir.join("keybindings.json")).unwrap_or_default())
    }

    fn parse(json: &str) -> Self {
        let problems = &mut Problems::default();
        let mut bound = vec![("Enter".to_owned(), "chat:submit".to_owned()), ("C-s".into(), "chat:stash".into())];
        for block in Object::parse(json).unwrap_or_default().objects("bindings", problems) {
            if block.text("context", problems).as_deref() != Some("Chat") {
                continue;
            }
            for (stroke, action) in block.object("bindings", problems).entries() {
                let Some(key) = for_tmux(stroke) else { continue };
                bound.retain(|(known, _)| *known != key);
                bound.extend(action.and_then(fields::text).map(|action| (key, action.into_owned())));
            }
        }
        let key_of = |wanted: &str| bound.iter().find(|(_, action)| action == wanted).map(|(key, _)| key.clone());
        Self { submit: key_of("chat:submit"), stash: key_of("chat:stash") }
    }
}

fn for_tmux(stroke: &str) -> Option<String> {
    let stroke = stroke.trim().to_lowercase();
    let (modifier, key) = stroke.split_once('+').unwrap_or(("", &stroke));
    let is_letter = matches!(key.as_bytes(), [b'a'..=b'z']);
    match (modifier, key) {
        ("", "enter" | "return") => Some("Enter".to_owned()),
        ("alt" | "opt" | "option" | "meta", "enter" | "return") => Some("M-Enter".to_owned()),
        // A terminal sends these two as Tab and Enter.
        ("ctrl" | "control", _) if is_letter && !matches!(key, "i" | "m") => Some(format!("C-{key}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Keys;

    #[test]
    fn a_rebound_key_is_not_pressed_and_its_replacement_is() {
        for (bindings, submit, stash) in [
            ("{}", Some("Enter"), Some("C-s")),
            (r#"{"ctrl+s": "chat:submit"}"#, Some("Enter"), None),
            (r#"{"Enter": "chat:newline", "meta+enter": "chat:submit", "ctrl+s": null}"#, Some("M-Enter"), None),
            (r#"{"enter": null, "ctrl+enter": "chat:submit", "ctrl+k ctrl+s": "chat:submit"}"#, None, Some("C-s")),
            (r#"{"ctrl+s": null, "Control+Q": "chat:stash"}"#, Some("Enter"), Some("C-q")),
        ] {
            let other = r#"{"context": "Select", "bindings": {"enter": null}}"#;
            let keys =
                Keys::parse(&format!(r#"{{"bindings": [{other}, {{"context": "Chat", "bindings": {bindings}}}]}}"#));
            assert_eq!((keys.submit.as_deref(), keys.stash.as_deref()), (submit, stash), "{bindings}");
        }
    }
}
