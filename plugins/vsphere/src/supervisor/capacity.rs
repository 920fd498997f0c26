//! The supervisor VSphereMachineTemplate: what one of its machines would offer, from its class and its image.

use super::foreign::{ClusterVirtualMachineImage, VirtualMachineClass};
use super::{check, require_supervisor, vm_operator};
use crate::api::supervisor::VSphereMachineTemplate;
use capwasm_sdk::names::is_object_name;
use capwasm_sdk::{Capacity, Checklist, prelude::*};

impl Reconcile for VSphereMachineTemplate {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        require_supervisor(pass)?;
        let Some(spec) = &pass.object.spec.template.spec else { return Ok(()) };
        let class = vm_operator::<VirtualMachineClass>(pass).get(&spec.class_name)?.ok_or_else(|| {
            let message = format!("spec.template.spec.className: VirtualMachineClass {} not found", spec.class_name);
            Stop::transient("ClassNotFound", message)
        })?;
        let hardware = [("cpu", class.spec.hardware.cpus), ("memory", class.spec.hardware.memory)];
        let resources = hardware.into_iter().filter_map(|(name, amount)| Some((name.to_owned(), amount?.to_string())));
        // It may also be a display name, or a namespace's image.
        let images = vm_operator::<ClusterVirtualMachineImage>(pass);
        let image = if is_object_name(&spec.image_name) { images.get(&spec.image_name)? } else { None };
        let property = |key: &str, known: &[&str]| {
            let property =
                image.as_ref()?.status.vmware_system_properties.iter().find(|property| property.key == key)?;
            Some(property.value.to_lowercase()).filter(|value| known.contains(&value.as_str()))
        };
        pass.set_capacity(Capacity {
            resources: resources.collect(),
            architecture: property("vmware-system.tkr.os-arch", &["amd64", "arm64", "s390x", "ppc64le"]),
            operating_system: property("vmware-system.tkr.os-type", &["linux", "windows"]),
        });
        Ok(())
    }

    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        require_supervisor(pass)?;
        if let Some(spec) = &pass.object.spec.template.spec {
            check::class(pass, "spec.template.spec.className", &spec.class_name, list);
        }
        Ok(())
    }
}
