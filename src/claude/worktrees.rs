//! What Claude Code leaves behind in a worktree after its work there is over.

/// The daemon of 2.1.142 stays in the folder of the job that started it, and does nothing there.
pub fn is_daemon(arguments: &[String]) -> bool {
    arguments.iter().any(|word| word == "--spawned-by") && arguments.windows(2).any(|pair| pair == ["daemon", "run"])
}

/// A killed session leaves its lock. This gives the pid and start ticks in a reason
/// such as `claude session fix (pid 12 start 345)`.
pub fn lock_holder(reason: &str) -> Option<(u32, Option<&str>)> {
    let (_, process) = reason.trim_matches('"').strip_prefix("claude ")?.rsplit_once("(pid ")?;
    let process = process.strip_suffix(')')?;
    let (pid, start) = process.split_once(" start ").map_or((process, None), |(pid, start)| (pid, Some(start)));
    Some((pid.parse().ok()?, start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_claude_codes_own_lock_and_daemon_are_recognised() {
        assert_eq!(lock_holder("claude session k (pid 487 start 257553)"), Some((487, Some("257553"))));
        assert_eq!(lock_holder("backup (pid 487)"), None);
        let words = |line: &str| line.split(' ').map(str::to_owned).collect::<Vec<_>>();
        assert!(is_daemon(&words("/bin/claude daemon run --origin transient --spawned-by {}")));
        assert!(!is_daemon(&words("./server daemon run")));
    }
}
