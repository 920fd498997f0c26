//! The objects in vCenter that a VM's spec names.

use crate::api::CloneSpec;
use crate::client::{LibraryItem, Name, ObjectType, Ref, Result, Template, VCenter};
use capwasm_sdk::Stop;

/// What a VM is made from.
pub enum Source {
    Template(Box<Template>),
    /// The ID of an OVF package in a content library.
    Ovf(String),
}

impl From<Template> for Source {
    fn from(template: Template) -> Self {
        Self::Template(Box::new(template))
    }
}

pub fn datacenter(spec: &CloneSpec) -> Name<'_> {
    Name::new("spec.datacenter", spec.datacenter.as_deref())
}

pub fn template_name(spec: &CloneSpec) -> Name<'_> {
    Name::new("spec.template", &*spec.template)
}

pub fn library_name(spec: &CloneSpec) -> Option<Name<'_>> {
    spec.content_library.as_deref().map(|name| Name::new("spec.contentLibrary", name))
}

pub fn source(spec: &CloneSpec, vcenter: &VCenter) -> Result<Source> {
    let name = template_name(spec);
    let Some(library) = library_name(spec) else { return vcenter.template(datacenter(spec), name).map(Source::from) };
    match vcenter.library_item(library, name)? {
        LibraryItem::VmTemplate(template) => vcenter.template_at(&template).map(Source::from),
        LibraryItem::Ovf(item) => Ok(Source::Ovf(item)),
        LibraryItem::Other(kind) => {
            let problem = format!("the library item is of type {kind:?}, and neither an OVF package nor a VM template");
            Err(Stop::invalid_spec(name.field, problem).into())
        }
    }
}

pub fn folder_name(spec: &CloneSpec) -> Name<'_> {
    Name::new("spec.folder", spec.folder.as_deref())
}

pub fn folder(spec: &CloneSpec, vcenter: &VCenter) -> Result<Ref> {
    vcenter.find(ObjectType::Folder, datacenter(spec), folder_name(spec))
}

pub fn pool_name(spec: &CloneSpec) -> Name<'_> {
    Name::new("spec.resourcePool", spec.resource_pool.as_deref())
}

pub fn pool(spec: &CloneSpec, vcenter: &VCenter) -> Result<Ref> {
    vcenter.find(ObjectType::ResourcePool, datacenter(spec), pool_name(spec))
}

pub fn datastore_name(spec: &CloneSpec) -> Name<'_> {
    Name::new("spec.datastore", spec.datastore.as_deref())
}

pub fn datastore(spec: &CloneSpec, vcenter: &VCenter) -> Result<Ref> {
    vcenter.find(ObjectType::Datastore, datacenter(spec), datastore_name(spec))
}

pub fn datastore_cluster_name(spec: &CloneSpec) -> Option<Name<'_>> {
    spec.datastore_cluster.as_deref().map(|name| Name::new("spec.datastoreCluster", name))
}

pub fn network_field(card: usize) -> String {
    format!("spec.network.devices[{card}].networkName")
}

pub fn storage_policy_name(spec: &CloneSpec) -> Option<Name<'_>> {
    spec.storage_policy_name.as_deref().map(|name| Name::new("spec.storagePolicyName", name))
}

pub fn storage_policy(spec: &CloneSpec, vcenter: &VCenter) -> Result<Option<String>> {
    storage_policy_name(spec).map(|name| vcenter.storage_policy(name)).transpose()
}

pub fn encryption_policy_name(spec: &CloneSpec) -> Option<Name<'_>> {
    spec.crypto_profile.as_deref().map(|name| Name::new("spec.cryptoProfile", name))
}
