package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// statisticsLag is how long the cluster-wide list knows nothing of a new guest but its ID and node.
const statisticsLag = 10 * time.Second

// guest is a VM or a container.
type guest struct {
	id                int
	node, pool        string
	container, seeded bool
	highlyAvailable   bool
	created           time.Time
	config            map[string]string
	// pending holds what a refused change had got through. An empty value is a deletion.
	pending map[string]string
	// trueSize is that of a disk that grew while its task timed out.
	trueSize int64
	// state is stopped, or the state that QEMU reports: running, paused, io-error and so on.
	state string

	// name is known from the start, while config may still hold nothing but a lock.
	name       string
	source     string
	unbootable bool
	starts     int
	system     *system
}

func (g *guest) checkChangeable(digest string) error {
	if digest != "" && digest != digestOf(g.config) {
		return errModified
	}
	if lock := g.config["lock"]; lock != "" {
		return fmt.Errorf("VM is locked (%s)", lock)
	}
	return nil
}

// checkStartable also serves for a removal: both accept the lock of a hibernated VM.
func (g *guest) checkStartable() error {
	if g.config["lock"] == "suspended" {
		return nil
	}
	return g.checkChangeable("")
}

func missingConfig(nodeName string, id int) error {
	return fmt.Errorf("Configuration file 'nodes/%s/qemu-server/%d.conf' does not exist", nodeName, id)
}

// vm finds the VM of a request's path. The privilege, if any, is checked first, as in Proxmox.
func (c *cluster) vm(r *request, privilege string) (*guest, error) {
	if !matches(vmID, r.PathValue("vmid")) {
		return nil, badParameter("vmid", "invalid format - value does not look like a valid VM ID")
	}
	id := number(r.PathValue("vmid"))
	g := cmp.Or(c.guests[id], &guest{})
	if err := r.account.requireOnVM(privilege, id, g.pool); privilege != "" && err != nil {
		return nil, err
	}
	if g.container || g.node != r.node.name {
		return nil, missingConfig(r.node.name, id)
	}
	return g, nil
}

func (c *cluster) runOn(r *request, g *guest, kind string, finish func() error) (any, error) {
	return c.run(r, work{node: r.node.name, kind: kind, id: strconv.Itoa(g.id), finish: func() error {
		if c.guests[g.id] != g || g.node != r.node.name {
			return missingConfig(r.node.name, g.id)
		}
		return finish()
	}})
}

func (g *guest) summary() object {
	entry := object{
		"vmid":   g.id,
		"name":   cmp.Or(g.config["name"], fmt.Sprintf("VM %d", g.id)),
		"status": "running",
		"maxmem": int64(number(strings.TrimPrefix(cmp.Or(g.config["memory"], "512"), "current="))) << 20,
	}
	if g.state == "stopped" {
		entry["status"] = "stopped"
	}
	for _, key := range []string{"lock", "tags"} {
		if value := g.config[key]; value != "" {
			entry[key] = value
		}
	}
	if g.config["template"] == "1" {
		entry["template"] = 1
	}
	return entry
}

func (g *guest) cpus() int {
	return number(cmp.Or(g.config["cores"], "1")) * number(cmp.Or(g.config["sockets"], "1"))
}

func (c *cluster) listOnNode(containers bool) func(*request) (any, error) {
	return func(r *request) (any, error) {
		list := []object{}
		for _, g := range c.guests {
			if g.node == r.node.name && g.container == containers && r.account.requireOnVM("VM.Audit", g.id, g.pool) == nil {
				entry := g.summary()
				entry["cpus"] = g.cpus()
				list = append(list, entry)
			}
		}
		return list, nil
	}
}

func (c *cluster) listAllGuests(r *request) (any, error) {
	list := []object{}
	for _, g := range c.guests {
		if r.account.requireOnVM("VM.Audit", g.id, g.pool) != nil {
			continue
		}
		entry := object{"vmid": g.id, "status": "unknown"}
		if !c.nodes[g.node].offline && c.env.Clock.Now().Sub(g.created) >= statisticsLag {
			entry = g.summary()
			entry["maxcpu"] = g.cpus()
		}
		kind := map[bool]string{false: "qemu", true: "lxc"}[g.container]
		entry["id"], entry["type"], entry["node"] = fmt.Sprintf("%s/%d", kind, g.id), kind, g.node
		list = append(list, entry)
	}
	return list, nil
}

// listSnapshots knows only the latest one, and ends with the entry for the present.
func (c *cluster) listSnapshots(r *request) (any, error) {
	g, err := c.vm(r, "VM.Audit")
	if err != nil {
		return nil, err
	}
	list := []object{}
	if name := g.config["parent"]; name != "" {
		list = append(list, object{"name": name, "description": ""})
	}
	return append(list, object{"name": "current", "description": "You are here!"}), nil
}

func (c *cluster) checkAllocation(a *account, g *guest) error {
	if g.pool != "" && g.pool != poolName {
		return failure(403, "Permission check failed (pool '%s' does not exist)", g.pool)
	}
	return a.requireOnVM("VM.Allocate", g.id, g.pool)
}

