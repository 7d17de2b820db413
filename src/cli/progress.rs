//! Paces a command that asks again and again, and shows a bar once the wait is long enough to notice.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::api::wire::ScanProgress;

const QUIET_START: Duration = Duration::from_millis(300);

pub struct Wait {
    label: &'static str,
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Wait {
    pub fn new(label: &'static str) -> Self {
        Self { label, started: Instant::now(), bar: None }
    }

    /// Short at first, so that quick work is not held up.
    pub async fn pause(&mut self, parts: &[ScanProgress]) {
        let waited = self.started.elapsed();
        if waited > QUIET_START {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}");
                let bar = ProgressBar::new(0).with_style(style.expect("the template is valid"));
                bar.with_message(self.label).with_finish(ProgressFinish::AndClear)
            });
            if !parts.is_empty() {
                bar.set_length(parts.iter().map(|part| part.bytes_total).sum());
                bar.set_position(parts.iter().map(|part| part.bytes_read).sum());
            }
        }
        tokio::time::sleep((waited / 40).clamp(Duration::from_millis(1), Duration::from_millis(100))).await;
    }
}
