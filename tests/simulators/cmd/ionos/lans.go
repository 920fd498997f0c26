package main

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

type lan struct {
	entity
	datacenter *datacenter
	public     bool
	// ipv6Network is the first four groups of its /64, if it has one.
	ipv6Network string
	failover    []failoverEntry
}

type failoverEntry struct {
	IP      string `json:"ip"`
	NicUUID string `json:"nicUuid"`
}

// failoverEvent says which server an address leads to from now on: none, if Server is empty.
type failoverEvent struct {
	IP     string `json:"ip"`
	Server string `json:"server"`
}

func (d *datacenter) path() string { return "/datacenters/" + d.id }
func (l *lan) path() string        { return l.datacenter.path() + "/lans/" + l.id }

// newLAN takes the lowest free number unless the entity has one, so numbers are reused.
func (c *cloud) newLAN(d *datacenter, e entity, public, ipv6 bool) *lan {
	for number := 1; e.id == ""; number++ {
		if byID(d.lans, strconv.Itoa(number)) == nil {
			e.id = strconv.Itoa(number)
		}
	}
	l := &lan{entity: e, datacenter: d, public: public}
	if ipv6 {
		c.networksGiven++
		l.ipv6Network = fmt.Sprintf("2001:db8:1:%x", c.networksGiven)
	}
	d.lans = append(d.lans, l)
	return l
}

// nics are those of finished servers: one that is being created is on no LAN yet.
func (l *lan) nics() (nics []*nic) {
	for _, s := range l.datacenter.servers {
		for _, n := range s.nics {
			if !s.unborn && strconv.Itoa(n.lan) == l.id {
				nics = append(nics, n)
			}
		}
	}
	return nics
}

func (l *lan) holders(ip string) []*nic {
	return slices.DeleteFunc(l.nics(), func(n *nic) bool { return !slices.Contains(n.ips, ip) })
}

func hasEntry(entries []failoverEntry, ip string) bool {
	return slices.ContainsFunc(entries, func(entry failoverEntry) bool { return entry.IP == ip })
}

func (l *lan) exists() error {
	if l.unborn || !slices.Contains(l.datacenter.lans, l) {
		return invalid("LAN %s does not exist", l.id)
	}
	return nil
}

func (c *cloud) renderLAN(l *lan, depth int) object {
	rendered := c.render("lan", l.path(), &l.entity, depth, func() object {
		properties := object{"public": l.public, "ipFailover": list(l.failover)}
		if l.ipv6Network != "" {
			properties["ipv6CidrBlock"] = l.ipv6Network + "::/64"
		}
		return properties
	})
	if depth >= 0 {
		rendered["entities"] = object{"nics": collection(c, l.path()+"/nics", l.nics(), depth-1, c.renderNIC)}
	}
	return rendered
}

func (c *cloud) listLANs(call *call) (any, error) {
	return page(c, call, visible(c, call.datacenter.lans), 1000, c.renderLAN)
}

func (c *cloud) getLAN(call *call) (any, error) {
	l, err := lookUp(c, call.datacenter.lans, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.renderLAN(l, call.depth), nil
}

func (c *cloud) createLAN(call *call) (any, error) {
	var body struct {
		Properties *struct {
			Name, IPv6CidrBlock string
			Public              bool
		}
	}
	if err := call.decode(&body); err != nil {
		return nil, err
	}
	p, d := body.Properties, call.datacenter
	if p == nil {
		return nil, invalid("Attribute properties is required")
	}
	if err := oneOf("ipv6CidrBlock", p.IPv6CidrBlock, "AUTO"); err != nil {
		return nil, err
	}
	if p.Public && !c.may(createInternetAccess) {
		return nil, errForbidden
	}
	l := c.newLAN(d, entity{name: p.Name, created: c.env.Clock.Now(), unborn: true}, p.Public, p.IPv6CidrBlock != "")
	c.enqueue(call, change{
		target:  c.renderLAN(l, -1),
		apply:   func() { l.unborn = false },
		discard: func() { d.lans = without(d.lans, l) },
	})
	return c.renderLAN(l, 0), nil
}

func (c *cloud) patchLAN(call *call) (any, error) {
	l, err := lookUp(c, call.datacenter.lans, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	var body struct{ IPFailover *[]failoverEntry }
	if err := call.decode(&body); err != nil {
		return nil, err
	}
	patch := change{target: c.renderLAN(l, -1), busy: []*entity{&l.entity}, apply: func() {}}
	if entries := body.IPFailover; entries != nil {
		patch.check = func() error { return c.checkFailover(l, *entries) }
		patch.apply = func() { c.setFailover(l, *entries) }
	}
	if err := c.accept(call, patch); err != nil {
		return nil, err
	}
	return c.renderLAN(l, 0), nil
}

func (c *cloud) checkFailover(l *lan, entries []failoverEntry) error {
	if err := l.exists(); err != nil {
		return err
	}
	for i, entry := range entries {
		switch {
		case !l.public:
			return invalid("LAN %s is private, and cannot have IP failover", l.id)
		case hasEntry(entries[:i], entry.IP):
			return invalid("IP %s has more than one failover entry", entry.IP)
		case !c.isReserved(entry.IP, l.datacenter.location):
			return invalid("IP %q is not reserved in %s", entry.IP, l.datacenter.location)
		case byID(l.holders(entry.IP), entry.NicUUID) == nil:
			return invalid("NIC %s does not hold IP %s on LAN %s", entry.NicUUID, entry.IP, l.id)
		}
	}
	for _, old := range l.failover {
		if !hasEntry(entries, old.IP) && len(l.holders(old.IP)) > 1 {
			message := fmt.Sprintf("The failover entry of IP %s cannot be removed while other NICs use it", old.IP)
			return apiError{http.StatusUnprocessableEntity, "184", message}
		}
	}
	return nil
}

func (c *cloud) setFailover(l *lan, entries []failoverEntry) {
	for _, old := range l.failover {
		if !hasEntry(entries, old.IP) {
			c.failoverLog = append(c.failoverLog, failoverEvent{IP: old.IP})
		}
	}
	for _, entry := range entries {
		if !slices.Contains(l.failover, entry) {
			c.failoverLog = append(c.failoverLog, failoverEvent{entry.IP, byID(l.nics(), entry.NicUUID).server.name})
		}
	}
	l.failover = entries
}

func (c *cloud) deleteLAN(call *call) (any, error) {
	d := call.datacenter
	l, err := lookUp(c, d.lans, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return nil, c.accept(call, change{
		target: c.renderLAN(l, -1),
		busy:   []*entity{&l.entity},
		check: func() error {
			if len(l.nics()) > 0 {
				return invalid("LAN %s still has NICs", l.id)
			}
			return l.exists()
		},
		apply: func() { d.lans = without(d.lans, l) },
	})
}
