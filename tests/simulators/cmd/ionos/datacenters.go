package main

var locations = []string{berlin, frankfurt, "es/vit", "fr/par", "gb/lhr", "us/ewr", "us/las"}

// cpuFamilies differ from one location to the next.
var cpuFamilies = map[string][]string{
	berlin:    {"AMD_EPYC", "INTEL_ICELAKE", "INTEL_SKYLAKE"},
	frankfurt: {"INTEL_ICELAKE", "INTEL_XEON"},
}

func (c *cloud) renderDatacenter(d *datacenter, depth int) object {
	return c.render("datacenter", d.path(), &d.entity, depth, func() object {
		architectures := []object{}
		for _, family := range cpuFamilies[d.location] {
			architectures = append(architectures, object{"cpuFamily": family})
		}
		return object{"location": d.location, "cpuArchitecture": architectures}
	})
}

func (c *cloud) listDatacenters(call *call) (any, error) {
	return page(c, call, visible(c, c.sharedDatacenters()), 1000, c.renderDatacenter)
}

func (c *cloud) getDatacenter(call *call) (any, error) {
	return c.renderDatacenter(call.datacenter, 0), nil
}

func (c *cloud) listLocations(call *call) (any, error) {
	return collection(c, "/locations", locations, call.depth, func(id string, depth int) object {
		rendered := c.reference("location", id, "/locations/"+id)
		if depth >= 0 {
			rendered["properties"] = object{"name": id}
		}
		return rendered
	}), nil
}
