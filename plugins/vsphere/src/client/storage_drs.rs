//! Asking Storage DRS where in a datastore cluster a new VM should go.

use super::VCenter;
use super::error::{Result, unexpected};
use super::soap::method;
use super::xml::{Element, Ref};
use capwasm_sdk::Stop;
use std::cmp::Reverse;

/// A VM that is about to be made.
pub struct NewVm<'a> {
    pub name: &'a str,
    pub folder: &'a Ref,
    pub pool: &'a Ref,
    /// `None` if it is no clone.
    pub template: Option<&'a Ref>,
}

impl VCenter {
    /// At least one datastore, the best first. Nothing is reserved, and no other VM is moved to make room.
    pub fn recommended_datastores(&self, cluster: &Ref, vm: &NewVm) -> Result<Vec<Ref>> {
        let manager = self.content()?.storage_manager.as_ref().ok_or_else(|| unexpected("Storage DRS"))?;
        let reply = self.call(&method("RecommendDatastores", manager).with(placement_spec(cluster, vm)))?;
        let result = reply.get("returnval").ok_or_else(|| unexpected("the recommendations"))?;
        let datastores = by_rating(result);
        if datastores.is_empty() {
            let cause = result.get("drsFault.faultsByVm.fault.localizedMessage");
            let message = format!(
                "Storage DRS has no room for the VM{}",
                cause.map_or(String::new(), |why| format!(": {}", why.text))
            );
            return Err(Stop::transient("NoDatastoreRecommended", message).into());
        }
        Ok(datastores)
    }
}

fn placement_spec(cluster: &Ref, vm: &NewVm) -> Element {
    let selection = Element::new("podSelectionSpec")
        .with(Element::new("initialVmConfig").reference("storagePod", cluster))
        .reference("storagePod", cluster);
    let spec = Element::new("storageSpec");
    let spec = match vm.template {
        Some(template) => {
            let location = Element::new("location").reference("pool", vm.pool);
            let clone = Element::new("cloneSpec").with(location).field("template", false).field("powerOn", false);
            spec.field("type", "clone")
                .reference("vm", template)
                .with(selection)
                .with(clone)
                .field("cloneName", vm.name)
        }
        None => spec.field("type", "create").with(selection).with(Element::new("configSpec").field("name", vm.name)),
    };
    spec.reference("resourcePool", vm.pool).reference("folder", vm.folder).field("disallowPrerequisiteMoves", true)
}

fn by_rating(result: &Element) -> Vec<Ref> {
    let mut recommendations: Vec<_> = result.all("recommendations").collect();
    recommendations.sort_by_key(|one| Reverse(one.text_at("rating").parse::<i32>().ok()));
    let destination = |one: &Element| {
        one.all("action").find(|action| action.type_name() == "StoragePlacementAction")?.get("destination")?.to_ref()
    };
    recommendations.into_iter().filter_map(destination).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_rating_comes_first_and_other_actions_do_not_count() {
        let recommendation = |rating, action, id| {
            let action = Element::new("action").typed(action).reference("destination", &Ref::new("Datastore", id));
            Element::new("recommendations").field("rating", rating).with(action)
        };
        let result = Element::new("returnval")
            .with(recommendation(2, "StoragePlacementAction", "fair"))
            .with(recommendation(5, "StorageMigrationAction", "another VM's"))
            .with(recommendation(4, "StoragePlacementAction", "good"));
        assert_eq!(by_rating(&result), ["good", "fair"].map(|id| Ref::new("Datastore", id)));
    }
}
