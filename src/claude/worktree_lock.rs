//! Claude Code locks a worktree that it works in, and leaves the lock behind if it is killed.

/// The pid and start ticks in a reason such as `claude session fix (pid 12 start 345)`.
pub fn holder(reason: &str) -> Option<(u32, Option<&str>)> {
    let (_, process) = reason.trim_matches('"').strip_prefix("claude ")?.rsplit_once("(pid ")?;
    let process = process.strip_suffix(')')?;
    let (pid, start) = process.split_once(" start ").map_or((process, None), |(pid, start)| (pid, Some(start)));
    Some((pid.parse().ok()?, start))
}
