package main

import (
	"cmp"
	"maps"
	"slices"

	"capwasm.example/simulators/control"
)

// resourceKinds names the kinds of record that the control protocol lists. Firewall rules are details of their network or address.
var resourceKinds = map[string]string{
	"virtualmachine":     control.Server,
	"volume":             "volume",
	"network":            "network",
	"vpc":                "vpc",
	"publicipaddress":    "address",
	"loadbalancerrule":   "load-balancer-rule",
	"affinitygroup":      "affinity-group",
	"kubernetescluster":  "kubernetes-cluster",
	"portforwardingrule": "dependent",
	"remoteaccessvpn":    "dependent",
	"vpngateway":         "dependent",
	"privategateway":     "dependent",
	"staticroute":        "dependent",
}

func (c *cloud) existing() []*record {
	return keep(slices.Clone(c.records), func(r *record) bool { return resourceKinds[r.kind] != "" && r.text("state") != "Free" })
}

// Resources lists what takes up room or money.
func (c *cloud) Resources() (resources []control.Resource) {
	for _, r := range c.existing() {
		resource := control.Resource{
			Kind: resourceKinds[r.kind], ID: r.id(), Name: cmp.Or(r.name(), r.text("ipaddress")), Seeded: r.seeded, Details: c.details(r),
		}
		if r.kind == "virtualmachine" && r.text("state") == "Destroyed" {
			// It cannot boot any more, but keeps its name, addresses and root disk.
			resource.Kind = "destroyed-server"
		} else if r.kind == "virtualmachine" {
			resource.ProviderID, resource.Running = "cloudstack:///"+r.id(), r.text("state") == "Running"
		}
		resources = append(resources, resource)
	}
	return resources
}

func (c *cloud) details(r *record) object {
	details := c.render(r)
	maps.Copy(details, r.hidden)
	details["tags"] = append([]string{}, slices.Sorted(maps.Keys(r.tags))...)
	if r.owner != nil {
		details["domain"] = c.byID[r.owner.text("domainid")].text("path")
	}
	switch r.kind {
	case "network":
		details["egress"] = texts(c.where("firewallrule", "networkid", r.id()), "protocol")
		details["routingRules"] = texts(c.where("routingfirewallrule", "networkid", r.id(), "traffictype", "Egress"), "protocol")
		details["ingress"] = openings(c.where("routingfirewallrule", "networkid", r.id(), "traffictype", "Ingress"))
	case "publicipaddress":
		details["ingress"] = openings(c.where("ingressfirewallrule", "ipaddressid", r.id()))
	case "loadbalancerrule":
		details["members"] = texts(r.members, "name")
	case "kubernetescluster":
		delete(details, "virtualmachines")
		details["members"] = texts(r.members, "name")
	}
	return details
}

// openings describes each rule as in "tcp 6443 from 0.0.0.0/0".
func openings(rules []*record) []string {
	values := []string{}
	for _, rule := range rules {
		values = append(values, rule.text("protocol")+" "+cmp.Or(rule.text("startport"), "all")+" from "+rule.text("cidrlist"))
	}
	slices.Sort(values)
	return values
}

func texts(records []*record, field string) []string {
	values := []string{}
	for _, r := range records {
		values = append(values, r.text(field))
	}
	slices.Sort(values)
	return values
}

// Remove has the side effects of the command that deletes such a resource, and none of its checks.
func (c *cloud) Remove(_, id string) error {
	switch r := c.byID[id]; r.kind {
	case "virtualmachine":
		c.destroyMachine(r, true)
	case "network":
		c.removeNetwork(r)
	case "vpc":
		c.removeVPC(r)
	case "publicipaddress":
		c.release(r)
	case "loadbalancerrule":
		c.removeRule(r)
	default:
		c.remove(r)
	}
	return nil
}
