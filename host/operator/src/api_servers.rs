//! The names and addresses that have led to the management cluster's API servers.

use std::sync::OnceLock;
use url::Host;

/// It only grows, and seldom, so that passes can borrow it without a lock.
pub struct ApiServers {
    hosts: Vec<Host>,
    later: OnceLock<Box<Self>>,
}

impl ApiServers {
    pub fn new(hosts: Vec<Host>) -> Self {
        Self { hosts, later: OnceLock::new() }
    }

    pub fn hosts(&self) -> &[Host] {
        &self.latest().hosts
    }

    pub fn add(&self, mut found: Vec<Host>) {
        let latest = self.latest();
        found.retain(|host| !latest.hosts.contains(host));
        if !found.is_empty() {
            let _ = latest.later.set(Self::new([&latest.hosts[..], &found].concat()).into());
        }
    }

    fn latest(&self) -> &Self {
        std::iter::successors(Some(self), |one| one.later.get().map(Box::as_ref)).last().unwrap_or(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_addresses_join_the_known_ones() {
        let hosts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| Host::parse(text).unwrap()));
        let known = ApiServers::new(hosts(&["192.0.2.1"]));
        for found in [&["192.0.2.1", "192.0.2.2"][..], &[], &["192.0.2.3", "192.0.2.2"]] {
            known.add(hosts(found));
        }
        assert_eq!(known.hosts(), hosts(&["192.0.2.1", "192.0.2.2", "192.0.2.3"]));
    }
}
