//! Networks, VPCs, public addresses, their rules and their tags.

use super::records::{BalancerRule, Member, Network, PublicAddress, Tag, Vpc};
use super::{Client, Command, Result, jobs, the_only, unexpected};
use capwasm_sdk::jiff::{SignedDuration, Timestamp};
use capwasm_sdk::{Stop, system};

const TIME_TO_ASSOCIATE: SignedDuration = SignedDuration::from_mins(5);
const TIME_TO_START_VPC: SignedDuration = SignedDuration::from_mins(5);

pub struct NewNetwork<'a> {
    pub name: &'a str,
    pub display_text: &'a str,
    pub zone_id: &'a str,
    pub offering_id: &'a str,
    pub gateway: Option<&'a str>,
    pub netmask: Option<&'a str>,
    pub vpc_id: Option<&'a str>,
}

pub struct NewBalancerRule<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub public_port: u16,
    pub private_port: u16,
    /// Whether CloudStack is to open the port to everybody.
    pub opens_firewall: bool,
}

pub trait Taggable: super::Record {
    const RESOURCE_TYPE: &'static str;

    fn tags(&self) -> &[Tag];

    fn has_tag(&self, key: &str) -> bool {
        self.tags().iter().any(|tag| tag.key == key)
    }
}

macro_rules! taggable {
    ($($record:ty = $resource_type:literal),*) => {$(
        impl Taggable for $record {
            const RESOURCE_TYPE: &'static str = $resource_type;

            fn tags(&self) -> &[Tag] {
                &self.tags
            }
        }
    )*};
}
taggable!(Network = "Network", Vpc = "Vpc", PublicAddress = "PublicIpAddress");

impl Client {
    pub fn network(&self, id: &str) -> Result<Option<Network>> {
        self.get(self.scoped("listNetworks"), id)
    }

    /// An administrator is also shown the private networks of other accounts, which do not count.
    pub fn networks_named(&self, name: &str, zone_id: &str) -> Result<Vec<Network>> {
        let mut networks: Vec<Network> =
            self.named(self.scoped("listNetworks").with("zoneid", zone_id), "keyword", name)?;
        let is_private = |network: &Network| network.r#type != "Shared" && !network.account.is_empty();
        if networks.iter().any(is_private)
            && let Some(admin) = self.caller()?.filter(|caller| caller.is_admin)
        {
            networks.retain(|network| !is_private(network) || admin.is(&network.domainid, &network.account));
        }
        Ok(networks)
    }

    pub fn network_named(&self, name: &str, zone_id: &str) -> Result<Option<Network>> {
        the_only("network", name, self.networks_named(name, zone_id)?)
    }

    pub fn tiers(&self, vpc: &Vpc) -> Result<Vec<Network>> {
        self.list(self.scoped("listNetworks").with("vpcid", &vpc.id).with("listall", true))
    }

    pub fn create_network(&self, network: &NewNetwork) -> Result<Network> {
        let command =
            (self.scoped("createNetwork").with("name", network.name).with("displaytext", network.display_text))
                .with("zoneid", network.zone_id)
                .with("networkofferingid", network.offering_id)
                .maybe("gateway", network.gateway)
                .maybe("netmask", network.netmask)
                .maybe("vpcid", network.vpc_id);
        self.send(&command)?.field("network").map_err(|error| unexpected(&command, error))
    }

    pub fn delete_network(&self, network: &Network) -> Result<()> {
        self.run(Command::new("deleteNetwork").with("id", &network.id), &network.id)
    }

    pub fn vpc(&self, id: &str) -> Result<Option<Vpc>> {
        self.get(self.scoped("listVPCs"), id)
    }

    pub fn vpcs_named(&self, name: &str, zone_id: &str) -> Result<Vec<Vpc>> {
        self.named(self.scoped("listVPCs").with("zoneid", zone_id), "name", name)
    }

    pub fn create_vpc(&self, name: &str, text: &str, cidr: &str, offering_id: &str, zone_id: &str) -> Result<()> {
        let command = self.scoped("createVPC").with("name", name).with("displaytext", text).with("cidr", cidr);
        let command = command.with("vpcofferingid", offering_id).with("zoneid", zone_id).with("start", true);
        self.run(command, &format!("{zone_id}/{name}"))
    }

