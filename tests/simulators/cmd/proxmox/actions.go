package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"capwasm.example/simulators/control"
)

// act registers an action that cannot fail and has no reply.
func act[T any](c *cluster, name string, effect func(T)) {
	control.Action(c.env, name, func(arguments T) (any, error) {
		effect(arguments)
		return nil, nil
	})
}

func (c *cluster) registerActions() {
	act(c, "plan-tasks", func(plan taskPlan) { c.taskPlans[plan.Type] = &plan })
	act(c, "fail-calls", func(plan callPlan) {
		plan.Status = cmp.Or(plan.Status, 500)
		c.callPlans[plan.Call] = &plan
	})
	act(c, "steal-ids", func(theft struct{ Count int }) { c.idsToSteal = theft.Count })
	act(c, "set-image", func(served image) { c.images[served.URL] = served })
	act(c, "set-quorum", func(quorum struct{ Present bool }) { c.noQuorum = !quorum.Present })
	act(c, "set-boot-time", func(boot struct{ Seconds control.Seconds }) { c.bootTime = boot.Seconds.Duration() })
	act(c, "plan-cloud-init", func(plan cloudInitPlan) { c.cloudInit = plan })
	act(c, "expire-tickets", func(struct{}) { clear(c.tickets) })
	act(c, "revoke", c.revoke)
	act(c, "permit", c.permit)
	act(c, "open-consoles", c.openConsoles)
	act(c, "restore-privileges", func(struct{}) { c.accounts, c.registeredTags = initialAccounts(), nil })
	act(c, "add-file", func(key struct{ Node, Volume string }) {
		c.files[c.keyOf(key.Node, key.Volume)] = &file{size: 1024, seeded: true}
	})
	act(c, "register-tag", func(tag struct{ Name string }) { c.registeredTags = append(c.registeredTags, tag.Name) })
	act(c, "add-storage", c.addStorage)
	control.Action(c.env, "switch-installation", c.switchInstallation)
	control.Action(c.env, "set-node", c.setNode)
	control.Action(c.env, "add-guest", c.addGuest)
	control.Action(c.env, "add-upstream-vm", c.addUpstreamVM)
	control.Action(c.env, "add-upstream-clone", c.addUpstreamClone)
	control.Action(c.env, "change-guest", c.changeGuest)
	control.Action(c.env, "requests", func(filter struct{ Call string }) (any, error) {
		others := func(r loggedRequest) bool { return cmp.Or(filter.Call, r.Call) != r.Call }
		return slices.DeleteFunc(append([]loggedRequest{}, c.requests...), others), nil
	})
}

func (c *cluster) addStorage(wanted struct {
	ID, Type, Path, Content string
	FreeGiB                 int64
}) {
	c.storages[wanted.ID] = &storage{
		id: wanted.ID, kind: wanted.Type, path: wanted.Path, content: strings.Split(wanted.Content, ","),
		free: wanted.FreeGiB * gib, seeded: true,
	}
}

// switchInstallation puts a fresh installation at the same address or, the next time, brings the first one back.
func (c *cluster) switchInstallation(struct{}) (any, error) {
	if c.aside != nil {
		c.state = c.aside
		return nil, nil
	}
	first := c.state
	err := c.Reset()
	c.authority, c.aside = "other", first
	return nil, err
}

func (c *cluster) revoke(revoked struct{ Privilege, Path string }) {
	for _, a := range c.accounts {
		for at, privileges := range a.acl {
			if cmp.Or(revoked.Path, at) == at {
				a.acl[at] = slices.DeleteFunc(privileges, func(held string) bool { return held == revoked.Privilege })
			}
		}
	}
}

func (c *cluster) permit(given struct{ Privilege, Path string }) {
	for _, token := range []string{tokenID, poolTokenID, capmoxTokenID} {
		c.accounts[token].acl[given.Path] = append(c.accounts[token].acl[given.Path], given.Privilege)
	}
}

// openConsoles starts tasks that never end.
func (c *cluster) openConsoles(wanted struct {
	Node  string
	Count int
}) {
	for range wanted.Count {
		c.newTask(wanted.Node, "vncshell", "", rootUser)
	}
}

type nodeChange struct {
	Name, State string
	CPU         *float64
	Cores       int
	MemoryGiB   int64
}

func (c *cluster) setNode(change nodeChange) (any, error) {
	n := c.nodes[change.Name]
	if n == nil || !matches(`|online|offline|unreachable|hung`, change.State) {
		return nil, fmt.Errorf("there is no node %q, or no state %q", change.Name, change.State)
	}
	if change.State != "" {
		n.offline, n.unreachable = change.State == "offline", change.State == "unreachable"
		n.hung = change.State == "hung"
	}
	n.cpu, n.cores, n.memory = *cmp.Or(change.CPU, &n.cpu), cmp.Or(change.Cores, n.cores), cmp.Or(change.MemoryGiB*gib, n.memory)
	return nil, nil
}

type newGuest struct {
	VMID               int
	Node, Name, Pool   string
	Running, Container bool
	Config             map[string]string
}

