package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"capwasm.example/simulators/control"
)

func (c *cloud) registerActions() {
	control.Action(c.env, "plan-requests", c.planRequests)
	control.Action(c.env, "forget-requests", c.forgetRequests)
	control.Action(c.env, "fail-calls", c.failCalls)
	control.Action(c.env, "set-rate-limit", c.setRateLimit)
	control.Action(c.env, "set-quirks", c.setQuirks)
	control.Action(c.env, "set-token", c.setToken)
	control.Action(c.env, "set-privileges", c.setPrivileges)
	control.Action(c.env, "queue-creations", c.queueCreations)
	control.Action(c.env, "switch-account", c.switchAccount)
	control.Action(c.env, "add-lan", c.addLAN)
	control.Action(c.env, "add-ipblock", c.addIPBlock)
	control.Action(c.env, "add-image", c.addImage)
	control.Action(c.env, "add-server", c.addServer)
	control.Action(c.env, "attach-volume", c.attachVolume)
	control.Action(c.env, "stop-server", c.stopServer)
	control.Action(c.env, "occupy-server", c.occupyServer)
	control.Action(c.env, "failover-log", func(struct{}) (any, error) { return list(c.failoverLog), nil })
}

func (c *cloud) setQuirks(changes json.RawMessage) (any, error) {
	return nil, decodeStrictly(changes, &c.quirks)
}

func (c *cloud) setToken(arguments struct{ Token string }) (any, error) {
	if arguments.Token == "" {
		return nil, errors.New("token is missing")
	}
	c.token = arguments.Token
	return nil, nil
}

// switchAccount makes the token one of another contract, which has nothing, or else the first contract's again.
func (c *cloud) switchAccount(arguments struct{ Other bool }) (any, error) {
	c.isOtherAccount = arguments.Other
	return nil, nil
}

// origin is common to the actions that add a resource.
type origin struct {
	// Inherited means that a controller made it earlier, so it is not the user's.
	Inherited bool
}

func (c *cloud) added(o origin, id, name string) entity {
	e := c.seed(id, name)
	e.seeded = !o.Inherited
	return e
}

func (c *cloud) addLAN(arguments struct {
	origin
	Name string
}) (any, error) {
	d := byID(c.datacenters, c.berlinID)
	if d == nil {
		return nil, errNotFound
	}
	return object{"id": c.newLAN(d, c.added(arguments.origin, "", arguments.Name), true, true).id}, nil
}

type ipBlockArguments struct {
	origin
	Name, Location string
	// Either Size addresses are reserved, or these IPs.
	Size int
	IPs  []string
}

func (c *cloud) addIPBlock(arguments ipBlockArguments) (reply any, err error) {
	ips := arguments.IPs
	for _, ip := range ips {
		if address, err := netip.ParseAddr(ip); err != nil || !address.Is4() || !address.IsLoopback() {
			return nil, fmt.Errorf("%q is not in 127.0.0.0/8, and a reserved address may be dialled", ip)
		}
	}
	if len(ips) == 0 {
		if ips, err = c.reserve(cmp.Or(arguments.Size, 1)); err != nil {
			return nil, err
		}
	}
	b := &ipBlock{c.added(arguments.origin, c.newID(), arguments.Name), cmp.Or(arguments.Location, berlin), ips}
	c.blocks = append(c.blocks, b)
	return object{"id": b.id, "ips": ips}, nil
}

func (c *cloud) addImage(arguments struct {
	Name, Location string
	Labels         map[string]string
	AgeDays        int
	Snapshot       bool
}) (any, error) {
	i := &image{c.seed(c.newID(), arguments.Name), cmp.Or(arguments.Location, berlin), arguments.Labels, arguments.Snapshot}
	i.created = i.created.Add(-24 * time.Hour * time.Duration(arguments.AgeDays))
	c.images = append(c.images, i)
	return object{"id": i.id}, nil
}

// addServer makes a running server in the first datacenter, with one volume and, if a LAN is given, one NIC.
func (c *cloud) addServer(arguments struct {
	origin
	ID, Name, Volume string
	LAN              int
	// Holds are reserved addresses for its NIC, and MasterOf those of them whose failover entry names it.
	Holds, MasterOf []string
}) (any, error) {
	d, name := byID(c.datacenters, c.berlinID), arguments.Name
	if d == nil || arguments.LAN != 0 && byID(d.lans, fmt.Sprint(arguments.LAN)) == nil {
		return nil, fmt.Errorf("there is no LAN %d", arguments.LAN)
	}
	s := &server{
		entity:           c.added(arguments.origin, cmp.Or(arguments.ID, c.newID()), name),
		serverProperties: serverProperties{Cores: 1, RAM: 2048}, datacenter: d,
	}
	s.boot = &volume{c.added(arguments.origin, c.newID(), cmp.Or(arguments.Volume, "vol-"+name)), volumeProperties{Size: 20}, d, s}
	if arguments.LAN == 0 {
		d.servers, d.volumes = append(d.servers, s), append(d.volumes, s.boot)
		return object{"id": s.id}, nil
	}
	n := &nic{entity: c.added(arguments.origin, c.newID(), "nic-"+name), server: s, lan: arguments.LAN, dhcp: true}
	s.nics = []*nic{n}
	if err := c.checkAddresses(n, arguments.Holds); err != nil {
		return nil, err
	}
	d.servers, d.volumes = append(d.servers, s), append(d.volumes, s.boot)
	c.bringUp(s)
	n.ips = append(n.ips, arguments.Holds...)
	entries := list(n.network().failover)
	for _, ip := range arguments.MasterOf {
		entries = append(entries, failoverEntry{ip, n.id})
	}
	if err := c.checkFailover(n.network(), entries); err != nil {
		c.removeServer(s, true)
		return nil, err
	}
	c.setFailover(n.network(), entries)
	return object{"id": s.id}, nil
}

func (c *cloud) withServer(name string, act func(*server)) (any, error) {
	for _, d := range c.datacenters {
		if at := slices.IndexFunc(d.servers, func(s *server) bool { return s.name == name && !s.unborn }); at >= 0 {
			act(d.servers[at])
			return nil, nil
		}
	}
	return nil, fmt.Errorf("there is no server named %q", name)
}

// attachVolume is a storage driver at work. Its volume belongs to the cluster, so it is not seeded.
func (c *cloud) attachVolume(arguments struct{ Server, Name string }) (any, error) {
	return c.withServer(arguments.Server, func(s *server) {
		v := &volume{c.added(origin{Inherited: true}, c.newID(), arguments.Name), volumeProperties{Size: 10}, s.datacenter, s}
		s.datacenter.volumes = append(s.datacenter.volumes, v)
	})
}

func (c *cloud) stopServer(arguments struct {
	Server     string
	FromInside bool
}) (any, error) {
	if arguments.FromInside {
		return c.withServer(arguments.Server, func(s *server) { s.running = false })
	}
	return c.withServer(arguments.Server, (*server).stop)
}

func (c *cloud) occupyServer(arguments struct {
	Server  string
	Seconds control.Seconds
}) (any, error) {
	return c.withServer(arguments.Server, func(s *server) {
		s.pending++
		c.env.Clock.After(arguments.Seconds.Duration(), func() { s.pending-- })
	})
}
