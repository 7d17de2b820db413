//! Why GitHub is not asked at all.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lack {
    SwitchedOff,
    NoProgram,
    Demo,
}

impl Lack {
    /// A cause and a hint.
    pub fn why(self) -> (&'static str, &'static str) {
        match self {
            Self::SwitchedOff => ("GitHub is switched off", "Remove `github = false` from config.toml."),
            Self::NoProgram => (
                "gh is not installed",
                "Install it, such as with `apt install gh` or `brew install gh`, and run `gh auth login`.",
            ),
            Self::Demo => ("The demo does not ask GitHub", "Run `andon` for your own pull requests."),
        }
    }
}
