//! Shows on a terminal that slow work is still going on.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const PATIENCE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(100);

/// `work` must print nothing.
pub fn during<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    // The spinner would be drawn over the lines of --verbose.
    if tracing::enabled!(tracing::Level::DEBUG) {
        return work();
    }
    let (is_working, has_ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}").expect("a valid template");
            let (spinner, mut wait) = (ProgressBar::new_spinner().with_style(style).with_message(doing), PATIENCE);
            while has_ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                spinner.tick();
                wait = TICK;
            }
            spinner.finish_and_clear();
        });
        let _until_it_ends = is_working;
        work()
    })
}
