//! A host's mark is its `spec.consumerRef`.

use crate::api::host::{BareMetalHost, Consumer};
use crate::api::machine::Metal3Machine;
use capwasm_sdk::{Inventory, prelude::*};

/// The hosts of the cluster's namespace, which are all that its machines can take.
pub fn list(inventory: &mut Inventory) -> Result<()> {
    for host in Api::<BareMetalHost>::local().scan("")? {
        let host = host?;
        if let Some(Consumer { namespace, name, .. }) = host.spec.consumer::<Metal3Machine>() {
            let (id, mark) = (format!("{}/{}", host.namespace(), host.name()), format!("{namespace}/{name}"));
            // No unique ID: a machine's deletion gives back every host that names it.
            inventory.add::<Metal3Machine>(BareMetalHost::KIND, id, host.name(), &mark, None);
        }
    }
    Ok(())
}
