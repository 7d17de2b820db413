//! Follows the waiting hooks for the local feed. The spool announces each, so their folder needs no watch of its own.

use std::collections::HashSet;
use std::sync::Arc;

use crate::claude::hooks::Tracker;
use crate::claude::hooks::ask::desk::Desk;
use crate::config::audit_box::AuditBox;
use crate::config::{Places, login_name};
use crate::engine::now;

pub struct AskFeed {
    desk: Desk,
    /// `None` when nothing may be written.
    audit: Option<AuditBox>,
    has_looked: bool,
}

impl AskFeed {
    pub fn new(places: &Places, writes: bool) -> Self {
        Self { desk: Desk::new(&places.data_dir), audit: writes.then(|| AuditBox::new(places)), has_looked: false }
    }

    /// Must come before the spool is read, so that an ask never goes without the event that tells how it ended.
    pub fn drop_ended(&self, tracker: &mut Tracker) {
        if self.has_looked && !tracker.has_waiting_hooks() {
            return;
        }
        let listed = self.desk.list();
        tracker.keep_waiting_hooks(|id| listed.iter().any(|(listed, waits)| listed == id && *waits));
        if let Some(audit) = self.audit.as_ref().filter(|_| listed.iter().any(|(_, waits)| !waits)) {
            self.desk.sweep(now(), |ask, outcome| {
                _ = audit.put(outcome.for_audit(ask, login_name()), Some(&outcome.session))
            });
        }
    }

    /// `announced` are the asks whose events the tracker has just taken.
    pub fn add_new(&mut self, tracker: &mut Tracker, announced: &HashSet<String>, has_file: impl Fn(u32) -> bool) {
        if std::mem::replace(&mut self.has_looked, true) && announced.is_empty() {
            return;
        }
        for (id, _) in self.desk.list().into_iter().filter(|(_, waits)| *waits) {
            let Some(record) = (!tracker.knows_hook(&id)).then(|| self.desk.read(&id)).flatten() else { continue };
            tracker.add_waiting_hook(&record.event.session, Arc::new(record.ask));
            if !announced.contains(&id) {
                tracker.take(record.event, &has_file);
            }
        }
    }
}
