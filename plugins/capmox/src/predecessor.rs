//! ionos-cloud/cluster-api-provider-proxmox, for `capwasm adopt`.

use crate::api::ProxmoxCluster;
use crate::connection::{AUTHORITIES_SETTING, INSECURE_SETTING, NAMESPACE_SETTING, TRUE_WORDS, UPSTREAM_NAMESPACE};
use crate::machine::CLAIM_FINALIZER;
use capwasm_sdk::Resource;
use capwasm_sdk::descriptor::{EndpointSource, Knob, Predecessor};

pub fn upstream() -> Predecessor {
    let api =
        EndpointSource::new(ProxmoxCluster::group_kind(), "url").unchecked_when(&[("insecure", ""), ("root_ca", "")]);
    let spellings = |word: &&str| [word.to_string(), word.to_uppercase(), word[..1].to_uppercase() + &word[1..]];
    let words = std::collections::BTreeSet::from_iter(TRUE_WORDS.iter().flat_map(spellings));
    let predecessor = Predecessor {
        namespace_setting: Some(NAMESPACE_SETTING.into()),
        unknown_claim_finalizer: Some(CLAIM_FINALIZER.into()),
        ..Predecessor::new("v0.7.0", UPSTREAM_NAMESPACE, "controller-leader-elect-capmox")
    };
    predecessor
        .setting(INSECURE_SETTING, Knob::Flag("proxmox-insecure".into()))
        .setting(AUTHORITIES_SETTING, Knob::File("proxmox-root-cert-file".into()))
        .endpoint(words.iter().fold(api, |api, word| api.unchecked_when(&[("insecure", word)])))
}
