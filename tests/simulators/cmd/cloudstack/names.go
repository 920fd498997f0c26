package main

import (
	"maps"
	"slices"
)

func (c *cloud) declareNames() {
	c.env.DeclareCalls(slices.Collect(maps.Keys(c.commands))...)
	c.env.DeclareKinds(append(slices.Collect(maps.Values(resourceKinds)), "destroyed-server")...)
}
