package main

import "slices"

type ipBlock struct {
	entity
	location string
	ips      []string
}

// reserve goes round the network, so that an address is not given again at once.
func (c *cloud) reserve(size int) (ips []string, err error) {
	const hosts = 254
	for tries := 0; len(ips) < size; tries++ {
		if tries == hosts {
			return nil, invalid("The contract's limit of %d reserved IPs is reached", hosts)
		}
		ip := c.env.LoopbackAddress(c.reservedGiven % hosts)
		c.reservedGiven++
		if !slices.ContainsFunc(c.blocks, func(b *ipBlock) bool { return slices.Contains(b.ips, ip) }) {
			ips = append(ips, ip)
		}
	}
	return ips, nil
}

func (c *cloud) isReserved(ip, location string) bool {
	return slices.ContainsFunc(c.sharedBlocks(), func(b *ipBlock) bool {
		return !b.unborn && b.location == location && slices.Contains(b.ips, ip)
	})
}

func (c *cloud) consumers(b *ipBlock) (consumers []object) {
	for _, n := range c.allNICs() {
		for _, ip := range n.ips {
			if slices.Contains(b.ips, ip) {
				consumers = append(consumers, object{
					"ip": ip, "nicId": n.id, "serverId": n.server.id, "serverName": n.server.name,
					"datacenterId": n.server.datacenter.id,
				})
			}
		}
	}
	return consumers
}

func (c *cloud) renderIPBlock(b *ipBlock, depth int) object {
	return c.render("ipblock", "/ipblocks/"+b.id, &b.entity, depth, func() object {
		properties := object{"location": b.location, "size": len(b.ips), "ipConsumers": list(c.consumers(b))}
		if !b.unborn {
			properties["ips"] = b.ips
		}
		return properties
	})
}

func (c *cloud) listIPBlocks(call *call) (any, error) {
	return page(c, call, visible(c, c.sharedBlocks()), 100, c.renderIPBlock)
}

func (c *cloud) getIPBlock(call *call) (any, error) {
	b, err := lookUp(c, c.sharedBlocks(), call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.renderIPBlock(b, call.depth), nil
}

func (c *cloud) createIPBlock(call *call) (any, error) {
	var body struct {
		Properties struct {
			Name, Location string
			Size           int
		}
	}
	if err := call.decode(&body); err != nil {
		return nil, err
	}
	p := body.Properties
	if p.Size < 1 || p.Location == "" {
		return nil, invalid("Attributes location and size are required")
	}
	if err := oneOf("location", p.Location, locations...); err != nil {
		return nil, err
	}
	ips, err := c.reserve(p.Size)
	if err != nil {
		return nil, err
	}
	b := &ipBlock{entity: c.conceive(p.Name), location: p.Location, ips: ips}
	c.blocks = append(c.blocks, b)
	c.enqueue(call, change{
		target:  c.renderIPBlock(b, -1),
		apply:   func() { b.unborn = false },
		discard: func() { c.blocks = without(c.blocks, b) },
	})
	return c.renderIPBlock(b, 0), nil
}

func (c *cloud) deleteIPBlock(call *call) (any, error) {
	b, err := lookUp(c, c.sharedBlocks(), call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return nil, c.accept(call, change{
		target: c.renderIPBlock(b, -1),
		busy:   []*entity{&b.entity},
		check: func() error {
			if !slices.Contains(c.blocks, b) {
				return invalid("IP block %s does not exist", b.id)
			}
			if len(c.consumers(b)) > 0 {
				return invalid("IP block %s is in use", b.id)
			}
			return nil
		},
		apply: func() { c.blocks = without(c.blocks, b) },
	})
}
