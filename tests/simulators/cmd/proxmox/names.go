package main

import (
	"strings"

	"capwasm.example/simulators/control"
)

// declareNames is called for each route. A file's kind is its sort of content.
func (c *cluster) declareNames(call string) {
	c.env.DeclareCalls(call, "unknown")
	c.env.DeclareKinds(append(strings.Split(strings.Trim(content, "()"), "|"), control.Server, "storage")...)
}
