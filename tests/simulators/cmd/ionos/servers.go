package main

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
)

type server struct {
	entity
	serverProperties
	datacenter *datacenter
	running    bool
	boot       *volume
	nics       []*nic
}

type serverProperties struct {
	Name, Hostname, AvailabilityZone, Type, CPUFamily string
	Cores, RAM                                        int
}

type items[T any] struct{ Items []struct{ Properties T } }

type serverBody struct {
	Properties serverProperties
	Entities   struct {
		Volumes items[volumeProperties]
		NICs    items[nicProperties]
	}
}

func (s *server) path() string { return s.datacenter.path() + "/servers/" + s.id }

func (s *server) volumes() []*volume {
	return slices.DeleteFunc(list(s.datacenter.volumes), func(v *volume) bool { return v.server != s })
}

func (s *server) exists() error {
	if s.unborn || !slices.Contains(s.datacenter.servers, s) {
		return invalid("Server %s does not exist", s.id)
	}
	return nil
}

func (c *cloud) renderServer(s *server, depth int) object {
	rendered := c.render("server", s.path(), &s.entity, depth, func() object {
		properties := object{
			"cores": s.Cores, "ram": s.RAM, "type": cmp.Or(s.Type, "ENTERPRISE"), "vmState": "SHUTOFF",
			"availabilityZone": cmp.Or(s.AvailabilityZone, "AUTO"), "cpuFamily": cmp.Or(s.CPUFamily, "INTEL_ICELAKE"),
		}
		if s.running {
			properties["vmState"] = "RUNNING"
		} else if s.unborn {
			properties["vmState"] = "NOSTATE"
		}
		if s.boot != nil && !s.unborn {
			properties["bootVolume"] = c.renderVolume(s.boot, -1)
		}
		return properties
	})
	if depth >= 0 {
		rendered["entities"] = object{
			"nics":    collection(c, s.path()+"/nics", s.nics, depth-1, c.renderNIC),
			"volumes": collection(c, s.path()+"/volumes", s.volumes(), depth-1, c.renderVolume),
		}
	}
	return rendered
}

func (c *cloud) listServers(call *call) (any, error) {
	return page(c, call, visible(c, call.datacenter.servers), 1000, c.renderServer)
}

