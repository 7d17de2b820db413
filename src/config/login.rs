//! The name under which the person's actions are recorded.

use std::process::Command;
use std::sync::LazyLock;

/// A machine's token and its devices belong to one person.
pub fn login_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let from_system = || String::from_utf8(Command::new("/usr/bin/id").arg("-un").output().ok()?.stdout).ok();
        let name = std::env::var("USER").ok().filter(|name| !name.is_empty()).or_else(from_system).unwrap_or_default();
        Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("the user").to_owned()
    });
    &NAME
}
