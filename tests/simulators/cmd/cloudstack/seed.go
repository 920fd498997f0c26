package main

import (
	"net"
	"path"
	"strings"
)

const (
	seededKeyPair    = "capi-key"
	addressesPerZone = 24
)

func keysOf(user string) object {
	return object{"apikey": "simulated-api-key-of-" + user, "secretkey": "simulated-secret-key-of-" + user}
}

func (c *cloud) variables() map[string]string {
	host, port, _ := net.SplitHostPort(c.env.Address())
	return map[string]string{
		"CLOUDSTACK_SCHEME":                         "http",
		"CLOUDSTACK_HOST":                           host,
		"CLOUDSTACK_PORT":                           port,
		"CLOUDSTACK_API_URL":                        c.env.Endpoint + apiPath,
		"CLOUDSTACK_API_KEY":                        keysOf("capi")["apikey"].(string),
		"CLOUDSTACK_SECRET_KEY":                     keysOf("capi")["secretkey"].(string),
		"CLOUDSTACK_ADMIN_API_KEY":                  keysOf("admin")["apikey"].(string),
		"CLOUDSTACK_ADMIN_SECRET_KEY":               keysOf("admin")["secretkey"].(string),
		"CLOUDSTACK_ZONE_NAME":                      "zone-1",
		"CLOUDSTACK_TEMPLATE_NAME":                  "ubuntu-kube",
		"CLOUDSTACK_CONTROL_PLANE_MACHINE_OFFERING": "large",
		"CLOUDSTACK_WORKER_MACHINE_OFFERING":        "small",
		"CLOUDSTACK_DISK_OFFERING_NAME":             "data",
		"CLOUDSTACK_SOURCE_NAT_ADDRESS":             c.env.LoopbackAddress(0),
		"CLOUDSTACK_FIRST_FREE_ADDRESS":             c.env.LoopbackAddress(1),
		"CLOUDSTACK_LAST_FREE_ADDRESS":              c.env.LoopbackAddress(addressesPerZone - 1),
	}
}

// seed gives most names a longer namesake, listed first, to catch a client that trusts the name filters.
func (c *cloud) seed() error {
	c.seedIdentities()
	c.seedCatalog()
	for _, r := range c.records {
		r.seeded = r.kind != "publicipaddress"
	}
	network := func(name, offering, zone, gateway string) parameters {
		return parameters{"name": name, "networkofferingid": offering, "zoneid": zone, "gateway": gateway, "netmask": "255.255.255.0"}
	}
	const isolated, shared = "DefaultIsolatedNetworkOfferingWithSourceNatService", "DefaultSharedNetworkOffering"
	for _, step := range []userCall{
		{Command: "createNetwork", Parameters: network("shared-storage", shared, "zone-1", "203.0.113.1")},
		{Command: "createNetwork", Parameters: network("shared", shared, "zone-1", "192.0.2.1")},
		{Command: "createNetwork", Parameters: network("shared", shared, "zone-2", "203.0.113.1")},
		{Command: "createNetwork", Parameters: network("office", isolated, "zone-1", "198.51.100.1")},
		{Command: "deployVirtualMachine", Parameters: parameters{
			"name": "bystander", "zoneid": "zone-1", "networkids": "office", "serviceofferingid": "small", "templateid": "ubuntu-kube",
		}},
	} {
		if _, err := c.callAsUser(step); err != nil {
			return err
		}
	}
	for _, network := range c.where("network", "type", "Shared") {
		network.owner = nil
	}
	return nil
}

