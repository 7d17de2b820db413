//! The one thread that copies. It gives way to all other work.

use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};

use tokio::sync::oneshot;

type Job = Box<dyn FnOnce() + Send>;

static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (jobs, inbox) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        // Not the very lowest priority, at which a busy machine would copy nothing.
        crate::host::process::yield_to_others();
        inbox.into_iter().for_each(|job| job());
    });
    jobs
});

pub async fn quietly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> std::io::Result<T> {
    let (reply, answer) = oneshot::channel();
    _ = JOBS.send(Box::new(move || _ = reply.send(work())));
    answer.await.map_err(|_| std::io::Error::other("the thread that copies has ended"))
}
