//! Cloud resources carry no tags, so these names are all that ties them to their objects.

pub const MACHINE_FINALIZER: &str = "ionoscloudmachine.infrastructure.cluster.x-k8s.io";
/// Earlier controllers held a Secret by this, followed by the UID of each IonosCloudCluster that used it.
pub const SECRET_FINALIZER_PREFIX: &str = "ionoscloudcluster.infrastructure.cluster.x-k8s.io/";
pub const PROVIDER_ID_PREFIX: &str = "ionos://";

pub fn provider_id(server: &str) -> String {
    format!("{PROVIDER_ID_PREFIX}{server}")
}

pub fn lan(namespace: &str, cluster: &str) -> String {
    format!("lan-{namespace}-{cluster}")
}

pub fn endpoint_block(namespace: &str, cluster: &str) -> String {
    format!("ipb-{namespace}-{cluster}")
}

pub fn failover_block(namespace: &str, deployment: &str) -> String {
    format!("fo-ipb-{namespace}-{deployment}")
}

/// It carries the server's mark. No Kubernetes name has an underscore.
pub fn boot_volume(machine: &str, namespace: &str, token: &str) -> String {
    format!("vol-{machine}_{namespace}_{token}")
}

/// The mark, as `<namespace>/<machine>`, and the token in a [`boot_volume`] name.
pub fn mark_in(volume: &str) -> Option<(String, &str)> {
    let (machine, rest) = volume.strip_prefix("vol-")?.split_once('_')?;
    let (namespace, token) = rest.split_once('_')?;
    Some((format!("{namespace}/{machine}"), token))
}

/// What earlier controllers called a boot volume.
pub fn unmarked_boot_volume(machine: &str) -> String {
    format!("vol-{machine}")
}

pub fn primary_nic(machine: &str) -> String {
    format!("nic-{machine}")
}

/// `network` is none for the primary NIC, and `family` is `ipv4` or `ipv6`.
pub fn claim(machine: &str, network: Option<u32>, family: &str) -> String {
    let network = network.map(|id| format!("-{id}")).unwrap_or_default();
    format!("nic-{machine}{network}-{family}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_boot_volumes_name_gives_back_its_mark_and_token() {
        assert_eq!(mark_in(&boot_volume("a-m1", "team", "1f")), Some(("team/a-m1".to_owned(), "1f")));
        assert_eq!([mark_in(&unmarked_boot_volume("m1")), mark_in("vol-a_b"), mark_in("pvc_a_b")], [None, None, None]);
    }
}
