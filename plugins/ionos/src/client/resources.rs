//! What the cloud holds, as far as the provider reads it.

use super::{Cloud, paging::Identified, unexpected};
use capwasm_sdk::jiff::Timestamp;
use capwasm_sdk::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

pub type Server = Entity<ServerProperties, ServerChildren>;
pub type Lan = Entity<LanProperties, LanChildren>;
pub type Nic = Entity<NicProperties>;
pub type Volume = Entity<VolumeProperties>;
pub type IpBlock = Entity<IpBlockProperties>;
pub type Image = Entity<Located>;
pub type DatacenterSummary = Entity<DatacenterProperties>;

/// Any resource. Its properties are required, so that a reply too shallow to hold a name never reads as "not ours".
#[derive(Deserialize)]
pub struct Entity<P, E = Empty> {
    pub id: String,
    #[serde(default)]
    pub metadata: Metadata,
    pub properties: P,
    entities: Option<E>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub state: String,
    #[serde(deserialize_with = "timestamp")]
    pub created_date: Option<Timestamp>,
}

impl<P, E> Entity<P, E> {
    /// Whether no change to it is pending.
    pub fn is_available(&self) -> bool {
        self.metadata.state == "AVAILABLE"
    }
}

/// A resource below the depth that was asked for.
#[derive(Deserialize)]
pub(super) struct Reference {
    pub id: String,
}

#[derive(Deserialize)]
struct Collection<T> {
    items: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerProperties {
    pub name: Option<String>,
    pub availability_zone: Option<String>,
    vm_state: Option<String>,
    boot_volume: Option<Reference>,
}

#[derive(Deserialize)]
pub struct ServerChildren {
    nics: Option<Collection<Nic>>,
    volumes: Option<Collection<Volume>>,
}

#[derive(Deserialize)]
struct Attachments {
    volumes: Collection<Reference>,
}

/// A server in a list, with the IDs of its volumes.
pub struct ServerSummary {
    pub id: String,
    pub name: String,
    pub boot_volume: Option<String>,
    pub volumes: Vec<String>,
}

impl Server {
    /// Whether no change to it is pending. One that was stopped through the API is `INACTIVE`.
    pub fn is_at_rest(&self) -> bool {
        self.is_available() || self.metadata.state == "INACTIVE"
    }

    pub fn is_running(&self) -> bool {
        self.properties.vm_state.as_deref() == Some("RUNNING")
    }

    pub fn nics(&self) -> &[Nic] {
        self.entities.as_ref().and_then(|children| children.nics.as_ref()).map_or(&[], |nics| &nics.items)
    }

    pub fn nic(&self, name: &str) -> Option<&Nic> {
        self.nics().iter().find(|nic| nic.properties.name.as_deref() == Some(name))
    }

    pub fn volumes(&self) -> &[Volume] {
        self.entities.as_ref().and_then(|children| children.volumes.as_ref()).map_or(&[], |volumes| &volumes.items)
    }

