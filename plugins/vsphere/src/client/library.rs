//! Content libraries, and the deployment of their OVF packages.

use super::error::{Error, NameProblem, Result, unexpected};
use super::inventory::LOOKUP_SECONDS;
use super::{Name, Ref, VCenter};
use capwasm_sdk::{http::encode, names::is_uuid};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) const LIBRARIES: &str = "/com/vmware/content/library";
pub(super) const ITEMS: &str = "/com/vmware/content/library/item";
pub(super) const VM_TEMPLATES: &str = "/vcenter/vm-template/library-items";
pub(super) const OVF_PACKAGES: &str = "/com/vmware/vcenter/ovf/library-item";

/// Each name costs a request.
const MAX_NAMES: usize = 100;

#[derive(Serialize, Deserialize)]
pub enum LibraryItem {
    /// The template in the inventory that holds the item's current version.
    VmTemplate(Ref),
    /// The item's ID.
    Ovf(String),
    /// Its type, such as `iso`.
    Other(String),
}

/// What vCenter tells of an OVF package before it is deployed.
#[derive(Serialize, Deserialize)]
pub struct OvfSummary {
    /// The names of the networks that it needs.
    pub networks: Vec<String>,
    /// False proves nothing: only a VM that has an entry in its advanced configuration shows.
    pub has_several_vms: bool,
}

/// A new VM with the package's own hardware, left powered off.
pub struct DeployRequest<'a> {
    pub item: &'a str,
    pub name: String,
    pub notes: String,
    pub folder: Ref,
    pub pool: Ref,
    pub datastore: Ref,
    /// The package's names for its networks, and the one network that they are all mapped to.
    pub networks: (Vec<String>, Option<Ref>),
}

pub enum Deployment {
    /// A VM or, from a package of several, a vApp.
    Made(Ref),
    Failed(String),
    /// vCenter answers only at the end, which usually comes later than a request may last.
    Unanswered,
}

/// A library or an item.
#[derive(Deserialize)]
struct Description {
    name: String,
    #[serde(default)]
    r#type: String,
    #[serde(default)]
    library_id: String,
}

impl VCenter {
    /// Each of the two is given by its name or its ID.
    pub fn library_item(&self, library: Name, item: Name) -> Result<LibraryItem> {
        self.remember(&["library item", library.text(), item.text()], LOOKUP_SECONDS, || {
            let (library, _) = self.only_in_library(LIBRARIES, None, library)?;
            let (id, item) = self.only_in_library(ITEMS, Some(&library), item)?;
            Ok(match &*item.r#type {
                "ovf" => LibraryItem::Ovf(id),
                "vm-template" => {
                    let info: Value = self.get(&format!("{VM_TEMPLATES}/{}", encode(&id)))?.unwrap_or_default();
                    let template = info["vm_template"].as_str().ok_or_else(|| unexpected("the item's template"))?;
                    LibraryItem::VmTemplate(Ref::new("VirtualMachine", template))
                }
                _ => LibraryItem::Other(item.r#type),
            })
        })
    }

    /// The names of a library's items or, given none, of the libraries.
    pub(super) fn names_in_library(&self, library: Option<&str>) -> Result<Vec<String>> {
        let (collection, query) = match library {
            Some(library) => (ITEMS, format!("?library_id={}", encode(library))),
            None => (LIBRARIES, String::new()),
        };
        let ids: Option<Vec<String>> = self.get(&format!("{collection}{query}"))?.flatten();
        let described = ids.into_iter().flatten().take(MAX_NAMES).map(|id| self.describe_in_library(collection, &id));
        described.filter_map(Result::transpose).map(|found| Ok(found?.name)).collect()
    }

