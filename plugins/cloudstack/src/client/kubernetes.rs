//! Entries in CloudStack's Kubernetes service for clusters that it does not manage.

use super::records::KubernetesCluster;
use super::reply::ApiError;
use super::{Client, Command, Error, Result, unexpected};
use std::net::IpAddr;

const EXTERNAL: &str = "ExternalManaged";

pub struct NewEntry<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub zone_id: &'a str,
    pub network_id: Option<&'a str>,
    pub endpoint_host: &'a str,
}

/// A cluster that CloudStack only lists. Only this file can make one, since deleting a cluster that CloudStack manages
/// destroys its VMs and its network.
pub struct Entry(KubernetesCluster);

impl std::ops::Deref for Entry {
    type Target = KubernetesCluster;

    fn deref(&self) -> &KubernetesCluster {
        &self.0
    }
}

impl Client {
    pub fn entry(&self, id: &str) -> Result<Option<Entry>> {
        Ok(self.only_entries(|| self.get(self.list_entries(), id).map(Vec::from_iter))?.pop())
    }

    pub fn entries_named(&self, name: &str) -> Result<Vec<Entry>> {
        self.only_entries(|| self.named(self.list_entries(), "name", name))
    }

    pub fn all_entries(&self) -> Result<Vec<Entry>> {
        self.only_entries(|| self.list(self.list_entries().with("listall", true)))
    }

    fn list_entries(&self) -> Command {
        self.scoped("listKubernetesClusters").with("clustertype", EXTERNAL)
    }

    /// If the Kubernetes service is off, CloudStack refuses its commands as it refuses wrong keys, and that would hold
    /// up every machine. So the keys are tried on another command. If they work and the refusal repeats, the service is
    /// off.
    fn only_entries(&self, list: impl Fn() -> Result<Vec<KubernetesCluster>>) -> Result<Vec<Entry>> {
        let mut listed = list();
        if listed.as_ref().is_err_and(Error::is_bad_signature) {
            self.send(&Command::new("listZones"))?;
            listed = list();
        }
        if listed.as_ref().is_err_and(Error::is_bad_signature) {
            let errortext = "the server lacks this command, so its Kubernetes service is turned off".to_owned();
            return Err(Error::Refused("listKubernetesClusters", ApiError { errorcode: 432, errortext }));
        }
        // A server before 4.19 ignores the filter on the type.
        Ok(listed?.into_iter().filter(|it| it.clustertype == EXTERNAL).map(Entry).collect())
    }

    /// Returns its ID. It is complete and listed at once, so its job is not followed. A server that does not know the
    /// type cannot build a cluster of its own instead, since that takes a version and an offering.
    pub fn create_entry(&self, entry: &NewEntry) -> Result<String> {
        let command = (self.scoped("createKubernetesCluster").with("clustertype", EXTERNAL))
            .with("name", entry.name)
            .with("description", entry.description)
            .with("zoneid", entry.zone_id)
            .with("size", 0)
            .maybe("networkid", entry.network_id)
            .maybe("externalloadbalanceripaddress", entry.endpoint_host.parse::<IpAddr>().ok());
        self.send(&command)?.field("id").map_err(|error| unexpected(&command, error))
    }

    /// Either of the two flags would destroy the VMs in it.
    pub fn delete_entry(&self, entry: &Entry) -> Result<()> {
        let command = Command::new("deleteKubernetesCluster").with("id", &entry.id);
        self.run(command.with("cleanup", false).with("expunge", false), &entry.id)
    }

    /// A VM that is in it already is no error.
    pub fn add_to_entry(&self, entry: &Entry, vm_id: &str, is_control_plane: bool) -> Result<()> {
        let command = Command::new("addVirtualMachinesToKubernetesCluster").with("id", &entry.id);
        self.send(&command.with("virtualmachineids", vm_id).with("iscontrolnode", is_control_plane)).map(drop)
    }

    pub fn remove_from_entry(&self, entry: &Entry, vm_ids: &[String]) -> Result<()> {
        let command = Command::new("removeVirtualMachinesFromKubernetesCluster").with("id", &entry.id);
        self.send(&command.with_list("virtualmachineids", vm_ids)).map(drop)
    }
}
