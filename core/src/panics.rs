//! Turning a plugin's panic into a message.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static REPORT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work`. A panic prints nothing and gives "panicked at PLACE: MESSAGE".
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    // Only a hook sees where a panic happened. Panics elsewhere in the process keep their hook.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match CATCHING.get() {
            true => REPORT.set(Some(info.to_string().replacen(":\n", ": ", 1))),
            false => previous(info),
        }));
    });
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    result.map_err(|_| REPORT.take().unwrap_or_else(|| "panicked".into()))
}
