package main

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
)

type volume struct {
	entity
	volumeProperties
	datacenter *datacenter
	server     *server
}

type volumeProperties struct {
	Name, Type, AvailabilityZone, Image, UserData, Bus, BootOrder string
	Size                                                          float64
	ExposeSerial, RequireLegacyBios                               *bool
}

type image struct {
	entity
	location string
	labels   map[string]string
	// A volume can be made from a snapshot too, but the API keeps those apart from images.
	isSnapshot bool
}

func (c *cloud) checkVolume(d *datacenter, p volumeProperties) error {
	if p.Size < 1 {
		return invalid("Attribute size must be at least 1")
	}
	if i := byID(c.sharedImages(), p.Image); p.Image != "" && (i == nil || i.location != d.location) {
		return invalid("Image %s does not exist in %s", p.Image, d.location)
	}
	if _, err := base64.StdEncoding.DecodeString(p.UserData); err != nil || p.UserData != "" && p.Image == "" {
		return invalid("Attribute userData must be base64, and needs an image")
	}
	if c.quirks.NoSSDZones && strings.HasPrefix(p.Type, "SSD") && cmp.Or(p.AvailabilityZone, "AUTO") != "AUTO" {
		return invalid("Availability zone %s has no SSD storage in %s", p.AvailabilityZone, d.location)
	}
	return cmp.Or(
		oneOf("type", p.Type, "HDD", "SSD", "SSD Standard", "SSD Premium"),
		oneOf("availabilityZone", p.AvailabilityZone, "AUTO", "ZONE_1", "ZONE_2", "ZONE_3"),
	)
}

func (c *cloud) renderVolume(v *volume, depth int) object {
	return c.render("volume", v.datacenter.path()+"/volumes/"+v.id, &v.entity, depth, func() object {
		properties := object{"size": v.Size, "type": cmp.Or(v.Type, "HDD"), "availabilityZone": cmp.Or(v.AvailabilityZone, "AUTO")}
		if v.Image != "" {
			properties["image"] = v.Image
		}
		return properties
	})
}

func (c *cloud) listVolumes(call *call) (any, error) {
	return page(c, call, visible(c, call.datacenter.volumes), 1000, c.renderVolume)
}

func (c *cloud) getVolume(call *call) (any, error) {
	v, err := lookUp(c, call.datacenter.volumes, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.renderVolume(v, call.depth), nil
}

func (c *cloud) deleteVolume(call *call) (any, error) {
	v, err := lookUp(c, call.datacenter.volumes, call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	busy := []*entity{&v.entity}
	if v.server != nil {
		busy = append(busy, &v.server.entity)
	}
	return nil, c.accept(call, change{
		target: c.renderVolume(v, -1),
		busy:   busy,
		check: func() error {
			if !slices.Contains(v.datacenter.volumes, v) {
				return invalid("Volume %s does not exist", v.id)
			}
			return nil
		},
		apply: func() { c.removeVolume(v) },
	})
}

func (c *cloud) removeVolume(v *volume) {
	v.datacenter.volumes = without(v.datacenter.volumes, v)
	if s := v.server; s != nil && s.boot == v {
		s.boot = nil
		// Without its system the server answers on no address.
		for _, n := range s.nics {
			for _, ip := range n.masterOf() {
				c.failoverLog = append(c.failoverLog, failoverEvent{IP: ip})
			}
		}
	}
}

func (c *cloud) imagesOrSnapshots(snapshots bool) []*image {
	return slices.DeleteFunc(visible(c, c.sharedImages()), func(i *image) bool { return i.isSnapshot != snapshots })
}

func (c *cloud) renderImage(i *image, depth int) object {
	return c.render("image", "/images/"+i.id, &i.entity, depth, func() object {
		return object{"location": i.location, "licenceType": "LINUX", "imageType": "HDD", "cloudInit": "V1", "public": false}
	})
}

func (c *cloud) listImages(call *call) (any, error) {
	return collection(c, "/images", c.imagesOrSnapshots(false), call.depth, c.renderImage), nil
}

func (c *cloud) getImage(call *call) (any, error) {
	i, err := lookUp(c, c.imagesOrSnapshots(false), call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.renderImage(i, 0), nil
}

func (c *cloud) getSnapshot(call *call) (any, error) {
	i, err := lookUp(c, c.imagesOrSnapshots(true), call.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.render("snapshot", "/snapshots/"+i.id, &i.entity, 0, func() object {
		return object{"location": i.location, "licenceType": "LINUX"}
	}), nil
}

// listLabels puts every image's labels on the first datacenter too, since a client must tell the two apart.
func (c *cloud) listLabels(call *call) (any, error) {
	type label struct{ kind, id, key, value string }
	var labels []label
	for _, i := range c.sharedImages() {
		for _, key := range slices.Sorted(maps.Keys(i.labels)) {
			labels = append(labels, label{"image", i.id, key, i.labels[key]})
			if decoy := (label{"datacenter", c.berlinID, key, i.labels[key]}); !slices.Contains(labels, decoy) {
				labels = append(labels, decoy)
			}
		}
	}
	return collection(c, "/labels", labels, call.depth, func(l label, depth int) object {
		urn := "urn:label:" + l.kind + ":" + l.id + ":" + l.key
		rendered := c.reference("label", urn, "/labels/"+urn)
		if depth >= 0 {
			rendered["properties"] = object{"key": l.key, "value": l.value, "resourceType": l.kind, "resourceId": l.id}
		}
		return rendered
	}), nil
}