func (c *cloud) seedIdentities() {
	domains := map[string]string{}
	for _, full := range []string{"ROOT", "ROOT/partners", "ROOT/partners/blue", "ROOT/tenants", "ROOT/tenants/blue"} {
		domains[full] = c.add("domain", nil, object{"name": path.Base(full), "path": full, "level": strings.Count(full, "/")}).id()
	}
	account := func(name, domain string, kind int, users ...string) *record {
		account := c.add("account", nil, object{"name": name, "domainid": domains[domain], "accounttype": kind})
		for _, username := range users {
			user := c.add("user", nil, object{"username": username, "account": name, "accountid": account.id(), "domainid": domains[domain]})
			if username != "keyless" {
				user.hidden = keysOf(username)
			}
		}
		return account
	}
	account("admin", "ROOT", 1, "admin")
	account("team", "ROOT/partners/blue", 0, "partner")
	account("team-b", "ROOT/tenants/blue", 0, "neighbour")
	members := []*record{account("capi", "ROOT", 0, "capi"), account("team", "ROOT/tenants/blue", 0, "keyless", "tenant")}
	for _, name := range []string{"apollo-2", "apollo"} {
		c.add("project", nil, object{"name": name, "domainid": domains["ROOT"]}).members = members
	}
}

func (c *cloud) seedCatalog() {
	c.add("zone", nil, object{"name": "zone-10", "networktype": "Advanced"})
	for i, name := range []string{"zone-1", "zone-2"} {
		zone := c.add("zone", nil, object{"name": name, "networktype": "Advanced"})
		for n := range addressesPerZone {
			c.addPublicAddress(zone, c.env.LoopbackAddress(i*addressesPerZone+n))
		}
	}
	for _, offering := range []object{
		{"name": "DefaultIsolatedNetworkOfferingWithSourceNatService", "guestiptype": "Isolated"},
		{"name": "DefaultIsolatedNetworkOfferingForVpcNetworksNoLB", "guestiptype": "Isolated", "forvpc": true},
		{"name": "DefaultIsolatedNetworkOfferingForVpcNetworks", "guestiptype": "Isolated", "forvpc": true, "conservemode": false},
		{"name": "DefaultSharedNetworkOffering", "guestiptype": "Shared"},
		{"name": "open-egress", "guestiptype": "Isolated", "egressdefaultpolicy": true},
		{"name": "routed", "guestiptype": "Isolated", "networkmode": "ROUTED"},
		{"name": "no-conserve", "guestiptype": "Isolated", "conservemode": false},
	} {
		c.add("networkoffering", nil, offering)
	}
	c.add("vpcoffering", nil, object{"name": "Default VPC offering with Netscaler"})
	c.add("vpcoffering", nil, object{"name": "Default VPC offering"})
	c.add("serviceoffering", nil, object{"name": "small-fast", "cpunumber": 1, "memory": 512, "iscustomized": false})
	c.add("serviceoffering", nil, object{"name": "small", "cpunumber": 2, "memory": 2048, "iscustomized": false})
	c.add("serviceoffering", nil, object{"name": "large", "cpunumber": 4, "memory": 8192, "iscustomized": false})
	c.add("serviceoffering", nil, object{"name": "custom", "iscustomized": true})
	c.add("diskoffering", nil, object{"name": "data-custom", "disksize": 0, "iscustomized": true})
	c.add("diskoffering", nil, object{"name": "data", "disksize": 20, "iscustomized": false})
	c.addTemplate("ubuntu-kube-old", nil)
	c.addTemplate("ubuntu-kube", nil)
	c.add("sshkeypair", nil, object{"name": seededKeyPair})
}

func (c *cloud) addPublicAddress(zone *record, address string) *record {
	return c.add("publicipaddress", nil, object{
		"ipaddress": address, "zoneid": zone.id(), "state": "Free", "forvirtualnetwork": true, "issourcenat": false,
	})
}

// addTemplate makes a featured one if there is no owner.
func (c *cloud) addTemplate(name string, owner *record) *record {
	return c.add("template", owner, object{
		"name": name, "isready": true, "ostypename": "Ubuntu 24.04 LTS", "arch": "x86_64",
		"ispublic": owner == nil, "isfeatured": owner == nil,
	})
}