    /// A VPC is `Enabled` before it has started. If its job is forgotten, its source NAT address tells that it has.
    pub fn await_vpc(&self, vpc: &Vpc, zone_id: &str) -> Result<(), Stop> {
        self.await_vpc_job(vpc, zone_id)?;
        if vpc.state != "Enabled" {
            let message = format!("VPC {} is {}, which usually means that it is being deleted", vpc.name, vpc.state);
            return Err(Stop::transient("VPCNotEnabled", message));
        }
        let created = vpc.created.parse::<Timestamp>();
        let is_new = created.is_ok_and(|created| system::now().duration_since(created) < TIME_TO_START_VPC);
        if is_new && vpc.ip4routing.is_none() && self.addresses_of_vpc(vpc)?.is_empty() {
            return Err(jobs::look_again().into());
        }
        Ok(())
    }

    pub fn await_vpc_job(&self, vpc: &Vpc, zone_id: &str) -> Result<()> {
        self.finish_job("createVPC", &format!("{zone_id}/{}", vpc.name)).map(drop)
    }

    pub fn delete_vpc(&self, vpc: &Vpc) -> Result<()> {
        self.run(Command::new("deleteVPC").with("id", &vpc.id), &vpc.id)
    }

    /// The public addresses that the network's owner has or may acquire. Unless it names an account, a root
    /// administrator may also be shown those that are dedicated to others.
    pub fn addresses_open_to(&self, network: &Network, zone_id: &str) -> Result<Vec<PublicAddress>> {
        let mut command = self.list_public_addresses(zone_id);
        if self.project_id.is_none() && !network.account.is_empty() {
            command = command.with("account", &network.account).with("domainid", &network.domainid);
        }
        self.addresses(command, None)
    }

    pub fn public_address(&self, zone_id: &str, address: &str) -> Result<Option<PublicAddress>> {
        Ok(self.addresses(self.list_public_addresses(zone_id), Some(address))?.pop())
    }

    fn list_public_addresses(&self, zone_id: &str) -> Command {
        self.scoped("listPublicIpAddresses").with("zoneid", zone_id).with("forvirtualnetwork", true)
    }

    /// One of the addresses that a shared network gives to its machines.
    pub fn guest_address(&self, network: &Network, address: &str) -> Result<Option<PublicAddress>> {
        let command = self.scoped("listPublicIpAddresses").with("networkid", &network.id).with("listall", true);
        Ok(self.addresses(command.with("forvirtualnetwork", false), Some(address))?.pop())
    }

    fn addresses(&self, command: Command, only: Option<&str>) -> Result<Vec<PublicAddress>> {
        let mut rows: Vec<PublicAddress> = self.list(command.with("allocatedonly", false).maybe("ipaddress", only))?;
        rows.retain(|row| only.is_none_or(|address| row.ipaddress == address));
        Ok(rows)
    }

    pub fn addresses_of_network(&self, network: &Network) -> Result<Vec<PublicAddress>> {
        self.list(self.scoped("listPublicIpAddresses").with("associatednetworkid", &network.id))
    }

    pub fn addresses_of_vpc(&self, vpc: &Vpc) -> Result<Vec<PublicAddress>> {
        self.list(self.scoped("listPublicIpAddresses").with("vpcid", &vpc.id))
    }

    pub fn associate(&self, address: &PublicAddress, network: &Network) -> Result<()> {
        let command = self.scoped("associateIpAddress").with("ipaddress", &address.ipaddress);
        self.run(command.with("networkid", &network.id).maybe("vpcid", network.vpcid.as_ref()), &address.id)
    }

    /// An address is allocated before it is tied to its network, and stays so if its job is lost. One that the caller
    /// `has_asked` for is then released, to be acquired again.
    pub fn await_association(&self, address: &PublicAddress, has_asked: bool) -> Result<()> {
        self.finish_job("associateIpAddress", &address.id)?;
        let is_tied = address.associatednetworkid.is_some() || address.vpcid.is_some();
        if address.state != "Allocating" || is_tied {
            return Ok(());
        }
        let since = address.allocated.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        if since.is_none_or(|since| system::now().duration_since(since) < TIME_TO_ASSOCIATE) {
            return Err(jobs::look_again());
        }
        if has_asked { self.disassociate(address).and(Err(jobs::look_again())) } else { Ok(()) }
    }

