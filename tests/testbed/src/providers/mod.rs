//! What the testbed knows about each provider. Add one with a module and a line in [`ALL`].
//!
//! Each also has `plugins/<name>/grant.yaml` and `examples/<name>/cluster.yaml`, whose variables it supplies.

mod capmox;
mod cloudstack;
mod ionos;
mod metal3;
mod proxmox;
mod vsphere;

use std::net::SocketAddrV4;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;

pub use self::capmox::Capmox;
pub use self::cloudstack::CloudStack;
pub use self::ionos::Ionos;
pub use self::metal3::Metal3;
pub use self::proxmox::Proxmox;
pub use self::vsphere::VSphere;
use crate::{ControlPlane, Infrastructure, Kube, Simulator, Variables};

/// The providers of `make up` and `make demo`.
pub const ALL: &[&dyn Provider] = &[
    // One to a line.
    &VSphere,
    &CloudStack,
    &Ionos,
    &Proxmox,
    &Metal3,
];

/// Those that run only when they are asked for, since each has the kinds of one in [`ALL`].
pub const ALTERNATIVES: &[&dyn Provider] = &[&Capmox];

/// One provider's part of the testbed.
#[async_trait]
pub trait Provider: Send + Sync {
    /// The name of its plugin.
    fn name(&self) -> &'static str;

    /// Starts its infrastructure: by default, the simulator of the same name. Stand-ins for other controllers start
    /// here too, as [`crate::Task`]s that the result owns.
    async fn start(&self, _plane: &ControlPlane) -> Result<Arc<dyn Infrastructure>> {
        Ok(Arc::new(Simulator::start(self.name()).await?))
    }

    /// Creates what upstream's default template assumes in a namespace, such as a credentials Secret.
    async fn prepare(&self, _infrastructure: &dyn Infrastructure, _namespace: &Kube) -> Result<()> {
        Ok(())
    }

    /// What that template and the example need for one more cluster, beyond the infrastructure's own variables.
    /// `endpoint` is free for its control plane; so is its address with any other port.
    async fn cluster_variables(&self, infrastructure: &dyn Infrastructure, endpoint: SocketAddrV4)
    -> Result<Variables>;
}
