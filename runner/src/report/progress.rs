//! A progress bar on stderr, which shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// It vanishes when the last clone is dropped.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(activity: &'static str, total: usize) -> Self {
        Self::start(activity, total, "{prefix} [{bar:30}] {pos}/{len}, {eta} left {wide_msg}")
    }

    /// A count of matches whose total is not known.
    pub fn endless(activity: &'static str) -> Self {
        Self::start(activity, 0, "{prefix}: {human_pos} matches in {elapsed}  {wide_msg}")
    }

    fn start(activity: &'static str, total: usize, template: &str) -> Self {
        let style = ProgressStyle::with_template(template);
        let bar = ProgressBar::new(total as u64)
            .with_style(style.expect("the template is valid").progress_chars("=> "))
            .with_prefix(activity)
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self(bar)
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// The bar itself, for a caller that measures progress in its own way.
    pub fn bar(&self) -> &ProgressBar {
        &self.0
    }

    /// Takes the bar off the screen while something is printed.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
