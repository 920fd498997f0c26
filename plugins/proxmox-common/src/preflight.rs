//! For `capwasm check`: whether Proxmox has what a spec names, and lets the credentials use it.

use crate::client::{Client, Guest};
use crate::inventory::Inventory;
use crate::templates::{Selector, Source, Templates};
use crate::{VmHolder, record};
use capwasm_sdk::{Checklist, prelude::*};
use std::collections::BTreeSet;
use std::fmt::Display;

const ON_EVERY_VM: [&str; 10] = [
    "VM.Allocate",
    "VM.Audit",
    "VM.PowerMgmt",
    "VM.Config.CPU",
    "VM.Config.Memory",
    "VM.Config.Disk",
    "VM.Config.CDROM",
    "VM.Config.Network",
    "VM.Config.HWType",
    "VM.Config.Options",
];

/// Logs in, and lists the nodes. A failure is put down to the cluster's field for its credentials or its endpoint,
/// whichever object is being checked.
pub fn connect<K: Resource, C: AsRef<Client>>(
    cluster: &Object<K>,
    list: &mut Checklist,
    [credentials, endpoint]: [&str; 2],
    opened: Result<C>,
) -> Result<(C, Inventory)> {
    list.about(cluster, |list| {
        let proxmox = list.needs(credentials, opened)?;
        let reached =
            proxmox.as_ref().installation().and_then(|installation| cluster.check_installation(&installation));
        let is_rejected = reached.as_ref().is_err_and(|stop| stop.cause == Cause::CredentialsRejected);
        list.needs(if is_rejected { credentials } else { endpoint }, reached)?;
        let inventory = Inventory::take(proxmox.as_ref())?;
        Ok((proxmox, inventory))
    })
}

pub struct Preflight<'a> {
    pub client: &'a Client,
    pub inventory: &'a Inventory,
    pub list: &'a mut Checklist,
    /// False once a name is unknown. The scheduler would then only object to the same mistake.
    pub knows_all_names: bool,
    /// What this VM takes beyond the privileges that every one does.
    pub further_vm_privileges: BTreeSet<&'static str>,
}

impl<'a> Preflight<'a> {
    pub fn new(client: &'a Client, inventory: &'a Inventory, list: &'a mut Checklist) -> Self {
        Self { client, inventory, list, knows_all_names: true, further_vm_privileges: BTreeSet::new() }
    }

    pub fn among(&mut self, field: &str, what: &str, given: &str, all: impl IntoIterator<Item: Display>) -> bool {
        let is_known = self.list.among(field, what, given, all);
        self.knows_all_names &= is_known;
        is_known
    }

    /// What a lookup found. Its failure is a mistake in `field`.
    pub fn attempt<T>(&mut self, field: &str, result: Result<T>) -> Result<Option<T>> {
        self.knows_all_names &= result.is_ok();
        self.list.attempt(field, result)
    }

    pub fn node(&mut self, field: &str, name: Option<&str>) -> bool {
        name.is_none_or(|name| self.among(field, "node", name, self.inventory.node_names()))
    }

    pub fn nodes(&mut self, field: &str, names: &[String]) {
        for (index, name) in names.iter().enumerate() {
            self.node(&format!("{field}[{index}]"), Some(name));
        }
    }

    pub fn pool(&mut self, field: &str, name: Option<&str>) -> Result<()> {
        let Some(name) = name else { return Ok(()) };
        if self.client.has_privilege(&format!("/pool/{name}"), "Pool.Audit")? {
            self.among(field, "pool", name, self.client.pools()?);
        } else if self.client.has_privilege("/vms", "VM.Allocate")? {
            // Credentials that are limited to a pool would lack every privilege on a misspelt one.
            self.list
                .unchecked(field, format_args!("the credentials need Pool.Audit on /pool/{name} to see that pool"));
        }
        Ok(())
    }

