//! Names of objects and cloud resources. Existing clusters depend on them.

use md5::{Digest, Md5};

/// On a CloudStackMachine: the name of its CloudStackFailureDomain.
pub const FAILURE_DOMAIN_LABEL: &str = "cloudstackfailuredomain.infrastructure.cluster.x-k8s.io/name";
/// In a VM's details: the namespace and name of its CloudStackMachine.
pub const MARK_DETAIL: &str = "capi-machine";
/// In a VM's details: tells it from the VM of a namesake, such as one in another management cluster.
pub const TOKEN_DETAIL: &str = "capi-machine-uid";
const DESCRIPTION_PREFIX: &str = "Created by Cluster API for cluster ";

/// Marks a cluster's load balancer rules and affinity groups as its own, in the very command that creates them.
pub fn description(namespace: &str, cluster: &str) -> String {
    format!("{DESCRIPTION_PREFIX}{namespace}/{cluster}")
}

/// The namespace and name of the cluster in a [`description`].
pub fn described_cluster(description: &str) -> Option<&str> {
    description.strip_prefix(DESCRIPTION_PREFIX)
}

/// CloudStack's database ignores case and trailing blanks.
pub fn is_reserved_detail(key: &str) -> bool {
    [MARK_DETAIL, TOKEN_DETAIL].iter().any(|reserved| key.trim().eq_ignore_ascii_case(reserved))
}

pub fn failure_domain(domain: &str, cluster: &str) -> String {
    format!("{:x}", Md5::new().chain_update(domain).chain_update(cluster).finalize())
}

pub fn isolated_network(infra_cluster: &str, network: &str) -> String {
    let mut name = format!("{infra_cluster}-");
    let mut in_run = false;
    for character in network.to_lowercase().chars() {
        let allowed = character.is_ascii_alphanumeric() || character == '-';
        if allowed || !in_run {
            name.push(if allowed { character } else { '-' });
        }
        in_run = !allowed;
    }
    // A name that still ends in a hyphen after one is dropped was never valid, so all of them can go.
    name.trim_end_matches('-').to_owned()
}

/// The name of a cluster's entry in CloudStack's Kubernetes service.
pub fn kubernetes_entry(cluster: &str, infra_cluster: &str, infra_cluster_uid: &str) -> String {
    format!("{cluster} - {infra_cluster} - {infra_cluster_uid}")
}

/// `owner` is the kind of a control plane, or the name and UID of a MachineSet.
pub fn affinity_group(cluster: &str, cluster_uid: &str, affinity: &str, owner: &str, domain: &str) -> String {
    format!("{cluster}-{cluster_uid}-{affinity}Affinity-{owner}-{domain}")
}

/// Whether a name has the shape that [`affinity_group`] gives it for that cluster, which no person would choose.
pub fn is_generated_affinity_group(name: &str, cluster: &str) -> bool {
    let name = name.to_lowercase();
    let Some(rest) = name.strip_prefix(&format!("{cluster}-")) else { return false };
    let mut parts = rest.split('-');
    let uid = parts.by_ref().take(5).filter(|part| part.bytes().all(|byte| byte.is_ascii_hexdigit()));
    uid.map(str::len).eq([8, 4, 4, 4, 12]) && matches!(parts.next(), Some("proaffinity" | "antiaffinity"))
}

pub fn is_valid_vm_name(name: &str) -> bool {
    name.len() <= 63
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && !name.ends_with('-')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_domain_is_named_by_a_hash() {
        assert_eq!(failure_domain("failure-domain-1", "capc-cluster"), "e146065e3fcde3e28804d45cb6e45297");
    }

    #[test]
    fn each_run_of_other_characters_in_a_network_name_becomes_one_hyphen() {
        assert_eq!(isolated_network("c.1", "My Net_(é)-2!"), "c.1-my-net--2");
        assert_eq!(isolated_network("c", "a-?"), "c-a");
    }

    #[test]
    fn only_names_with_the_clusters_name_and_a_uid_count_as_generated() {
        let name = affinity_group("c", "0f8fad5b-d9cb-469f-a165-70867728950e", "Anti", "KubeadmControlPlane", "fd");
        assert_eq!(name, "c-0f8fad5b-d9cb-469f-a165-70867728950e-AntiAffinity-KubeadmControlPlane-fd");
        assert!(is_generated_affinity_group(&name, "c") && is_generated_affinity_group(&name.to_lowercase(), "c"));
        assert!(!is_generated_affinity_group("my-AntiAffinity-group", "my"));
        assert!(!is_generated_affinity_group(&name, "d") && !is_generated_affinity_group(&format!("d-{name}"), "d"));
    }

    #[test]
    fn vm_names_are_host_names_that_start_with_a_letter() {
        assert!(is_valid_vm_name("a") && is_valid_vm_name("md-0-x1") && is_valid_vm_name(&"a".repeat(63)));
        for name in ["", "0a", "-a", "a-", "a.b", &"a".repeat(64)] {
            assert!(!is_valid_vm_name(name), "{name}");
        }
    }
}
