//! One request and its reply. A plugin controls the clusters that it builds, so their API servers are not trusted.

use super::{ApiClient, errors};
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::locked;
use http::{HeaderMap, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::client::Body;
use kube::core::Status;
use serde::de::DeserializeOwned;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tokio::time::Instant;

/// A request that is throttled to the end keeps this much of its time for reading the refusal.
const TIME_FOR_REFUSAL: Duration = Duration::from_secs(1);

impl ApiClient {
    /// The text of a successful reply.
    pub(super) async fn send(&self, request: Request<Vec<u8>>) -> Result<String, CallError> {
        self.in_time(async { self.read_success(self.open(request).await?).await }).await
    }

    pub(super) async fn send_for<T: DeserializeOwned>(&self, request: Request<Vec<u8>>) -> Result<T, CallError> {
        serde_json::from_str(&self.send(request).await?).map_err(|error| self.garbled(&error))
    }

    pub(super) async fn in_time<T>(&self, request: impl Future<Output = Result<T, CallError>>) -> Result<T, CallError> {
        let silence = || ErrorCode::Unavailable.because(format!("{}: no complete answer in time", self.name));
        tokio::time::timeout(self.timeout, request).await.map_err(|_| silence().after_timeout())?
    }

    /// Returns once the reply has begun. A throttled request has had no effect and is repeated; the server also
    /// throttles while it fills its cache of a new kind.
    pub(super) async fn open(&self, request: Request<Vec<u8>>) -> Result<Response<Body>, CallError> {
        if self.is_read_only && request.method() != http::Method::GET {
            return Err(ErrorCode::Denied.because(format!("this command may only read from {}", self.name)));
        }
        let last_chance = Instant::now() + self.timeout.saturating_sub(TIME_FOR_REFUSAL);
        loop {
            let wait = self
                .throttle
                .as_ref()
                .and_then(|(limit, limiter)| locked(limiter).reserve(*limit, self.created.elapsed(), Duration::MAX));
            if let Some(wait) = wait.filter(|wait| !wait.is_zero()) {
                tokio::time::sleep(wait).await;
            }
            let reply = self.client.send(request.clone().map(Into::into)).await;
            let reply = reply.map_err(|error| errors::from_transport(&self.name, &error))?;
            if reply.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(reply);
            }
            let due = Instant::now() + retry_after(reply.headers());
            if due >= last_chance {
                // The caller's own retry must not come early either.
                tokio::time::sleep_until(last_chance).await;
                return Ok(reply);
            }
            drop(reply);
            tokio::time::sleep_until(due).await;
        }
    }

    pub(super) async fn read_success(&self, reply: Response<Body>) -> Result<String, CallError> {
        let status = reply.status();
        let body = Limited::new(reply.into_body(), self.max_reply_bytes).collect().await.map_err(|error| {
            if !error.is::<LengthLimitError>() {
                return errors::from_transport(&self.name, &*error);
            }
            self.too_large()
        })?;
        let text = String::from_utf8(body.to_bytes().into()).map_err(|error| self.garbled(&error))?;
        if !status.is_client_error() && !status.is_server_error() {
            return Ok(text);
        }
        self.unauthorized.fetch_or(status == StatusCode::UNAUTHORIZED, Ordering::Relaxed);
        // A proxy, or a path that is not served, answers in plain text.
        let plain = |_| Status::failure(text.trim(), "").with_code(status.as_u16());
        Err(errors::from_status(&self.name, &serde_json::from_str(&text).unwrap_or_else(plain)))
    }

    pub(super) fn garbled(&self, error: &dyn std::error::Error) -> CallError {
        ErrorCode::Unavailable.because(format!("{}: unreadable answer: {error}", self.name))
    }

    pub(super) fn too_large(&self) -> CallError {
        ErrorCode::Unavailable.because(format!("{}: the answer exceeds {} MiB", self.name, self.max_reply_bytes >> 20))
    }
}

/// With jitter, or all that were turned away together would come back together.
fn retry_after(headers: &HeaderMap) -> Duration {
    let seconds = headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
    Duration::from_secs(seconds.unwrap_or(0).max(1).into()) + Duration::from_millis(rand::random_range(0..500))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_throttled_request_waits_as_long_as_the_server_asks() {
        for (asked, seconds) in [("7", 7), ("0", 1), ("soon", 1)] {
            let headers = HeaderMap::from_iter([(header::RETRY_AFTER, asked.parse().unwrap())]);
            assert_eq!(retry_after(&headers).as_secs(), seconds);
        }
    }
}
