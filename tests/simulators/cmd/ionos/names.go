package main

import "capwasm.example/simulators/control"

// declareNames is called for each route.
func (c *cloud) declareNames(call string) {
	c.env.DeclareCalls(call, "Refused")
	c.env.DeclareKinds(control.Server, "datacenter", "image", "ipblock", "lan", "volume")
}