    fn only_in_library(&self, collection: &str, library: Option<&str>, name: Name) -> Result<(String, Description)> {
        let (field, text) = (name.field, name.text());
        let mut spec = json!({"name": text});
        library.into_iter().for_each(|library| spec["library_id"] = json!(library));
        let ids: Option<Option<Vec<String>>> =
            self.post(&format!("{collection}?~action=find"), json!({"spec": spec}))?;
        let mut ids = ids.ok_or_else(|| unexpected("the result of a search"))?.unwrap_or_default();
        if ids.len() > 1 {
            let message = format!("{field}: several are named {text:?}, so give one of the IDs {}", ids.join(", "));
            return Err(Error::unresolved(NameProblem::Ambiguous, message));
        }
        if let Some(id) = ids.pop().or_else(|| is_uuid(text).then(|| text.to_owned()))
            && let Some(found) = self.describe_in_library(collection, &id)?
            && library.is_none_or(|library| library == found.library_id)
        {
            return Ok((id, found));
        }
        Err(match library {
            Some(library) => Error::unresolved(
                NameProblem::LibraryItemNotFound(library.to_owned()),
                format!("{field}: the content library has no item {text:?}"),
            ),
            None => Error::unresolved(
                NameProblem::LibraryNotFound,
                format!("{field}: the account sees no content library {text:?}"),
            ),
        })
    }

    fn describe_in_library(&self, collection: &str, id: &str) -> Result<Option<Description>> {
        self.get(&format!("{collection}/id:{}", encode(id)))
    }

    pub fn ovf_summary(&self, item: &str, pool: &Ref) -> Result<OvfSummary> {
        self.remember(&["OVF summary", item], LOOKUP_SECONDS, || {
            let path = format!("{OVF_PACKAGES}/id:{}?~action=filter", encode(item));
            let summary: Option<Value> = self.post(&path, json!({"target": {"resource_pool_id": pool.id}}))?;
            let summary = summary.ok_or_else(|| unexpected("the OVF package"))?;
            let parameters = summary["additional_params"].as_array().into_iter().flatten();
            let entries = parameters.filter_map(|parameter| parameter["extra_configs"].as_array()).flatten();
            let vms = BTreeSet::from_iter(entries.filter_map(|entry| entry["virtual_system_id"].as_str()));
            let networks = Vec::deserialize(&summary["networks"]).unwrap_or_default();
            Ok(OvfSummary { networks, has_several_vms: vms.len() > 1 })
        })
    }

    /// An error means that nothing was made.
    pub fn deploy(&self, request: &DeployRequest) -> Result<Deployment> {
        let (names, network) = &request.networks;
        let mappings = network.iter().flat_map(|to| names.iter().map(|name| json!({"key": name, "value": to.id})));
        let body = json!({
            "target": {"resource_pool_id": request.pool.id, "folder_id": request.folder.id},
            "deployment_spec": {
                "name": request.name,
                "annotation": request.notes,
                "accept_all_EULA": true,
                "default_datastore_id": request.datastore.id,
                "storage_provisioning": "thin",
                "network_mappings": mappings.collect::<Vec<_>>(),
            },
        });
        match self.post(&format!("{OVF_PACKAGES}/id:{}?~action=deploy", encode(request.item)), body) {
            Ok(Some(result)) => Ok(outcome(&result)),
            Ok(None) => Ok(Deployment::Failed("the library item is gone".to_owned())),
            Err(Error::NoAnswer(_)) => {
                self.answered.set(Some(true));
                Ok(Deployment::Unanswered)
            }
            Err(error) => Err(error),
        }
    }
}

fn outcome(result: &Value) -> Deployment {
    let (made, error) = (&result["resource_id"], &result["error"]["errors"][0]);
    match (result["succeeded"].as_bool(), made["type"].as_str().zip(made["id"].as_str())) {
        (Some(true), Some((kind, id))) => Deployment::Made(Ref::new(kind, id)),
        (Some(false), _) => {
            // Where the text is depends on whether the input, the package or the server is at fault.
            let messages = [&error["message"], &error["issues"][0]["message"], &error["error"]["messages"][0]];
            let text = messages.into_iter().find_map(|message| message["default_message"].as_str());
            Deployment::Failed(text.unwrap_or("vCenter gave no reason").to_owned())
        }
        _ => Deployment::Unanswered,
    }
}