// addGuest makes a guest of somebody else's.
func (c *cluster) addGuest(wanted newGuest) (any, error) {
	if c.nodes[wanted.Node] == nil || c.guests[wanted.VMID] != nil || wanted.VMID < 100 {
		return nil, fmt.Errorf("there is no node %q, or ID %d is not available", wanted.Node, wanted.VMID)
	}
	g := &guest{
		id: wanted.VMID, node: wanted.Node, name: wanted.Name, pool: wanted.Pool, container: wanted.Container,
		seeded: true, state: "stopped",
		config: map[string]string{"name": wanted.Name, "memory": "2048", "cores": "2", "smbios1": "uuid=" + c.newUUID()},
	}
	maps.Copy(g.config, wanted.Config)
	if wanted.Running {
		g.state, g.system = "running", &system{}
	}
	c.guests[g.id] = g
	return nil, nil
}

type upstreamVM struct {
	VMID                      int
	Node, Name, UUID, Storage string
	Running, WithoutSnippet   bool
}

// addUpstreamVM leaves what the upstream controller would: a storage for snippets, a snippet and a VM. They are the
// provider's to delete, so none is seeded.
func (c *cluster) addUpstreamVM(vm upstreamVM) (any, error) {
	snippet := vm.Storage + ":snippets/" + vm.Name + "-user.yml"
	_, err := c.addGuest(newGuest{VMID: vm.VMID, Node: vm.Node, Name: vm.Name, Config: map[string]string{
		"agent": "enabled=1", "boot": "order=scsi0", "scsihw": "virtio-scsi-pci", "serial0": "socket", "vga": "serial0",
		"memory": "4096", "smbios1": "uuid=" + vm.UUID, "cicustom": "user=" + snippet, "ipconfig0": "ip=dhcp",
		"ide2":  fmt.Sprintf("local-lvm:vm-%d-cloudinit,media=cdrom", vm.VMID),
		"scsi0": fmt.Sprintf("local-lvm:vm-%d-disk-0,size=%s", vm.VMID, map[bool]string{true: "50G", false: "2252M"}[vm.Running]),
		"net0":  "virtio=" + c.newMAC() + ",bridge=vmbr0,firewall=1",
	}})
	if err != nil {
		return nil, err
	}
	if c.storages[vm.Storage] == nil {
		c.storages[vm.Storage] = &storage{id: vm.Storage, kind: "dir", path: "/var/lib/vz/" + vm.Storage, content: []string{"snippets"}}
	}
	if !vm.WithoutSnippet {
		c.files[c.keyOf(vm.Node, snippet)] = &file{size: 1024}
	}
	g := c.guests[vm.VMID]
	if g.seeded = false; vm.Running {
		c.boot(g)
	}
	return nil, nil
}

type upstreamClone struct {
	VMID             int
	Node, Name, UUID string
	// Stage is cloned, seeded, running or ejected. The last has run, and was then stopped.
	Stage string
}

// addUpstreamClone leaves what ionos-cloud's controller would. That is the provider's to delete, so nothing is seeded.
func (c *cluster) addUpstreamClone(vm upstreamClone) (any, error) {
	config := map[string]string{
		"agent": "1", "boot": "order=scsi0", "memory": "4096", "smbios1": "uuid=" + vm.UUID,
		"scsi0": fmt.Sprintf("local-lvm:vm-%d-disk-0,size=10G", vm.VMID), "net0": "virtio=" + c.newMAC() + ",bridge=vmbr0",
	}
	iso := fmt.Sprintf("local:iso/user-data-%d.iso", vm.VMID)
	if vm.Stage != "cloned" {
		config["boot"], config["tags"], config["ide0"] = "order=scsi0;ide0", "ip_net0_192.0.2.10", "none,media=cdrom"
	}
	if vm.Stage == "seeded" || vm.Stage == "running" {
		config["tags"], config["ide0"] = "go-proxmox+cloud-init;"+config["tags"], iso+",media=cdrom"
		c.files[c.keyOf(vm.Node, iso)] = &file{size: 1024}
	}
	if _, err := c.addGuest(newGuest{VMID: vm.VMID, Node: vm.Node, Name: vm.Name, Config: config}); err != nil {
		return nil, err
	}
	g := c.guests[vm.VMID]
	if g.seeded = false; vm.Stage != "cloned" {
		g.system = &system{seed: map[string]string{"user-data": "#cloud-config"}}
	}
	if vm.Stage == "running" {
		c.boot(g)
	}
	return nil, nil
}

type guestChange struct {
	VMID        int
	Node, State string
	Pool        *string
	HA          bool
	// An empty value removes its key.
	Config map[string]string
}

func (c *cluster) changeGuest(change guestChange) (any, error) {
	g := c.guests[change.VMID]
	if g == nil || c.nodes[cmp.Or(change.Node, g.node)] == nil {
		return nil, fmt.Errorf("there is no guest %d, or no node %q", change.VMID, change.Node)
	}
	if change.Node != "" && slices.ContainsFunc(g.filesInUse(), func(volume string) bool {
		return strings.Contains(volume, ":iso/") && c.keyOf(g.node, volume).node == g.node
	}) {
		return nil, fmt.Errorf("can't migrate VM %d: it uses a local cdrom image", g.id)
	}
	if g.system == nil && cmp.Or(change.State, "stopped") != "stopped" {
		c.boot(g)
	}
	g.node, g.state, g.pool = cmp.Or(change.Node, g.node), cmp.Or(change.State, g.state), *cmp.Or(change.Pool, &g.pool)
	g.highlyAvailable = g.highlyAvailable || change.HA
	maps.Copy(g.config, change.Config)
	maps.DeleteFunc(g.config, func(_, value string) bool { return value == "" })
	return nil, nil
}