    pub fn volume(&self, name: &str) -> Option<&Volume> {
        self.volumes().iter().find(|volume| volume.name() == name)
    }
}

#[derive(Deserialize)]
pub struct VolumeProperties {
    name: Option<String>,
    #[serde(default, rename = "userData", deserialize_with = "masked")]
    _user_data: (),
}

impl Volume {
    pub fn name(&self) -> &str {
        self.properties.name.as_deref().unwrap_or_default()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NicProperties {
    pub name: Option<String>,
    pub lan: u32,
    #[serde(default, deserialize_with = "nullable")]
    pub ips: Vec<String>,
    #[serde(default, deserialize_with = "nullable")]
    pub ipv6_ips: Vec<String>,
}

impl Nic {
    pub fn holds(&self, ip: &str) -> bool {
        self.properties.ips.iter().any(|held| held == ip)
    }

    pub fn is_on(&self, lan: &str) -> bool {
        self.properties.lan.to_string() == lan
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LanProperties {
    pub name: Option<String>,
    pub public: Option<bool>,
    #[serde(default, deserialize_with = "nullable")]
    pub ip_failover: Vec<FailoverEntry>,
}

/// Lets NICs share an address, and names the one that is its master.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FailoverEntry {
    pub ip: String,
    pub nic_uuid: String,
}

#[derive(Deserialize)]
pub struct LanChildren {
    nics: Collection<Nic>,
}

impl Lan {
    pub fn nics(&self) -> Result<&[Nic]> {
        let nics = self.entities.as_ref().map(|children| children.nics.items.as_slice());
        nics.ok_or_else(|| unexpected(format!("the cloud did not say which NICs LAN {} has", self.id)))
    }

    pub fn holders(&self, ip: &str) -> Result<Vec<&Nic>> {
        Ok(self.nics()?.iter().filter(|nic| nic.holds(ip)).collect())
    }
}

/// A LAN in a list, without its NICs.
pub type LanSummary = Entity<LanProperties>;

impl<E> Entity<LanProperties, E> {
    pub fn has_entry(&self, ip: &str) -> bool {
        self.properties.ip_failover.iter().any(|entry| entry.ip == ip)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IpBlockProperties {
    pub name: Option<String>,
    pub location: String,
    #[serde(default, deserialize_with = "nullable")]
    pub ips: Vec<String>,
    #[serde(default, deserialize_with = "nullable")]
    pub ip_consumers: Vec<Empty>,
}

impl IpBlock {
    pub fn first_ip(&self) -> Result<&str> {
        let first = self.properties.ips.first().map(String::as_str);
        first.ok_or_else(|| unexpected(format!("IP block {} has no address", self.id)))
    }
}

#[derive(Deserialize)]
pub struct Located {
    #[serde(default)]
    pub name: String,
    pub location: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DatacenterProperties {
    pub location: String,
    #[serde(default, deserialize_with = "nullable")]
    pub cpu_architecture: Vec<CpuArchitecture>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CpuArchitecture {
    pub cpu_family: Option<String>,
}

/// A location such as de/fra/2 also has what is in de/fra.
pub fn serves(location: &str, datacenter: &str) -> bool {
    datacenter.strip_prefix(location).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    pub key: String,
    pub value: String,
    pub resource_type: String,
    pub resource_id: String,
}

#[derive(Deserialize)]
struct Contract {
    properties: ContractProperties,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContractProperties {
    contract_number: u64,
}

impl Cloud {
    /// Tells accounts apart, whichever of their users the token is for.
    pub fn contract(&self) -> Result<String> {
        let contracts: Option<Collection<Contract>> = self.get("/contracts", &[("depth", "1")])?;
        let first = contracts.and_then(|contracts| contracts.items.into_iter().next());
        let contract = first.ok_or_else(|| unexpected("the cloud names no contract for the token"))?;
        Ok(format!("contract {}", contract.properties.contract_number))
    }

    pub fn ip_blocks(&self) -> Result<Vec<IpBlock>> {
        self.list("/ipblocks", &[("depth", "1")])?.ok_or_else(|| no_collection("/ipblocks"))
    }

    pub fn ip_block(&self, id: &str) -> Result<Option<IpBlock>> {
        self.get(&ip_block_path(id), &[])
    }

    pub fn image(&self, id: &str) -> Result<Option<Image>> {
        self.get(&format!("/images/{}", http::encode(id)), &[])
    }

    pub fn snapshot(&self, id: &str) -> Result<Option<Image>> {
        self.get(&format!("/snapshots/{}", http::encode(id)), &[])
    }

    pub fn images(&self) -> Result<Vec<Image>> {
        self.unpaged("/images", "1")
    }

    pub fn labels(&self) -> Result<Vec<Label>> {
        Ok(self.unpaged::<Entity<Label>>("/labels", "1")?.into_iter().map(|label| label.properties).collect())
    }

    /// Such as de/txl.
    pub fn locations(&self) -> Result<Vec<String>> {
        Ok(self.unpaged::<Reference>("/locations", "0")?.into_iter().map(|location| location.id).collect())
    }

    /// Those that are shared with the token's user.
    pub fn datacenter_ids(&self) -> Result<Vec<String>> {
        let listed = self.list::<Reference>("/datacenters", &[])?.ok_or_else(|| no_collection("/datacenters"))?;
        Ok(listed.into_iter().map(|datacenter| datacenter.id).collect())
    }

    fn unpaged<T: DeserializeOwned>(&self, path: &str, depth: &str) -> Result<Vec<T>> {
        let found: Option<Collection<T>> = self.get(path, &[("depth", depth)])?;
        Ok(found.ok_or_else(|| no_collection(path))?.items)
    }

    pub fn datacenter<'a>(&'a self, id: &str) -> Datacenter<'a> {
        Datacenter { cloud: self, id: id.to_ascii_lowercase() }
    }
}

fn no_collection(path: &str) -> Stop {
    unexpected(format!("the cloud has no {path}. Check the Secret's apiURL"))
}

pub fn ip_block_path(id: &str) -> String {
    format!("/ipblocks/{}", http::encode(id))
}

pub struct Datacenter<'a> {
    pub cloud: &'a Cloud,
    id: String,
}

impl Datacenter<'_> {
    pub fn path(&self) -> String {
        format!("/datacenters/{}", http::encode(&self.id))
    }

    /// The path of one of its `lans`, `servers` or `volumes`.
    pub fn path_of(&self, collection: &str, id: &str) -> String {
        format!("{}/{collection}/{}", self.path(), http::encode(id))
    }

    pub fn exists(&self) -> Result<bool> {
        Ok(self.summary()?.is_some())
    }

    /// `None` if the token sees no such datacenter.
    pub fn summary(&self) -> Result<Option<DatacenterSummary>> {
        self.cloud.get(&self.path(), &[])
    }

    pub fn location(&self) -> Result<String> {
        Ok(self.summary()?.ok_or_else(|| self.not_found())?.properties.location)
    }

    pub fn lans(&self) -> Result<Vec<LanSummary>> {
        self.try_lans()?.ok_or_else(|| self.not_found())
    }

    /// `None` if the token sees no such datacenter.
    pub fn try_lans(&self) -> Result<Option<Vec<LanSummary>>> {
        self.try_list("lans", "1")
    }

    pub fn lan(&self, id: &str) -> Result<Option<Lan>> {
        self.cloud.get(&self.path_of("lans", id), &[("depth", "2")])
    }

    pub fn server(&self, id: &str) -> Result<Option<Server>> {
        self.cloud.get(&self.path_of("servers", id), &[("depth", "2")])
    }

    /// The servers of that name, oldest first. Only they are read in depth, since a datacenter may hold many.
    pub fn servers_named(&self, name: &str) -> Result<Vec<Server>> {
        let mut listed: Vec<Entity<ServerProperties>> = self.list("servers", "1")?;
        listed.retain(|server| server.properties.name.as_deref() == Some(name));
        listed.sort_by_key(|server| server.metadata.created_date);
        listed.iter().filter_map(|server| self.server(&server.id).transpose()).collect()
    }

    pub fn volumes(&self) -> Result<Vec<Volume>> {
        self.list("volumes", "1")
    }

    pub fn is_attached(&self, volume: &Volume) -> Result<bool> {
        Ok(self.servers()?.iter().any(|server| server.volumes.contains(&volume.id)))
    }

    pub fn servers(&self) -> Result<Vec<ServerSummary>> {
        let summarise = |Entity { id, properties, entities, .. }: Entity<ServerProperties, Attachments>| {
            let attached = entities.ok_or_else(|| unexpected("the cloud did not say which volumes a server has"))?;
            Ok(ServerSummary {
                id,
                name: properties.name.unwrap_or_default(),
                boot_volume: properties.boot_volume.map(|volume| volume.id),
                volumes: attached.volumes.items.into_iter().map(|volume| volume.id).collect(),
            })
        };
        self.list("servers", "2")?.into_iter().map(summarise).collect()
    }

    fn list<T: DeserializeOwned + Identified>(&self, collection: &str, depth: &str) -> Result<Vec<T>> {
        self.try_list(collection, depth)?.ok_or_else(|| self.not_found())
    }

    fn try_list<T: DeserializeOwned + Identified>(&self, collection: &str, depth: &str) -> Result<Option<Vec<T>>> {
        self.cloud.list(&format!("{}/{collection}", self.path()), &[("depth", depth)])
    }

    pub fn not_found(&self) -> Stop {
        Stop::transient("DatacenterNotFound", format!("spec.datacenterID: the token sees no datacenter {}", self.id))
    }
}

fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> std::result::Result<Vec<T>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Keeps bootstrap data that the cloud sends back out of logs and recordings.
fn masked<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<(), D::Error> {
    Option::<String>::deserialize(input)?.as_deref().into_iter().for_each(log::mask);
    Ok(())
}

/// A time without a zone is in UTC.
fn timestamp<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Option<Timestamp>, D::Error> {
    let text: Option<String> = Option::deserialize(input)?;
    Ok(text.and_then(|text| text.parse().or_else(|_| format!("{text}Z").parse()).ok()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_time_without_a_zone_is_utc() {
        let created = |text| Metadata::deserialize(json!({"createdDate": text})).unwrap().created_date.unwrap();
        assert_eq!(created("2030-01-01T10:00:00"), created("2030-01-01T11:00:00+01:00"));
    }

    #[test]
    fn a_reply_that_is_too_shallow_is_an_error_and_not_an_empty_answer() {
        assert!(Server::deserialize(json!({"id": "a"})).is_err());
        assert!(
            Lan::deserialize(json!({"id": "1", "properties": {}, "entities": {"nics": {"id": "1/nics"}}})).is_err()
        );
        assert!(Lan::deserialize(json!({"id": "1", "properties": {}})).unwrap().nics().is_err());
    }

    #[test]
    fn a_location_inherits_from_its_parent_alone() {
        let locations = ["de/fra/2", "de/fra", "de/fr", "de/fra/1", "de/txl"];
        assert_eq!(locations.map(|location| serves(location, "de/fra/2")), [true, true, false, false, false]);
        assert!(!serves("de/fra/2", "de/fra"));
    }

    #[test]
    fn a_null_list_is_empty() {
        let nic = Nic::deserialize(json!({"id": "a", "properties": {"lan": 1, "ips": null}})).unwrap();
        assert!(nic.properties.ips.is_empty());
    }
}
