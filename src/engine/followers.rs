//! Tells background work which sessions' transcripts have changed. A slow follower loses nothing and holds nothing up.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::Notify;

/// A machine's name and a session's id.
pub type SessionKey = (String, String);

#[derive(Default)]
pub struct Follower {
    touched: Mutex<HashSet<SessionKey>>,
    wake: Notify,
}

#[derive(Default)]
pub struct Followers(Mutex<Vec<Weak<Follower>>>);

impl Follower {
    /// Waits until sessions have changed or gone, or a source has changed its state.
    pub async fn wait(&self) {
        self.wake.notified().await;
    }

    /// The sessions that changed or went since the last call. `Sources::transcripts` says which.
    pub fn take(&self) -> HashSet<SessionKey> {
        std::mem::take(&mut self.touched.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Followers {
    /// It is told until it is dropped.
    pub fn add(&self, known: HashSet<SessionKey>) -> Arc<Follower> {
        let follower = Arc::new(Follower { touched: Mutex::new(known), wake: Notify::new() });
        follower.wake.notify_one();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&follower));
        follower
    }

    pub fn tell<'a>(&self, machine: &str, sessions: impl Iterator<Item = &'a String> + Clone) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|follower| {
            let Some(follower) = follower.upgrade() else { return false };
            let keys = sessions.clone().map(|session| (machine.to_owned(), session.clone()));
            follower.touched.lock().unwrap_or_else(PoisonError::into_inner).extend(keys);
            follower.wake.notify_one();
            true
        });
    }
}
