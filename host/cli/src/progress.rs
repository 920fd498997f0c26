//! Says on standard error how far a long step is, in lines that a log can keep.

use capwasm_runtime::locked;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(2);

/// Announces the step, and returns a function to call with how many items are done, and how many there are.
pub fn begin(step: String) -> impl Fn(usize, usize) + Sync {
    crate::output::say(&step);
    let last = Mutex::new(Instant::now());
    move |done, all| {
        let mut last = locked(&last);
        if last.elapsed() >= INTERVAL {
            *last = Instant::now();
            crate::output::say(format!("{step}: {done} of {all}"));
        }
    }
}
