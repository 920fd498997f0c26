//! Where a machine lives: its cluster, and its datacenter in that cluster's account.

use super::{MachinePass, record};
use crate::api::{IonosCloudCluster, IonosCloudMachine, RequestRecord};
use crate::client::{Cloud, Datacenter, LanSummary, PERMISSION_DENIED, Queue};
use crate::tasks::{self, Requests};
use crate::{connection, names};
use capwasm_sdk::prelude::*;

pub struct Site<'a> {
    pub datacenter: Datacenter<'a>,
    /// As the spec has it.
    datacenter_id: String,
    /// The name of the core Cluster.
    pub cluster_name: String,
    pub infra_cluster: Object<IonosCloudCluster>,
}

/// Runs `steps` once the machine's recorded request is over, and records the one that they send.
pub fn visit(
    pass: &mut MachinePass,
    steps: impl FnOnce(&mut MachinePass, &Site, &mut Requests) -> Result<()>,
) -> Result<()> {
    let is_polling = pass.object.status.current_request.as_ref().is_some_and(RequestRecord::is_pending);
    if !is_polling && (pass.object.provider_id().is_none() || pass.object.is_deleting()) {
        // These passes will need the lock, and when many run at once most do not get it. Asking first saves their
        // reads.
        lock_datacenter(&pass.object.spec.datacenter_id)?;
    }
    let infra_cluster = pass.infra_cluster()?;
    let cloud = connection::open(&infra_cluster)?;
    let site = Site::new(pass, infra_cluster, &cloud)?;
    let mut record = pass.object.status.current_request.clone();
    let result = tasks::recorded(&cloud, &mut record, |requests| steps(pass, &site, requests));
    pass.object.status.current_request = record;
    result
}

/// Whether anything may have been made in it. If so, a token that does not see it is for another account.
fn has_seen_datacenter(machine: &Object<IonosCloudMachine>) -> bool {
    machine.provider_id().is_some() || machine.status.current_request.is_some() || machine.creation_token().is_some()
}

fn lock_datacenter(id: &str) -> Result<()> {
    lock::acquire(&id.to_ascii_lowercase())
}

impl<'a> Site<'a> {
    pub fn new(pass: &MachinePass, infra_cluster: Object<IonosCloudCluster>, cloud: &'a Cloud) -> Result<Self> {
        let cluster_name =
            infra_cluster.cluster_name().map_or_else(|| pass.cluster_name(), |name| Ok(name.to_owned()))?;
        let datacenter_id = pass.object.spec.datacenter_id.clone();
        Ok(Self { datacenter: cloud.datacenter(&datacenter_id), datacenter_id, cluster_name, infra_cluster })
    }

    /// Keeps other machines from changing the datacenter's LANs, or who is on them, until this pass ends.
    pub fn lock(&self) -> Result<()> {
        lock_datacenter(&self.datacenter_id)
    }

    /// A datacenter's ID is its account's alone, so "not there" is believed only where the datacenter is.
    pub fn require_datacenter(&self) -> Result<()> {
        if self.datacenter.exists()? {
            return Ok(());
        }
        let message = format!(
            "its infrastructure was made in datacenter {}, which Secret {} no longer leads to. Point that back. \
             If the datacenter is gone for good, run capwasm abandon",
            self.datacenter_id, self.infra_cluster.spec.credentials_ref.name
        );
        Err(Stop::transient("OtherInstallation", message))
    }

    /// A machine that has never seen its datacenter has made nothing, if the ID is mistyped or the share is missing.
    pub fn may_hold_anything(&self, machine: &Object<IonosCloudMachine>) -> Result<bool> {
        if has_seen_datacenter(machine) {
            return self.require_datacenter().map(|()| true);
        }
        match self.datacenter.exists() {
            Err(stop) if stop.reason == PERMISSION_DENIED => {
                stop.warn();
                Ok(false)
            }
            exists => exists,
        }
    }

    /// The datacenter's LANs, for a machine that is yet to make anything. That it has seen them is noted.
    pub fn first_look(&self, pass: &mut MachinePass) -> Result<Vec<LanSummary>> {
        let Some(lans) = self.datacenter.try_lans()? else {
            if has_seen_datacenter(&pass.object) {
                self.require_datacenter()?;
            }
            return Err(self.datacenter.not_found());
        };
        record::store_token(pass)?;
        Ok(lans)
    }

    pub fn queue(&self) -> Result<Queue> {
        self.datacenter.cloud.queue(&self.datacenter.path())
    }

    pub fn lan_name(&self) -> String {
        names::lan(self.infra_cluster.namespace(), &self.cluster_name)
    }

    /// A datacenter never moves, so its location is asked for once.
    pub fn location(&self, pass: &mut MachinePass) -> Result<String> {
        match pass.object.status.location.clone().filter(|location| !location.is_empty()) {
            Some(location) => Ok(location),
            None => Ok(pass.object.status.location.insert(self.datacenter.location()?).clone()),
        }
    }
}
