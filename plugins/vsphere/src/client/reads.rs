//! The requests that change nothing in vCenter.

use super::library::{ITEMS, LIBRARIES, OVF_PACKAGES, VM_TEMPLATES};
use super::modules::MODULES;
use super::rest::SESSION;
use super::tags::TAGGING;
use capwasm_sdk::descriptor::ReadRule;

pub fn reads() -> Vec<ReadRule> {
    let rest = |method, path: &str| ReadRule::new(method, &format!("/rest{path}"));
    vec![
        ReadRule::new("POST", "/**/sdk").soap(&[
            "RetrieveServiceContent",
            "Login",
            "RetrievePropertiesEx",
            "ContinueRetrievePropertiesEx",
            "FindByUuid",
            "FindAllByUuid",
            "FindChild",
            "FindByInventoryPath",
            "HasPrivilegeOnEntities",
            "RecommendDatastores",
        ]),
        ReadRule::new("POST", "/pbm").soap(&[
            "PbmRetrieveServiceContent",
            "PbmQueryProfile",
            "PbmRetrieveContent",
            "PbmCheckRequirements",
        ]),
        rest("POST", SESSION),
        rest("GET", &format!("{TAGGING}/tag/*")),
        rest("GET", &format!("{TAGGING}/category/*")),
        rest("POST", &format!("{TAGGING}/tag-association")).query("~action", &["list-attached-tags"]),
        rest("GET", MODULES),
        rest("GET", &format!("{MODULES}/vm/*/members")),
        rest("GET", &format!("{LIBRARIES}/**")),
        rest("POST", LIBRARIES).query("~action", &["find"]),
        rest("POST", ITEMS).query("~action", &["find"]),
        rest("GET", &format!("{VM_TEMPLATES}/*")),
        rest("POST", &format!("{OVF_PACKAGES}/*")).query("~action", &["filter"]),
    ]
}
