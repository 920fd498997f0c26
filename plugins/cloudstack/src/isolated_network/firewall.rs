//! Opens what a cluster needs in a network that the provider made. The firewall of the user's network is the user's.

use super::{ClusterTag, NetworkPass, tags::CREATED};
use crate::api::{CloudStackCluster, OptionalText};
use crate::client::records::{FirewallRule, Network};
use crate::client::{Direction, Taggable};
use crate::connection::Site;
use capwasm_sdk::prelude::*;

const EGRESS: &str = "EgressAllowed";
const INGRESS: &str = "IngressLimited";

pub fn ensure(pass: &mut NetworkPass, site: &Site, tag: &ClusterTag, network: &Network) -> Result<()> {
    if network.vpcid.given().is_some() {
        return Ok(());
    }
    let firewall = Firewall { site, network, is_own: network.has_tag(CREATED) || network.has_tag(&tag.0) };
    let egress = if network.egressdefaultpolicy { Ok(()) } else { firewall.open_egress(pass) };
    let ingress = if network.ip4routing.is_some() { firewall.open_endpoint(pass) } else { Ok(()) };
    egress.and(ingress)
}

struct Firewall<'a> {
    site: &'a Site,
    network: &'a Network,
    is_own: bool,
}

impl Firewall<'_> {
    /// The upstream controller never lists rules, so a role that was made for it may not either. `None` says to do
    /// nothing then.
    fn rules(&self, pass: &NetworkPass, direction: Direction) -> Result<Option<Vec<FirewallRule>>> {
        match self.site.client.firewall_rules(self.network, direction) {
            Err(error) if error.is_forbidden() => Ok((self.is_own && !pass.object.is_provisioned()).then(Vec::new)),
            rules => Ok(Some(rules?)),
        }
    }

    fn open_egress(&self, pass: &mut NetworkPass) -> Result<()> {
        let (client, network) = (&self.site.client, self.network);
        let Some(rules) = self.rules(pass, Direction::Egress)? else { return Ok(()) };
        if !self.is_own && rules.is_empty() {
            let message = format!(
                "network {} has no egress rule, and the plugin adds none to a network that it did not create",
                network.name
            );
            pass.mark_false(EGRESS, "NoEgressRule", message);
        } else {
            pass.clear_condition(EGRESS);
        }
        // A rule with ports is somebody's allow-list, which a rule without would undo.
        if !self.is_own || rules.iter().any(|rule| rule.ports().is_some()) {
            return Ok(());
        }
        // All three are started before any is awaited.
        let results = ["tcp", "udp", "icmp"].map(|protocol| match rules.iter().any(|rule| rule.is_for(protocol)) {
            true => client.await_firewall(network, protocol),
            false => client.open_egress(network, protocol),
        });
        results.into_iter().try_for_each(|result| Ok(result?))
    }

    /// A routed network has no load balancer whose rule would open the port.
    fn open_endpoint(&self, pass: &mut NetworkPass) -> Result<()> {
        let Some(rules) = self.rules(pass, Direction::Ingress)? else { return Ok(()) };
        report_wide_ingress(pass, &rules);
        let from_cluster = pass.cluster()?.spec.control_plane_endpoint.unwrap_or_default().port;
        let port = [pass.infra_cluster::<CloudStackCluster>()?.spec.control_plane_endpoint.port, from_cluster];
        let Some(port) = port.into_iter().find(|&port| port != 0 && self.is_own) else { return Ok(()) };
        match rules.iter().any(|rule| rule.covers_tcp(port)) {
            true => Ok(self.site.client.await_firewall(self.network, port)?),
            false => Ok(self.site.client.open_ingress(self.network, port)?),
        }
    }
}

/// Version 0.1.0 and the upstream controller made such rules in place of egress rules. Somebody may rely on them.
fn report_wide_ingress(pass: &mut NetworkPass, rules: &[FirewallRule]) {
    let is_wide = |rule: &&FirewallRule| {
        let is_from_anywhere = rule.cidrlist.split(',').any(|cidr| matches!(cidr.trim(), "" | "0.0.0.0/0"));
        (rule.is_for("tcp") || rule.is_for("udp")) && rule.ports().is_none() && is_from_anywhere
    };
    let wide = Vec::from_iter(rules.iter().filter(is_wide).map(|rule| rule.id.as_str())).join(", ");
    if wide.is_empty() {
        return pass.clear_condition(INGRESS);
    }
    let message = format!("these routing firewall rules open every port to everybody, so delete them: {wide}");
    if pass.object.condition(INGRESS).is_none() {
        log::warning_event("AllPortsOpen", &message);
    }
    pass.mark_false(INGRESS, "AllPortsOpen", message);
}
