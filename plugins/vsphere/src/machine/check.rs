//! `capwasm check` for a VSphereMachine.

use super::vm_object;
use crate::api::VSphereMachine;
use crate::vm;
use crate::zone::Placement;
use capwasm_sdk::{Checklist, prelude::*};

pub fn machine(pass: &Pass<VSphereMachine>, list: &mut Checklist) -> Result<()> {
    // Its VM exists, and outlasts its template.
    if pass.object.provider_id().is_some() {
        return Ok(());
    }
    let machine = pass.machine()?;
    list.attempt("spec.naming.template", vm_object::generated_name(&pass.object, machine.name()))?;
    let placement = match Placement::zone_of(&machine)?.map(|zone| Placement::checked(zone, list)).transpose()? {
        // Without a usable failure domain, nothing says where to look.
        Some(None) => return Ok(()),
        found => found.flatten(),
    };
    vm::check::new_vm(pass, &vm_object::placed_spec(&pass.object, placement.as_ref()), placement.as_ref(), list)
}
