//! Catches a call that waits or tries again by itself, as vendors' SDKs do unless they are told not to.

use super::Fault;
use capwasm_runtime::transport::Outbound;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

/// Enough for a client that spaces out its requests.
const MAX_SLEEP: Duration = Duration::from_secs(3);
/// A language's runtime may pause for less on its own account.
const LEAST_SLEEP: Duration = Duration::from_millis(5);
const MAX_IN_A_ROW: usize = 20;
const WAIT_INSTEAD: &str = "Turn off the retries of the vendor's SDK, and use none of its waiting functions. Return the \
    error, or `waiting` with a delay, and the host calls again";

/// What the call in progress has done so far.
#[derive(Default)]
pub struct Conduct {
    /// Digests of its requests.
    sent: Vec<u64>,
    /// How many of those came before its last sleep.
    sent_before_sleep: usize,
    slept: Duration,
    /// Whether its last request took effect although it looked like a failure.
    is_in_doubt: bool,
    /// Why the call was ended, with what to do about it.
    pub complaint: Option<String>,
}

impl Conduct {
    pub fn may_sleep(&mut self, duration: Duration) -> bool {
        self.slept = self.slept.saturating_add(duration);
        if duration >= LEAST_SLEEP {
            self.sent_before_sleep = self.sent.len();
        }
        if self.slept > MAX_SLEEP {
            let seconds = MAX_SLEEP.as_secs();
            self.complain(format!(
                "slept for more than {seconds} s in one call, during which the wall clock stands still"
            ));
        }
        self.complaint.is_none()
    }

    /// Notes a request. Returns whether it repeats one that may have taken effect.
    pub fn note(&mut self, request: &Outbound, label: &str, fault: Option<Fault>) -> bool {
        let mut hasher = DefaultHasher::new();
        (&request.method, &request.url, &request.body).hash(&mut hasher);
        let digest = hasher.finish();
        let in_a_row = self.sent.iter().rev().take_while(|sent| **sent == digest).count();
        // A client that only spaces out its requests sends others in between.
        if in_a_row > 0 && self.sent_before_sleep == self.sent.len() {
            self.complain(format!("slept, and then sent {label} again in the same call"));
        } else if in_a_row >= MAX_IN_A_ROW {
            self.complain(format!("sent {label} more than {MAX_IN_A_ROW} times in a row in one call"));
        }
        self.sent.push(digest);
        let was_in_doubt =
            std::mem::replace(&mut self.is_in_doubt, matches!(fault, Some(Fault::Lost | Fault::LateStatus(_))));
        was_in_doubt && in_a_row > 0 && !matches!(&*request.method, "PUT" | "DELETE")
    }

    pub fn complain_of_repeated_change(&mut self, label: &str) {
        self.complain(format!("sent {label} again without looking whether the first had taken effect"));
    }

    fn complain(&mut self, what: String) {
        self.complaint.get_or_insert(format!("the plugin {what}. {WAIT_INSTEAD}"));
    }
}
