package main

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// object is a JSON object on the wire.
type object = map[string]any

// record is one entity. Its kind is its key in replies, and its fields are those that replies show.
type record struct {
	kind   string
	fields object
	// owner is an account or a project. Everybody sees a record without one.
	owner   *record
	seeded  bool
	removed bool
	tags    map[string]string
	// hidden holds what the server knows and no listing shows.
	hidden  object
	members []*record
	// attached are a network's VMs or a VM's volumes, including those that have since left, or a cluster's control nodes.
	attached []*record
	// dedicatedTo is the only account that may acquire this address.
	dedicatedTo *record
	// foldedName is the name in lower case, which is what filters search.
	foldedName string
}

func (r *record) id() string   { return r.text("id") }
func (r *record) name() string { return r.text("name") }

func (r *record) text(field string) string {
	switch value := r.fields[field].(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return fmt.Sprint(value)
	}
}

// identifier is the same after every reset, so that tests can be repeated.
func identifier(seed string) string {
	sum := sha1.Sum([]byte(seed))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func (c *cloud) add(kind string, owner *record, fields object) *record {
	c.serial++
	seed := fmt.Sprint(c.state.name+kind, c.serial)
	// Objects are named after a VM's id, and the harness compares their names between runs that deploy in any order.
	if kind == "virtualmachine" && c.env.Clock.IsVirtual() {
		seed = fmt.Sprint(fields["name"])
		for c.byID[identifier(seed)] != nil {
			seed += "+"
		}
	}
	if fields["id"] == nil {
		fields["id"] = identifier(seed)
	}
	r := &record{kind: kind, fields: fields, owner: owner, tags: map[string]string{}, hidden: object{}}
	r.foldedName = strings.ToLower(r.name())
	c.records, c.byKind[kind], c.byID[r.id()] = append(c.records, r), append(c.byKind[kind], r), r
	return r
}

// remove keeps the id known: the server tells a removed entity from one that never existed.
func (c *cloud) remove(records ...*record) {
	for _, r := range records {
		r.removed = true
		c.records, c.byKind[r.kind] = without(c.records, r), without(c.byKind[r.kind], r)
	}
	for _, rule := range c.byKind["loadbalancerrule"] {
		rule.members = keep(rule.members, exists)
	}
}

func exists(r *record) bool { return !r.removed }

func without(records []*record, gone *record) []*record {
	if at := slices.Index(records, gone); at >= 0 {
		return slices.Delete(records, at, at+1)
	}
	return records
}

// where lists the records of a kind whose fields have the given values, in pairs of field and value.
func (c *cloud) where(kind string, pairs ...string) (found []*record) {
	for _, r := range c.byKind[kind] {
		matches := true
		for i := 0; matches && i < len(pairs); i += 2 {
			matches = strings.EqualFold(r.text(pairs[i]), pairs[i+1])
		}
		if matches {
			found = append(found, r)
		}
	}
	return found
}

// named finds a record by what a person would call it.
func (c *cloud) named(kind, name string) (*record, error) {
	for _, field := range []string{"id", "path", "name", "username", "ipaddress"} {
		if found := c.where(kind, field, name); len(found) > 0 && name != "" {
			return found[0], nil
		}
	}
	return nil, fmt.Errorf("there is no %s %q", kind, name)
}

func keep(records []*record, wanted func(*record) bool) []*record {
	return slices.DeleteFunc(records, func(r *record) bool { return !wanted(r) })
}

func (c *cloud) render(r *record) object {
	view := maps.Clone(r.fields)
	maps.DeleteFunc(view, func(_ string, value any) bool { return value == "" })
	if r.owner != nil && !strings.HasSuffix(r.kind, "firewallrule") {
		view[r.owner.kind], view["domainid"] = r.owner.name(), r.owner.text("domainid")
		if r.owner.kind == "project" {
			view["projectid"] = r.owner.id()
		}
	}
	switch r.kind {
	case "network", "vpc", "publicipaddress":
		tags := []object{}
		for _, key := range slices.Sorted(maps.Keys(r.tags)) {
			tags = append(tags, object{"key": key, "value": r.tags[key], "resourceid": r.id()})
		}
		view["tags"] = tags
	case "affinitygroup":
		if members := keep(slices.Clone(r.members), exists); len(members) > 0 {
			view["virtualmachineIds"] = texts(members, "id")
		}
	case "kubernetescluster":
		machines := []object{}
		for _, machine := range keep(slices.Clone(r.members), exists) {
			machines = append(machines, c.render(machine))
		}
		view["virtualmachines"] = machines
	case "account", "domain", "project":
		for _, resource := range limitedResources {
			view[resource+"available"] = "Unlimited"
			if room, limited := c.room(r, resource); limited {
				view[resource+"available"] = fmt.Sprint(room)
			}
		}
	}
	return view
}

func (c *cloud) timestamp() string {
	return c.env.Clock.Now().UTC().Format("2006-01-02T15:04:05-0700")
}
