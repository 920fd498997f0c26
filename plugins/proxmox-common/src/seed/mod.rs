//! The NoCloud ISO from which a guest sets itself up. No API call can write a snippet, but one can upload an ISO.

mod delivery;
mod iso;
pub mod yaml;

pub use delivery::*;
use serde_json::{Value, json};

/// What every guest is told about itself.
pub fn meta_data(host_name: &str, uuid: &str) -> Value {
    json!({"instance-id": uuid, "hostname": host_name, "local-hostname": host_name})
}

/// The same input gives the same bytes, so a pass can tell whether an upload is complete.
pub fn build(meta_data: &Value, network_config: &Value, user_data: &[u8]) -> Vec<u8> {
    let (meta_data, network) = (yaml::write(meta_data), yaml::write(network_config));
    let files = [("meta-data", meta_data.as_bytes()), ("network-config", network.as_bytes()), ("user-data", user_data)];
    iso::build("cidata", &files)
}

pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
