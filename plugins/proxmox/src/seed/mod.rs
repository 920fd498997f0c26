//! What goes into a guest's seed ISO.

mod network_config;
mod user_data;

use capwasm_proxmox_common::seed::{self, without_nulls, yaml};
pub use {network_config::*, user_data::UserData};

pub fn build(host_name: &str, uuid: &str, provider_id: &str, user_data: &[u8], network: &NetworkConfig) -> Vec<u8> {
    let mut meta_data = seed::meta_data(host_name, uuid);
    meta_data["provider-id"] = provider_id.into();
    seed::build(&meta_data, &network.document(), user_data)
}
