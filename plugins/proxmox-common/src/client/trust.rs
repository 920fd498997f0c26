//! Which certificates the endpoint may have.

use super::{Attempt, Client};
use capwasm_sdk::http::ErrorCode;
use capwasm_sdk::prelude::*;

const REMEMBERED_SECONDS: u32 = 3600;

pub enum Trust {
    Given(http::Trust),
    /// The Secret says nothing, as those for the upstream providers seldom do. The certificate is checked unless the grant
    /// allows otherwise.
    AsGranted,
}

impl Trust {
    /// From a Secret's switch `insecure`, and the authorities that it names.
    pub fn new(is_insecure: Option<bool>, authorities: Option<http::Trust>) -> Self {
        match (is_insecure, authorities) {
            (Some(true), _) => Self::Given(http::Trust::unchecked()),
            (None, None) => Self::AsGranted,
            (_, authorities) => Self::Given(authorities.unwrap_or_default()),
        }
    }
}

impl Client {
    pub(super) fn transmit(&self, request: http::Request) -> Attempt<http::Response> {
        if let Trust::Given(trust) = &self.trust {
            return Ok(request.trust(trust.clone()).send()?);
        }
        // Spares each request a handshake that is known to fail.
        let key = format!("public/unchecked/{}", cache::key(&[&self.base]));
        if cache::get(&key).is_none() {
            match request.send() {
                Err(error) if error.code == ErrorCode::Untrusted => cache::set(&key, "true", REMEMBERED_SECONDS),
                result => return Ok(result?),
            }
        }
        // If the grant refuses this, the host says what to add to it.
        let result = request.trust(http::Trust::unchecked()).send();
        if result.as_ref().is_err_and(|error| error.code == ErrorCode::Denied) {
            cache::remove(&key);
        }
        Ok(result?)
    }
}
