//! Storage policies, and the datastores that suit them.

use super::error::{Error, NameProblem, Result, unexpected};
use super::inventory::LOOKUP_SECONDS;
use super::properties::Query;
use super::soap::{Service, method};
use super::xml::{Element, Ref};
use super::{Name, VCenter};

impl VCenter {
    /// The ID of the storage policy of that name.
    pub fn storage_policy(&self, name: Name) -> Result<String> {
        let (field, name) = (name.field, name.text());
        self.remember(&["policy", field, name], LOOKUP_SECONDS, || {
            let policies = self.storage_policies()?;
            let policy = policies.all("returnval").find(|policy| policy.text_at("name") == name).ok_or_else(|| {
                let message = format!("{field}: no storage policy is named {name:?}");
                Error::unresolved(NameProblem::StoragePolicyNotFound, message)
            })?;
            Ok(policy.text_at("profileId.uniqueId").to_owned())
        })
    }

    pub(super) fn storage_policy_names(&self) -> Result<Vec<String>> {
        Ok(self.storage_policies()?.all("returnval").map(|policy| policy.text_at("name").to_owned()).collect())
    }

    fn storage_policies(&self) -> Result<Element> {
        let (manager, _) = self.policy_services()?;
        let query = method("PbmQueryProfile", &manager)
            .with(Element::new("resourceType").field("resourceType", "STORAGE"))
            .field("profileCategory", "REQUIREMENT");
        let ids = self.call_service(Service::StoragePolicy, &query)?;
        let ids = ids.all("returnval").map(|id| profile_id("profileIds", id.text_at("uniqueId")));
        self.call_service(Service::StoragePolicy, &method("PbmRetrieveContent", &manager).with_all(ids))
    }

    /// The datastores that the pool's hosts can put a VM on now.
    pub fn usable_datastores(&self, pool: &Ref) -> Result<Vec<Ref>> {
        self.remember(&["datastores", &pool.id], LOOKUP_SECONDS, || {
            let query = Query::new(pool)
                .follow("ResourcePool", "owner")
                .follow("ComputeResource", "datastore")
                .properties("Datastore", &["summary.accessible", "summary.maintenanceMode"]);
            let usable = self.retrieve(&query)?.into_iter().filter(|datastore| {
                datastore.text("summary.accessible") == "true"
                    && matches!(datastore.text("summary.maintenanceMode"), "" | "normal")
            });
            Ok(usable.map(|datastore| datastore.object).collect())
        })
    }

    /// Those of the datastores that satisfy the policy.
    pub fn compatible_datastores(&self, policy: &str, datastores: &[Ref]) -> Result<Vec<Ref>> {
        if datastores.is_empty() {
            return Ok(Vec::new());
        }
        let ids = || datastores.iter().map(|datastore| datastore.id.as_str());
        let question: Vec<_> = ["compatible", policy].into_iter().chain(ids()).collect();
        self.remember(&question, LOOKUP_SECONDS, || {
            let hubs = ids().map(|id| Element::new("hubsToSearch").field("hubType", "Datastore").field("hubId", id));
            let requirement = Element::new("placementSubjectRequirement")
                .typed("PbmPlacementCapabilityProfileRequirement")
                .with(profile_id("profileId", policy));
            let check = method("PbmCheckRequirements", &self.policy_services()?.1).with_all(hubs).with(requirement);
            Ok(without_objections(datastores, &self.call_service(Service::StoragePolicy, &check)?))
        })
    }

    /// The profile manager and the placement solver.
    fn policy_services(&self) -> Result<(Ref, Ref)> {
        self.remember(&["policy services"], 60 * LOOKUP_SECONDS, || {
            let call = method("PbmRetrieveServiceContent", &Ref::new("PbmServiceInstance", "ServiceInstance"));
            let content = self.call_service(Service::StoragePolicy, &call)?;
            let object = |path| content.get(path).and_then(Element::to_ref).ok_or_else(|| unexpected(path));
            Ok((object("returnval.profileManager")?, object("returnval.placementSolver")?))
        })
    }
}

fn profile_id(name: &str, id: &str) -> Element {
    Element::new(name).field("uniqueId", id)
}

fn without_objections(datastores: &[Ref], results: &Element) -> Vec<Ref> {
    let passed = |datastore: &&Ref| {
        results
            .all("returnval")
            .any(|result| result.text_at("hub.hubId") == datastore.id && result.get("error").is_none())
    };
    datastores.iter().filter(passed).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_datastore_is_compatible_only_if_it_was_asked_about_and_has_no_error() {
        let result = |id| Element::new("returnval").with(Element::new("hub").field("hubId", id));
        let results =
            Element::new("r").with(result("good")).with(result("bad").field("error", "")).with(result("other"));
        let asked = ["good", "bad", "unanswered"].map(|id| Ref::new("Datastore", id));
        assert_eq!(without_objections(&asked, &results), asked[..1]);
    }
}