    pub fn disassociate(&self, address: &PublicAddress) -> Result<()> {
        self.run(Command::new("disassociateIpAddress").with("id", &address.id), &address.id)
    }

    pub fn balancer_rules(&self, address: &PublicAddress) -> Result<Vec<BalancerRule>> {
        self.list(self.scoped("listLoadBalancerRules").with("publicipid", &address.id))
    }

    /// The rule for that public port. One that is listed may still be withdrawn by its job, so this waits for that.
    pub fn balancer_rule(&self, address: &PublicAddress, port: u16) -> Result<Option<BalancerRule>> {
        let subject = format!("{}:{port}", address.id);
        self.await_job("createLoadBalancerRule", &subject)?;
        let rule = self.balancer_rules(address)?.into_iter().find(|rule| rule.publicport == port.to_string());
        rule.map(|rule| self.finish_job("createLoadBalancerRule", &subject).map(|_| rule)).transpose()
    }

    pub fn create_balancer_rule(
        &self,
        rule: &NewBalancerRule,
        address: &PublicAddress,
        network: &Network,
    ) -> Result<()> {
        let command = (Command::new("createLoadBalancerRule").with("name", rule.name))
            .with("description", rule.description)
            .with("algorithm", "roundrobin")
            .with("protocol", "tcp")
            .with("publicport", rule.public_port)
            .with("privateport", rule.private_port)
            .maybe("openfirewall", (!rule.opens_firewall).then_some(false))
            .with("publicipid", &address.id)
            .with("networkid", &network.id);
        self.run(command, &format!("{}:{}", address.id, rule.public_port))
    }

    pub fn delete_balancer_rule(&self, rule: &BalancerRule) -> Result<()> {
        self.run(Command::new("deleteLoadBalancerRule").with("id", &rule.id), &rule.id)
    }

    pub fn balancer_members(&self, rule_id: &str) -> Result<Vec<Member>> {
        self.list(Command::new("listLoadBalancerRuleInstances").with("id", rule_id))
    }

    pub fn add_balancer_member(&self, rule_id: &str, vm_id: &str) -> Result<()> {
        let command = Command::new("assignToLoadBalancerRule").with("id", rule_id).with("virtualmachineids", vm_id);
        self.run(command, &format!("{rule_id}/{vm_id}"))
    }

    pub fn remove_balancer_member(&self, rule_id: &str, vm_id: &str) -> Result<()> {
        let command = Command::new("removeFromLoadBalancerRule").with("id", rule_id).with("virtualmachineids", vm_id);
        self.run(command, &format!("{rule_id}/{vm_id}"))
    }

    /// Adds those of the tags that are missing. The server adds all of them or none.
    pub fn tag<R: Taggable>(&self, resource: &R, keys: &[&str]) -> Result<()> {
        let missing = Vec::from_iter(keys.iter().copied().filter(|key| !resource.has_tag(key)));
        if missing.is_empty() {
            return Ok(());
        }
        let step = format!("createTags {} for {}", missing.join(", "), resource.id());
        self.run_step(jobs::WAITING, &step, tags_command("createTags", resource, &missing), resource.id())
    }

    pub fn untag<R: Taggable>(&self, resource: &R, key: &str) -> Result<()> {
        // A tag that is on its way was not listed, and would stay for good.
        if self.finish_job("createTags", resource.id())? && !resource.has_tag(key) {
            return Err(jobs::look_again());
        }
        if !resource.has_tag(key) {
            return Ok(());
        }
        self.run(tags_command("deleteTags", resource, &[key]), &format!("{}/{key}", resource.id()))
    }
}

fn tags_command<R: Taggable>(name: &'static str, resource: &R, keys: &[&str]) -> Command {
    let command = Command::new(name).with("resourceids", resource.id()).with("resourcetype", R::RESOURCE_TYPE);
    keys.iter().enumerate().fold(command, |command, (index, key)| {
        command.with(&format!("tags[{index}].key"), key).with(&format!("tags[{index}].value"), 1)
    })
}
