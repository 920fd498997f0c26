use capwasm_sdk::descriptor::ReadRule;

const PATHS: [&str; 17] = [
    "access/permissions",
    "cluster/nextid",
    "cluster/resources",
    "nodes",
    "nodes/*/certificates/info",
    "nodes/*/dns",
    "nodes/*/network",
    "nodes/*/qemu",
    "nodes/*/qemu/*/agent/*",
    "nodes/*/qemu/*/config",
    "nodes/*/qemu/*/snapshot",
    "nodes/*/qemu/*/status/current",
    "nodes/*/query-url-metadata",
    "nodes/*/storage/*/content",
    "nodes/*/tasks/**",
    "pools",
    // Both the datacenter's list and a node's.
    "storage",
];

/// The client's requests that change nothing. Behind a proxy, the API may be at any path.
pub fn reads() -> Vec<ReadRule> {
    let gets = PATHS.iter().map(|path| ReadRule::new("GET", &format!("/**/{path}")));
    gets.chain([ReadRule::new("POST", "/**/access/ticket")]).collect()
}
