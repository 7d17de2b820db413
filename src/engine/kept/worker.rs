//! The one thread that copies. It gives way to all other work.

use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};

use tokio::sync::oneshot;

type Job = Box<dyn FnOnce() + Send>;

static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (jobs, inbox) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        // Only Linux has a priority for each thread. At the very lowest, a busy machine would copy nothing.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        inbox.into_iter().for_each(|job| job());
    });
    jobs
});

pub async fn quietly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> std::io::Result<T> {
    let (reply, answer) = oneshot::channel();
    _ = JOBS.send(Box::new(move || _ = reply.send(work())));
    answer.await.map_err(|_| std::io::Error::other("the thread that copies has ended"))
}
