//! The IPv4 address behind a control-plane endpoint.

use capwasm_sdk::prelude::*;
use std::net::IpAddr;

pub const FIELD: &str = "spec.controlPlaneEndpoint.host";

pub fn ipv4(host: &str) -> Result<String> {
    let addresses = match host.parse() {
        Ok(address) => vec![address],
        Err(_) => http::resolve(host).map_err(|stop| stop.context(format_args!("resolving {FIELD}")))?,
    };
    lowest_ipv4(&addresses)
        .ok_or_else(|| Stop::transient("InvalidEndpoint", format!("{FIELD}: {host} has no IPv4 address")))
}

/// Every machine must choose the same one, in whatever order a resolver answers.
fn lowest_ipv4(addresses: &[IpAddr]) -> Option<String> {
    addresses.iter().filter(|address| address.is_ipv4()).min().map(IpAddr::to_string)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_numerically_lowest_ipv4_address_is_chosen() {
        let addresses = ["::1", "192.0.2.10", "192.0.2.9"].map(|address| address.parse().unwrap());
        assert_eq!(super::lowest_ipv4(&addresses).as_deref(), Some("192.0.2.9"));
        assert_eq!(super::lowest_ipv4(&addresses[..1]), None);
    }
}
