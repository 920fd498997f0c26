//! How a pass waits for the outside world without keeping other tenants waiting too.

use super::Gate;
use crate::call::{CallError, ErrorCode};
use crate::{locked, shared::EndpointLoad};
use capwasm_grant::Route;
use std::sync::{Arc, atomic::Ordering::Relaxed};
use std::{pin::pin, time::Duration};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout};

/// A pass that has waited this long for an endpoint gives up its slot.
const SLOW_AFTER: Duration = Duration::from_millis(500);

/// How the outside world has answered a pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Pace {
    #[default]
    Unasked,
    Quick,
    /// With what it last had to wait for.
    Slow(String),
}

/// Kept until the pass ends or stalls elsewhere, so that it need not queue for each request.
pub(super) struct Turn {
    load: Arc<EndpointLoad>,
    _permit: OwnedSemaphorePermit,
}

impl Gate {
    pub fn pace(&self) -> Pace {
        locked(&self.pace).clone()
    }

    /// Waits until the endpoint has fewer than `concurrentCalls` callers, and its rate limit allows a request.
    pub(super) async fn await_turn(&mut self, route: &Route, origin: &str) -> Result<(), CallError> {
        let (limits, shared) = (self.plugin.limits(), &self.plugin.shared);
        let max_wait = limits.request_time() / 2;
        let busy = |limit: &str| {
            ErrorCode::Unreachable.because(format!("{origin}: too many requests are waiting under {limit}"))
        };
        if !locked(&self.turns).contains_key(origin) {
            let load = locked(&shared.endpoints).of(origin, limits.concurrent_calls);
            let permit = timeout(max_wait, load.calls.clone().acquire_owned());
            let Ok(Ok(_permit)) = self.stalling_if_slow(origin, load.is_slow.load(Relaxed), permit).await else {
                self.findings.missed_turn = true;
                return Err(busy("spec.limits.concurrentCalls"));
            };
            locked(&self.turns).insert(origin.to_owned(), Turn { load, _permit });
        }
        let Some(limit) = route.endpoint.rate_limit else { return Ok(()) };
        let wait = locked(&shared.rates).reserve(origin, limit, self.env.now(), max_wait);
        let wait = wait.ok_or_else(|| busy(&format!("spec.endpoints[{}].rateLimit", route.index)))?;
        self.stalling_if_slow(origin, wait > SLOW_AFTER, self.env.sleep(wait)).await;
        Ok(())
    }

    /// Runs a request to an endpoint, resolver or workload cluster, unless that keeps timing out.
    pub(super) async fn through_circuit_breaker<T>(
        &self,
        origin: &str,
        request: impl Future<Output = Result<T, CallError>>,
    ) -> Result<T, CallError> {
        let breakers = &self.plugin.shared.breakers;
        if !locked(breakers).admit(origin, self.env.now(), self.plugin.limits().request_time()) {
            return Err(ErrorCode::Unreachable.because(format!("{origin}: no complete answer in time")));
        }
        let (began, result) = (Instant::now(), self.stalling_if_slow(origin, false, request).await);
        locked(breakers).record(origin, result.as_ref().is_err_and(|error| error.timed_out), self.env.now());
        if let Some(turn) = locked(&self.turns).get(origin).filter(|_| began.elapsed() < SLOW_AFTER) {
            turn.load.is_slow.store(false, Relaxed);
            let mut pace = locked(&self.pace);
            if *pace == Pace::Unasked {
                *pace = Pace::Quick;
            }
        }
        result
    }

    /// Tells the environment once the wait has turned out to be slow, or at once if it is going to be.
    async fn stalling_if_slow<T>(&self, origin: &str, is_known_slow: bool, wait: impl Future<Output = T>) -> T {
        let mut wait = pin!(wait);
        if !is_known_slow && let Ok(result) = timeout(SLOW_AFTER, &mut wait).await {
            return result;
        }
        locked(&self.turns).retain(|held, _| held == origin);
        locked(&self.turns).values().for_each(|turn| turn.load.is_slow.store(true, Relaxed));
        if !matches!(std::mem::replace(&mut *locked(&self.pace), Pace::Slow(origin.to_owned())), Pace::Slow(_)) {
            self.env.stalled(&self.key);
        }
        wait.await
    }
}