    pub fn disk_storage(&mut self, field: &str, id: Option<&str>) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        let all = self.on_live_nodes(|node| {
            let storages = self.client.node_storages(node)?.into_iter();
            Ok(storages.filter(|storage| storage.takes_disks()).map(|storage| storage.id).collect())
        })?;
        self.among(field, "active storage for disks named", id, all);
        Ok(())
    }

    /// Each bridge, with its field, must be on some node.
    pub fn bridges<'b>(&mut self, bridges: impl Iterator<Item = (String, &'b str)>) -> Result<()> {
        let all = self.on_live_nodes(|node| self.client.bridges(node))?;
        for (field, bridge) in bridges {
            self.list.among(field, "bridge or VNet with SDN.Use named", bridge, &all);
        }
        Ok(())
    }

    /// The templates that a spec selects, unless one of its names is unknown.
    pub fn templates(&mut self, source: &Source) -> Result<Option<Templates>> {
        let (field, has_node) = (source.field(), self.node("spec.sourceNode", source.node));
        let is_known = match source.selector {
            Selector::Id(id) => {
                let ids = self.inventory.vms().filter(|(_, vm)| source.admits_by_id(vm)).map(|(_, vm)| vm.id);
                self.among(field, "template", &id.to_string(), ids)
            }
            Selector::Tags(tags, _) => self.template_tags(tags),
        };
        if !is_known || !has_node {
            return Ok(None);
        }
        let found = self.attempt(field, Templates::find(source, self.client, self.inventory))?;
        for template in found.iter().flat_map(Templates::all) {
            if let Some(name) = source.snapshot {
                self.among("spec.snapName", "snapshot", name, self.client.snapshots(&template.node, template.id)?);
            }
            self.privileges(field, &format!("/vms/{}", template.id), &["VM.Clone"])?;
            if template.config.cloud_init_drives().next().is_some() {
                self.further_vm_privileges.insert("VM.Config.Cloudinit");
            }
        }
        Ok(found)
    }

    /// An ID that the user has chosen must be free, or be that of a VM with the machine's name.
    pub fn vm_id<M: VmHolder>(&mut self, machine: &Object<M>) -> Result<()> {
        if let Some(id) = M::vm_id(machine).filter(|&id| record::requested_id(machine) != Some(id))
            && !self.inventory.vms_named(machine.name()).any(|(_, found)| found == id)
            && !self.client.is_id_free(id)?
        {
            self.list.mistake(M::ID_FIELD, format_args!("another guest has the ID {id}"));
        }
        Ok(())
    }

    /// Whether each tag is on some template.
    fn template_tags(&mut self, tags: &[String]) -> bool {
        let templates = self.inventory.vms().map(|(_, vm)| vm).filter(|vm| vm.template);
        let all: BTreeSet<_> = templates.flat_map(Guest::tags).map(str::to_lowercase).collect();
        let is_unknown = |(index, tag): &(usize, &String)| {
            let field = format!("spec.templateSelector.matchTags[{index}]");
            !self.among(&field, "template with the tag", &tag.to_lowercase(), &all)
        };
        tags.iter().enumerate().filter(is_unknown).count() == 0
    }

    pub fn privileges(&mut self, field: &str, path: &str, needed: &[&str]) -> Result<()> {
        let missing = self.missing(path, needed)?;
        self.lacks(field, path, &missing);
        Ok(())
    }

    /// They may be given on all VMs, or on the pool of this one.
    pub fn vm_privileges(&mut self, field: &str, pool: Option<&str>) -> Result<()> {
        let needed = Vec::from_iter(ON_EVERY_VM.into_iter().chain(self.further_vm_privileges.iter().copied()));
        let missing = self.missing("/vms", &needed)?;
        match pool.filter(|_| !missing.is_empty()) {
            Some(pool) => self.privileges(field, &format!("/pool/{pool}"), &missing)?,
            None => self.lacks(field, "/vms", &missing),
        }
        Ok(())
    }

    /// Those that it takes to put a VM's disk on one storage, and to upload its seed ISO to another and remove it.
    pub fn storage_privileges(&mut self, field: &str, disks: &str, files: &str) -> Result<()> {
        self.privileges(field, &format!("/storage/{disks}"), &["Datastore.AllocateSpace"])?;
        let for_files = ["Datastore.Allocate", "Datastore.AllocateTemplate", "Datastore.Audit"];
        self.privileges(field, &format!("/storage/{files}"), &for_files)
    }

    fn missing<'p>(&self, path: &str, needed: &[&'p str]) -> Result<Vec<&'p str>> {
        let held = self.client.privileges(path)?;
        // Before Proxmox VE 9, one privilege covers all calls to the guest agent.
        let covers_agent = held.contains_key("VM.Monitor") || held.contains_key("VM.GuestAgent.Unrestricted");
        let is_held = |name: &str| held.contains_key(name) || (covers_agent && name.starts_with("VM.GuestAgent."));
        Ok(needed.iter().copied().filter(|name| !is_held(name)).collect())
    }

    fn lacks(&mut self, field: &str, path: &str, missing: &[&str]) {
        if !missing.is_empty() {
            self.list.mistake(field, format_args!("the credentials lack {} on {path}", missing.join(", ")));
        }
    }

    fn on_live_nodes(&self, names: impl Fn(&str) -> Result<Vec<String>>) -> Result<BTreeSet<String>> {
        let lists = self.inventory.live().map(|(node, _)| names(&node.name)).collect::<Result<Vec<_>>>()?;
        Ok(lists.into_iter().flatten().collect())
    }
}
