//! Keeps the machine from going to sleep by itself. The system ends that when andon ends, however it ends.

use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Why the machine cannot be kept awake, and what to do about it.
pub type Obstacle = (String, &'static str);

/// It holds until it is dropped.
pub struct Vigil {
    #[cfg(target_os = "linux")]
    _lock: zbus::zvariant::OwnedFd,
    #[cfg(not(target_os = "linux"))]
    _caffeinate: tokio::process::Child,
}

impl Vigil {
    pub async fn begin() -> Result<Self, Obstacle> {
        let silence = |_| ("the system does not answer".to_owned(), "It is asked again while a card works.");
        tokio::time::timeout(TIME_LIMIT, Self::ask_system()).await.map_err(silence)?
    }

    #[cfg(target_os = "linux")]
    async fn ask_system() -> Result<Self, Obstacle> {
        // Its logind would agree, and have no say.
        if is_wsl::is_wsl() {
            let hint = "Change Windows' power settings or use PowerToys Awake, and remove keep_awake from the config.";
            return Err(("Windows decides when WSL sleeps".to_owned(), hint));
        }
        let inhibit = async |what: &str| {
            let (bus, path) = (zbus::Connection::system().await?, "/org/freedesktop/login1");
            let (name, interface) = (Some("org.freedesktop.login1"), Some("org.freedesktop.login1.Manager"));
            let request = (what, "andon", "Claude Code is working", "block");
            bus.call_method(name, path, interface, "Inhibit", &request).await?.body().deserialize()
        };
        // `idle` is second best, since some desktops then never lock the screen. But a login over SSH gets no more.
        let lock: zbus::Result<zbus::zvariant::OwnedFd> = match inhibit("sleep").await {
            Err(zbus::Error::MethodError(..)) => inhibit("idle").await,
            lock => lock,
        };
        let hint = "It needs systemd-logind or elogind. Without one, remove keep_awake from the config.";
        lock.map(|lock| Self { _lock: lock }).map_err(|cause| (format!("logind gives no lock ({cause})"), hint))
    }

    #[cfg(not(target_os = "linux"))]
    async fn ask_system() -> Result<Self, Obstacle> {
        let mut caffeinate = tokio::process::Command::new("/usr/bin/caffeinate");
        caffeinate.args(["-i", "-w", &std::process::id().to_string()]).stdin(std::process::Stdio::null());
        let failed = |cause| (format!("caffeinate could not be run ({cause})"), "Remove keep_awake from the config.");
        caffeinate.kill_on_drop(true).spawn().map(|child| Self { _caffeinate: child }).map_err(failed)
    }
}
