use super::{Checked, NetworkDevice, invalid};
use crate::client::bytes;
use capwasm_proxmox_common::disk::DiskSize;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Hardware {
    /// Cores in each socket.
    #[schemars(range(min = 1))]
    pub cpu: u32,
    /// Sockets; 1 by default.
    #[schemars(range(min = 1))]
    pub sockets: Option<u32>,
    /// The emulated processor, such as host.
    pub cpu_type: Option<String>,
    /// The most processor time that the VM may use, in cores. 0 sets no limit.
    pub cpu_limit: Option<u32>,
    /// Memory in MiB.
    #[schemars(range(min = 16))]
    pub memory: u32,
    /// The boot disk's size, such as 50G, or its growth, such as +10G. K, M, G and T are powers of 1024.
    #[schemars(pattern(r"\+?\d+(\.\d+)?[KMGT]?"))]
    pub disk: String,
    /// The firmware.
    #[schemars(extend("enum" = ["seabios", "ovmf"]))]
    pub bios: Option<String>,
    /// The first network device.
    pub network_device: NetworkDevice,
}

impl Default for Hardware {
    fn default() -> Self {
        Self {
            cpu: 2,
            sockets: None,
            cpu_type: None,
            cpu_limit: None,
            memory: 4096,
            disk: "50G".to_owned(),
            bios: None,
            network_device: NetworkDevice::default(),
        }
    }
}

impl Hardware {
    pub fn disk_size(&self) -> Checked<DiskSize> {
        let size = match self.disk.strip_prefix('+') {
            Some(growth) => bytes(growth).map(DiskSize::Growth),
            None => bytes(&self.disk).map(DiskSize::Total),
        };
        size.ok_or_else(|| invalid("hardware.disk", format!("{:?} is not a size such as 50G or +512M", self.disk)))
    }

    pub fn cores(&self) -> u64 {
        u64::from(self.cpu) * u64::from(self.sockets.unwrap_or(1).max(1))
    }

    pub fn memory_bytes(&self) -> u64 {
        u64::from(self.memory) << 20
    }
}