// build claims the ID at once. The configuration, the pool and the final node come only when the task ends.
func (c *cluster) build(r *request, wanted *guest, lock, taskID string) (any, error) {
	if c.idsToSteal > 0 && c.guests[wanted.id] == nil {
		c.idsToSteal--
		_, _ = c.addGuest(newGuest{VMID: wanted.id, Node: endpointNode, Name: fmt.Sprint("rival-", wanted.id), Running: true})
	}
	if other := c.guests[wanted.id]; other != nil {
		kind := map[bool]string{false: "VM", true: "CT"}[other.container]
		return nil, fmt.Errorf("unable to create VM %d - %s %d already exists on node '%s'", other.id, kind, other.id, other.node)
	}
	wanted.name, wanted.state, wanted.created = wanted.config["name"], "stopped", c.env.Clock.Now()
	g := *wanted
	g.node, g.pool, g.config = r.node.name, "", map[string]string{"lock": lock}
	c.guests[g.id] = &g
	return c.run(r, work{node: r.node.name, kind: "qm" + lock, id: taskID,
		finish: func() error {
			g.node, g.pool, g.config = wanted.node, wanted.pool, wanted.config
			return nil
		},
		undo: func() {
			if c.guests[g.id] == &g {
				delete(c.guests, g.id)
			}
		},
	})
}

func (c *cluster) create(r *request) (_ any, err error) {
	g := &guest{id: number(r.params["vmid"]), node: r.node.name, pool: r.params["pool"]}
	if err := c.checkAllocation(r.account, g); err != nil {
		return nil, err
	}
	if g.config, err = c.settings(r, g); err != nil {
		return nil, err
	}
	if g.config["tags"] != "" {
		// The VM is in no pool yet when its tags are checked.
		if err := cmp.Or(r.account.requireOnVM("VM.Config.Options", g.id, ""), c.checkTags(r.account, g.config["tags"])); err != nil {
			return nil, fmt.Errorf("unable to create VM %d - %v", g.id, err)
		}
	}
	g.config["smbios1"] = cmp.Or(g.config["smbios1"], "uuid="+c.newUUID())
	g.config["vmgenid"] = cmp.Or(g.config["vmgenid"], c.newUUID())
	g.config["meta"] = "creation-qemu=10.1.2"
	return c.build(r, g, "create", r.params["vmid"])
}

func (c *cluster) clone(r *request) (any, error) {
	original, err := c.vm(r, "VM.Clone")
	if err != nil {
		return nil, err
	}
	g := &guest{id: number(r.params["newid"]), node: cmp.Or(r.params["target"], r.node.name), pool: r.params["pool"]}
	if err := cmp.Or(c.checkAllocation(r.account, g), original.checkChangeable("")); err != nil {
		return nil, err
	}
	full := r.params["full"] == "1" || (r.params["full"] == "" && original.config["template"] != "1")
	switch target := c.nodes[g.node]; {
	case target == nil || target.offline:
		return nil, fmt.Errorf("no such cluster node '%s'", g.node)
	case !full && r.params["storage"]+r.params["format"] != "":
		return nil, errors.New("parameters 'storage' and 'format' are not allowed for linked clones")
	case r.params["snapname"] != "" && r.params["snapname"] != original.config["parent"]:
		return nil, fmt.Errorf("snapshot '%s' does not exist", r.params["snapname"])
	}
	g.config, g.source = maps.Clone(original.config), strconv.Itoa(original.id)
	for key, value := range g.config {
		if err := c.checkUse(r.account, key, value); err != nil {
			return nil, err
		}
		if family(key) == "net[n]" {
			model, _, _ := strings.Cut(value, "=")
			g.config[key] = strings.Replace(value, property(value, ""), model+"="+c.newMAC(), 1)
		} else if isDrive(key) && property(value, "") != "none" {
			if g.config[key], err = c.clonedDrive(r, g, value, full); err != nil {
				return nil, err
			}
		}
	}
	delete(g.config, "template")
	delete(g.config, "parent")
	g.config["name"] = cmp.Or(r.params["name"], "Copy-of-VM-"+original.name)
	g.config["smbios1"] = strings.Replace(g.config["smbios1"], property(g.config["smbios1"], "uuid"), c.newUUID(), 1)
	if description := r.params["description"]; description != "" {
		g.config["description"] = description + "\n"
	}
	return c.build(r, g, "clone", g.source)
}

func (c *cluster) clonedDrive(r *request, g *guest, drive string, full bool) (string, error) {
	from, rest, _ := strings.Cut(drive, ":")
	to := cmp.Or(r.params["storage"], from)
	for _, id := range []string{from, to} {
		s, err := c.storageOn(r.node, id, r.account, "Datastore.AllocateSpace")
		if err != nil {
			return "", err
		}
		if g.node != r.node.name && !s.shared {
			return "", fmt.Errorf("can't clone VM to node '%s' (storage '%s' is not shared)", g.node, id)
		}
	}
	name, options, _ := strings.Cut(rest, ",")
	copied := fmt.Sprintf("vm-%d-%s", g.id, strings.SplitN(name, "-", 3)[2])
	if !full && strings.HasPrefix(name, "base-") {
		copied = name + "/" + copied
	}
	return to + ":" + copied + "," + options, nil
}

func (c *cluster) destroy(r *request) (any, error) {
	g, err := c.vm(r, "VM.Allocate")
	if err != nil {
		return nil, err
	}
	check := func() error {
		switch {
		case g.config["protection"] == "1":
			return fmt.Errorf("can't remove VM %d - protection mode enabled", g.id)
		case g.highlyAvailable && r.params["purge"] != "1":
			return fmt.Errorf("unable to remove VM %d - used in HA resources and purge parameter not set.", g.id)
		case g.state != "stopped":
			return fmt.Errorf("VM %d is running - destroy failed", g.id)
		}
		return nil
	}
	if err := check(); err != nil {
		return nil, err
	}
	return c.runOn(r, g, "qmdestroy", func() error {
		if err := cmp.Or(check(), g.checkStartable()); err != nil {
			return err
		}
		delete(c.guests, g.id)
		return nil
	})
}

func (g *guest) keys(wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.config)), func(key string) bool { return !wanted(key) })
}
