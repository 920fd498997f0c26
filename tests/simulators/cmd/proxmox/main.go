// Command proxmox is a Proxmox VE cluster of four nodes, one of them offline. It never fetches an image's URL.
package main

import (
	"net"
	"net/http"
	"os"
	"time"

	"capwasm.example/simulators/control"
)

const (
	gib = int64(1) << 30
	// endpointNode is the node that answers requests, and forwards those for the others.
	endpointNode = "pve1"
	poolName     = "kubernetes"
)

// cluster holds what outlives a reset.
type cluster struct {
	env      *control.Env
	mux      *http.ServeMux
	recorder recorder
	*state
}

// state is everything that a reset replaces.
type state struct {
	nodes    map[string]*node
	storages map[string]*storage
	files    map[fileKey]*file
	guests   map[int]*guest
	images   map[string]image
	// vnetZones has the zone of each SDN VNet. Any other name is a plain bridge.
	vnetZones map[string]string

	accounts map[string]*account
	tickets  map[string]ticket

	tasks     []*task
	taskPlans map[string]*taskPlan
	callPlans map[string]*callPlan
	requests  []loggedRequest

	// authority tells the installation that answers from the one that was there at first, which is kept in aside.
	authority      string
	aside          *state
	registeredTags []string

	noQuorum   bool
	idsToSteal int
	bootTime   time.Duration
	cloudInit  cloudInitPlan
	serial     int
	leases     int
}

func main() {
	control.Main(build)
}

func build(env *control.Env) (control.Simulator, error) {
	c := &cluster{env: env, recorder: recorder(os.Getenv("SIM_PROXMOX_RECORD"))}
	c.mux = c.routes()
	certificate, err := env.ListenTLS(c.mux)
	host, port, _ := net.SplitHostPort(env.Address())
	env.Variables = map[string]string{
		"PROXMOX_URL":           env.Endpoint + prefix,
		"PROXMOX_HOST":          host,
		"PROXMOX_PORT":          port,
		"PROXMOX_CA":            certificate.PEM,
		"PROXMOX_THUMBPRINT":    certificate.SHA256,
		"PROXMOX_TOKENID":       tokenID,
		"PROXMOX_SECRET":        tokenSecret,
		"PROXMOX_POOL":          poolName,
		"PROXMOX_POOL_TOKENID":  poolTokenID,
		"PROXMOX_POOL_SECRET":   poolTokenSecret,
		"CAPMOX_URL":            env.Endpoint,
		"CAPMOX_TOKEN":          capmoxTokenID,
		"CAPMOX_SECRET":         capmoxTokenSecret,
		"PROXMOX_ROOT_PASSWORD": rootPassword,
	}
	c.registerActions()
	return c, err
}

func (c *cluster) Reset() error {
	c.state = &state{
		nodes:     map[string]*node{},
		storages:  map[string]*storage{},
		files:     map[fileKey]*file{},
		guests:    map[int]*guest{},
		images:    map[string]image{},
		vnetZones: map[string]string{"tenant1": "tenants"},
		accounts:  initialAccounts(),
		tickets:   map[string]ticket{},
		taskPlans: map[string]*taskPlan{},
		callPlans: map[string]*callPlan{},
		bootTime:  2 * time.Second,
	}
	for name, load := range map[string]float64{"pve1": 0.3, "pve2": 0.2, "pve3": 0.1, "pve4": 0} {
		c.nodes[name] = &node{name: name, offline: name == "pve4", cpu: load, cores: 16, used: 8 * gib, memory: 128 * gib}
	}
	for _, s := range []storage{
		{id: "local", kind: "dir", path: "/var/lib/vz", content: []string{"iso", "vztmpl", "backup"}},
		{id: "local-lvm", kind: "lvmthin", content: []string{"rootdir", "images"}},
		{id: "fast-zfs", kind: "zfspool", content: []string{"images"}, activeOnlyOn: "pve2"},
		{id: "shared-nfs", kind: "nfs", path: "/mnt/pve/shared-nfs", content: []string{"iso"}, shared: true},
		{id: "shared-rbd", kind: "rbd", content: []string{"images"}, shared: true},
	} {
		s.seeded = true
		c.storages[s.id] = &s
	}
	for _, g := range []newGuest{
		{VMID: 100, Node: "pve1", Name: "router", Running: true},
		{VMID: 101, Node: "pve2", Name: "resolver", Running: true, Container: true},
		{VMID: 102, Node: "pve4", Name: "archive"},
		{VMID: 9000, Node: "pve1", Name: "local-template", Config: template("local-lvm", "9000", "local;ubuntu")},
		{VMID: 9001, Node: "pve1", Name: "shared-template", Config: template("shared-rbd", "9001", "shared;ubuntu")},
	} {
		if _, err := c.addGuest(g); err != nil {
			return err
		}
	}
	return nil
}

func template(storage, id, tags string) map[string]string {
	return map[string]string{
		"template": "1",
		"tags":     tags,
		"boot":     "order=virtio0;net0",
		"virtio0":  storage + ":base-" + id + "-disk-0,size=10G",
		"ide0":     storage + ":vm-" + id + "-cloudinit,media=cdrom",
		"net0":     "virtio=BC:24:11:FF:90:00,bridge=vmbr0",
	}
}

func (c *cluster) next() int {
	c.serial++
	return c.serial
}