func (c *cloud) getServer(call *call) (any, error) {
	s, err := lookUp(c, call.datacenter.servers, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.renderServer(s, call.depth), nil
}

func (c *cloud) checkServerBody(d *datacenter, body serverBody) error {
	p := body.Properties
	problems := []error{
		oneOf("type", p.Type, "ENTERPRISE", "VCPU"),
		oneOf("availabilityZone", p.AvailabilityZone, "AUTO", "ZONE_1", "ZONE_2"),
		oneOf("cpuFamily", p.CPUFamily, cpuFamilies[d.location]...),
	}
	switch {
	case p.Cores < 1:
		return invalid("Attribute cores must be at least 1")
	case p.RAM < 256 || p.RAM%256 != 0:
		return invalid("Attribute ram must be a multiple of 256")
	case p.Type == "VCPU" && p.CPUFamily != "":
		return invalid("Attribute cpuFamily is not allowed for a VCPU server")
	}
	for _, item := range body.Entities.Volumes.Items {
		problems = append(problems, c.checkVolume(d, item.Properties))
	}
	for _, item := range body.Entities.NICs.Items {
		n := item.Properties
		if n.LAN < 1 {
			return invalid("Attribute lan is required")
		}
		problems = append(problems, checkSyntax("ips", n.IPs, netip.Addr.Is4), checkSyntax("ipv6Ips", n.IPv6Ips, netip.Addr.Is6))
	}
	return cmp.Or(problems...)
}

// newServer sets aside a server with its volumes and NICs. It is no part of the datacenter yet.
func (c *cloud) newServer(d *datacenter, body serverBody) (s *server, volumes []*volume) {
	s = &server{entity: c.conceive(body.Properties.Name), serverProperties: body.Properties, datacenter: d}
	for _, item := range body.Entities.Volumes.Items {
		p := item.Properties
		volumes = append(volumes, &volume{entity: c.conceive(p.Name), volumeProperties: p, datacenter: d, server: s})
		s.boot = volumes[0]
	}
	for _, item := range body.Entities.NICs.Items {
		p := item.Properties
		s.nics = append(s.nics, &nic{
			entity: c.conceive(p.Name), server: s, lan: p.LAN, dhcp: p.DHCP == nil || *p.DHCP, vnet: p.Vnet,
			ips: p.IPs, ipv6Ips: p.IPv6Ips,
		})
	}
	return s, volumes
}

func (c *cloud) checkNewNICs(s *server) error {
	for _, n := range s.nics {
		if l := n.network(); len(n.ipv6Ips) > 0 && (l == nil || l.ipv6Network == "") {
			return invalid("LAN %d has no IPv6", n.lan)
		}
		if err := c.checkAddresses(n, n.ips); err != nil {
			return err
		}
	}
	return nil
}

func (c *cloud) bringUp(s *server) {
	s.unborn, s.running = false, true
	for _, v := range s.volumes() {
		v.unborn = false
	}
	for _, n := range s.nics {
		n.unborn = false
		c.connect(n)
	}
}

func (c *cloud) createServer(call *call) (any, error) {
	d := call.datacenter
	var body serverBody
	if err := call.decode(&body); err != nil {
		return nil, err
	}
	if err := c.checkServerBody(d, body); err != nil {
		return nil, err
	}
	s, volumes := c.newServer(d, body)
	err := c.accept(call, change{
		target:  c.renderServer(s, -1),
		check:   func() error { return c.checkNewNICs(s) },
		apply:   func() { c.bringUp(s) },
		discard: func() { c.removeServer(s, true) },
	})
	if err != nil {
		return nil, err
	}
	d.servers, d.volumes = append(d.servers, s), append(d.volumes, volumes...)
	return c.renderServer(s, 2), nil
}

func (c *cloud) startServer(call *call) (any, error) {
	s, err := lookUp(c, call.datacenter.servers, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return nil, c.accept(call, change{
		target: c.renderServer(s, -1),
		busy:   []*entity{&s.entity},
		check:  s.exists,
		apply: func() {
			s.running, s.inactive = true, false
			for _, n := range s.nics {
				if n.dynamic == released {
					c.assignAddress(n)
				}
			}
		},
	})
}

// released stands for the dynamic public address of a stopped server.
const released = "released"

func (s *server) stop() {
	s.running, s.inactive = false, true
	for _, n := range s.nics {
		if n.network().public && slices.Contains(n.ips, n.dynamic) {
			n.ips, n.dynamic = without(n.ips, n.dynamic), released
		}
	}
}

func (c *cloud) deleteServer(call *call) (any, error) {
	s, err := lookUp(c, call.datacenter.servers, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	withVolumes := cmp.Or(call.URL.Query().Get("deleteVolumes"), "false")
	if withVolumes != "true" && withVolumes != "false" {
		return nil, apiError{http.StatusBadRequest, "123", "deleteVolumes must be true or false"}
	}
	return nil, c.accept(call, change{
		target: c.renderServer(s, -1),
		busy:   []*entity{&s.entity},
		check: func() error {
			for _, n := range s.nics {
				if ips := n.masterOf(); len(ips) > 0 {
					return invalid("NIC %s is the failover master of IP %s", n.id, ips[0])
				}
			}
			return s.exists()
		},
		apply: func() { c.removeServer(s, withVolumes == "true") },
	})
}

func (c *cloud) removeServer(s *server, withVolumes bool) {
	d := s.datacenter
	for _, v := range s.volumes() {
		if v.server = nil; withVolumes {
			d.volumes = without(d.volumes, v)
		}
	}
	for _, n := range s.nics {
		if l := n.network(); l != nil {
			c.setFailover(l, slices.DeleteFunc(list(l.failover), func(e failoverEntry) bool { return e.NicUUID == n.id }))
		}
	}
	d.servers = without(d.servers, s)
}
