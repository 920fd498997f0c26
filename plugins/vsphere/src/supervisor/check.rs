//! `capwasm check` in supervisor mode: the objects that VM Operator and the network operators would look for.

use super::foreign::{ClusterVirtualMachineImage, Network, StorageClass, Subnet, SubnetSet};
use super::foreign::{VirtualMachineClass, VirtualMachineImage};
use super::{ClusterPass, MachinePass, interfaces, network::NetworkProvider};
use super::{require_supervisor, virtual_machine, vm_operator};
use crate::api::supervisor::{Interfaces, VSphereCluster};
use crate::settings::MULTI_NETWORKS;
use capwasm_sdk::{Checklist, api, prelude::*};

pub fn cluster(pass: &ClusterPass, list: &mut Checklist) -> Result<()> {
    require_supervisor(pass)?;
    let provider = NetworkProvider::of(pass);
    list.extend(provider.violations(&pass.object));
    list.attempt("spec.network", provider.cluster_network(&pass.object)).map(drop)
}

pub fn machine(pass: &MachinePass, list: &mut Checklist) -> Result<()> {
    require_supervisor(pass)?;
    // Its VM exists, and outlasts its image.
    if pass.object.provider_id().is_some() {
        return Ok(());
    }
    let (spec, machine) = (&pass.object.spec, pass.machine()?);
    list.attempt("spec.naming.template", virtual_machine::generated_name(pass, machine.name()))?;
    list.attempt("spec.minHardwareVersion", virtual_machine::first_spec(pass, &machine))?;
    class(pass, "spec.className", &spec.class_name, list);
    let (own, shared) = (vm_operator::<VirtualMachineImage>(pass), vm_operator::<ClusterVirtualMachineImage>(pass));
    let images = image_names(own).and_then(|own| Ok([own, image_names(shared)?].concat()));
    look_up(list, "spec.imageName", "image", &spec.image_name, &images);
    storage_classes(pass, list);
    let own = spec.interfaces().cloned().unwrap_or_default();
    let has_subnet_set = pass.infra_cluster::<VSphereCluster>()?.spec.creates_subnet_set();
    list.extend(interfaces::violations(&own, NetworkProvider::of(pass), has_subnet_set, pass.is_on(MULTI_NETWORKS)));
    networks(&own, list);
    Ok(())
}

pub fn class(pass: &Pass<impl Resource>, field: &str, name: &str, list: &mut Checklist) {
    look_up(list, field, VirtualMachineClass::KIND, name, &names(vm_operator::<VirtualMachineClass>(pass)));
}

fn storage_classes(pass: &MachinePass, list: &mut Checklist) {
    let (spec, classes) = (&pass.object.spec, names(Api::<StorageClass>::local()));
    let volumes = spec.volumes.iter().enumerate();
    let of_volumes =
        volumes.map(|(index, volume)| (format!("spec.volumes[{index}].storageClass"), &volume.storage_class));
    for (field, name) in of_volumes.chain([("spec.storageClass".to_owned(), &spec.storage_class)]) {
        name.iter().for_each(|name| look_up(list, &field, "StorageClass", name, &classes));
    }
}

fn networks(own: &Interfaces, list: &mut Checklist) {
    let secondary = own.secondary.iter().enumerate().map(|(i, one)| (format!("secondary[{i}]"), &one.interface));
    for (place, interface) in own.primary.iter().map(|primary| ("primary".to_owned(), primary)).chain(secondary) {
        let reference = &interface.network_ref;
        let existing = match &*reference.kind {
            Network::KIND => names(Api::<Network>::local()),
            SubnetSet::KIND => names(Api::<SubnetSet>::local()),
            Subnet::KIND => names(Api::<Subnet>::local()),
            _ => continue,
        };
        let field = format!("spec.network.interfaces.{place}.networkRef.name");
        look_up(list, &field, &reference.kind, &reference.name, &existing);
    }
}

fn look_up(list: &mut Checklist, field: &str, what: &str, given: &str, existing: &Result<Vec<String>>) {
    match existing {
        Ok(existing) => _ = list.among(field, what, given, existing),
        Err(stop) => list.unchecked(field, stop),
    }
}

fn all<F: Resource>(api: Api<F>) -> Result<Vec<Object<F>>> {
    match api.typed_errors().list("") {
        Err(api::Error::KindNotServed(_)) => Ok(Vec::new()),
        other => Ok(other?),
    }
}

fn names<F: Resource>(api: Api<F>) -> Result<Vec<String>> {
    Ok(all(api)?.into_iter().map(|object| object.metadata.name).collect())
}

/// VM Operator also takes an image's display name.
fn image_names<F: Resource>(api: Api<F>) -> Result<Vec<String>> {
    let both = |image: &Object<F>| {
        [Some(image.name()), image.json()["status"]["name"].as_str()].map(|name| name.map(str::to_owned))
    };
    Ok(all(api)?.iter().flat_map(both).flatten().collect())
}
