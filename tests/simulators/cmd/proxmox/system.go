package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"capwasm.example/simulators/control"
)

// system is the operating system inside a VM, as its first boot set it up.
type system struct {
	// seed holds the files of the NoCloud ISO, and is nil if there was none.
	seed map[string]string
	// addresses go by MAC address.
	addresses map[string][]string
	agentUp   time.Time
	// processes were started through the agent, and their end is yet to be asked for.
	processes map[int]bool
}

type networkConfig struct {
	Config []struct {
		MAC     string `json:"mac_address"`
		Subnets []struct{ Type, Address string }
	}
	// Network is the second version, which is netplan's.
	Network struct {
		Ethernets map[string]struct {
			Match     struct{ Macaddress string }
			Addresses []string
		}
	}
}

// usesIgnition is true for a guest that has no cloud-init.
func (s *system) usesIgnition() bool {
	var config struct{ Ignition *struct{} }
	return json.Unmarshal([]byte(s.seed["user-data"]), &config) == nil && config.Ignition != nil
}

func (c *cluster) boot(g *guest) {
	g.state = "running"
	g.starts++
	if g.system == nil || (g.system.seed == nil && !g.seeded && !g.hasCloudInitDrive()) {
		g.system = c.firstBoot(g)
	}
	g.system.processes = map[int]bool{}
	g.system.agentUp = c.env.Clock.Now().Add(c.bootTime)
}

func (c *cluster) firstBoot(g *guest) *system {
	s := &system{addresses: map[string][]string{}}
	// A cloud-init drive has the same label as a seed ISO, and is taken to win.
	if volumes := g.filesInUse(); len(volumes) > 0 && !g.hasCloudInitDrive() {
		s.seed = readSeed(c.files[c.keyOf(g.node, volumes[0])].data)
	}
	lease := func() string {
		c.leases++
		return control.DocumentationAddress(c.leases - 1)
	}
	if s.seed == nil {
		s.addresses[g.mac("net0")] = []string{lease()}
	}
	var network networkConfig
	_ = yaml.Unmarshal([]byte(s.seed["network-config"]), &network)
	for _, nic := range network.Network.Ethernets {
		for _, withPrefix := range nic.Addresses {
			address, _, _ := strings.Cut(withPrefix, "/")
			mac := strings.ToLower(nic.Match.Macaddress)
			s.addresses[mac] = append(s.addresses[mac], address)
		}
	}
	for _, nic := range network.Config {
		for _, subnet := range nic.Subnets {
			address, _, _ := strings.Cut(subnet.Address, "/")
			switch subnet.Type {
			case "dhcp4":
				address = lease()
			case "dhcp6", "ipv6_slaac":
				address = fmt.Sprintf("2001:db8:6::%x", g.id&0xffff)
			}
			s.addresses[nic.MAC] = append(s.addresses[nic.MAC], address)
		}
	}
	return s
}

func (g *guest) mac(key string) string {
	_, mac, _ := strings.Cut(property(g.config[key], ""), "=")
	return strings.ToLower(mac)
}

// booted is false for a VM that runs, but would never become a node.
func (g *guest) booted() bool {
	return g.state == "running" && !g.unbootable && (g.system.seed["user-data"] != "" || g.hasCloudInitDrive() || g.seeded)
}
