//! The requests that change nothing. They are named one by one, since some other GETs give access to a server's console.

use super::BASE_PATH;
use capwasm_sdk::descriptor::ReadRule;

const PATHS: &[&str] = &[
    "contracts",
    "datacenters",
    "datacenters/*",
    "datacenters/*/lans",
    "datacenters/*/lans/*",
    "datacenters/*/servers",
    "datacenters/*/servers/*",
    "datacenters/*/volumes",
    "images",
    "images/*",
    "ipblocks",
    "ipblocks/*",
    "labels",
    "locations",
    "requests",
    "requests/*",
    "requests/*/status",
    "snapshots/*",
];

pub fn reads() -> Vec<ReadRule> {
    PATHS.iter().map(|path| ReadRule::new("GET", &format!("/**{BASE_PATH}/{path}"))).collect()
}
