// Command vsphere is a vCenter: govmomi's simulator, with guests that boot, slow tasks and sessions that expire.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	_ "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/cluster/simulator"
	"github.com/vmware/govmomi/vapi/rest"
	_ "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"

	"capwasm.example/simulators/control"
)

const (
	username        = "capwasm@vsphere.local"
	initialPassword = "simulated-vcenter-password"
	defaultBootTime = 2 * time.Second
)

// internalUser is the account of govmomi's own calls, which go on working when a test changes the password.
var internalUser = url.UserPassword("simulator", "simulator")

// vcenter holds what outlives a reset.
type vcenter struct {
	env *control.Env
	// instanceUUID tells this vCenter from that of another process.
	instanceUUID string
	*state
}

// state is everything that a reset replaces.
type state struct {
	model    *simulator.Model
	server   *simulator.Server
	changes  *changes
	password string
	// revoked is what the account lacks of the documented privileges.
	revoked  []string
	sessions sessions
	requests []request
	seeded   map[types.ManagedObjectReference]bool
	// bystanders only fill the inventory, and are not listed among the resources.
	bystanders map[types.ManagedObjectReference]bool

	// volumes names the disks that the administrator attached.
	volumes []string
	// diskEdits waits for each clone, by its instance UUID.
	diskEdits map[string][]*types.VirtualDisk

	// libraryItems goes by their IDs.
	libraryItems map[string]libraryItem

	rest *rest.Client
	// categories maps each tag category's name to its ID.
	categories map[string]string

	bootTime       time.Duration
	guests         map[types.ManagedObjectReference]*guest
	addressesGiven int

	taskPlans    map[string]taskPlan
	plannedTasks int
}

// quietLog drops what is no news: govmomi trying file names in turn, and a client refusing the certificate.
type quietLog struct{}

func (quietLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("FileAlreadyExists")) || bytes.Contains(line, []byte("TLS handshake error")) {
		return len(line), nil
	}
	return os.Stderr.Write(line)
}

func main() {
	log.SetOutput(quietLog{})
	control.Main(build)
}

func build(env *control.Env) (control.Simulator, error) {
	v := &vcenter{env: env}
	certificate, err := env.ListenTLS(http.HandlerFunc(v.serve))
	host, port, _ := net.SplitHostPort(env.Address())
	env.Variables = map[string]string{
		"VSPHERE_SERVER":                env.Address(),
		"VSPHERE_HOST":                  host,
		"VSPHERE_PORT":                  port,
		"VSPHERE_URL":                   env.Endpoint,
		"VSPHERE_TLS_THUMBPRINT":        certificate.SHA1,
		"VSPHERE_TLS_THUMBPRINT_SHA256": certificate.SHA256,
		"VSPHERE_USERNAME":              username,
		"VSPHERE_PASSWORD":              initialPassword,
		"VSPHERE_DATACENTER":            "DC0",
		"VSPHERE_DATASTORE":             "LocalDS_0",
		"VSPHERE_FOLDER":                "/DC0/vm",
		"VSPHERE_NETWORK":               "VM Network",
		"VSPHERE_RESOURCE_POOL":         "/DC0/host/DC0_C0/Resources",
		"VSPHERE_STORAGE_POLICY":        "vSAN Default Storage Policy",
		"VSPHERE_TEMPLATE":              "DC0_C0_RP0_VM0",
	}
	v.declareNames()
	control.Action(env, "sessions", v.countSessions)
	control.Action(env, "session-tokens", v.listTokens)
	control.Action(env, "expire-sessions", v.expireSessions)
	control.Action(env, "set-password", v.setPassword)
	control.Action(env, "revoke", v.revoke)
	control.Action(env, "set-boot-time", v.setBootTime)
	control.Action(env, "boot-times", v.listBootTimes)
	control.Action(env, "plan-tasks", v.planTasks)
	control.Action(env, "requests", v.listRequests)
	control.Action(env, "add-folder", administer(v, administrator.addFolder))
	control.Action(env, "add-vapp", administer(v, administrator.addVApp))
	control.Action(env, "add-vm", administer(v, administrator.addVM))
	control.Action(env, "change-vm", administer(v, administrator.changeVM))
	control.Action(env, "enter-maintenance", administer(v, administrator.enterMaintenance))
	control.Action(env, "rename", administer(v, administrator.rename))
	control.Action(env, "add-bystanders", administer(v, administrator.addBystanders))
	control.Action(env, "add-compute-cluster", administer(v, administrator.addComputeCluster))
	control.Action(env, "add-datastore-cluster", administer(v, administrator.addDatastoreCluster))
	control.Action(env, "add-host-group", administer(v, administrator.addHostGroup))
	control.Action(env, "add-key-provider", administer(v, administrator.addKeyProvider))
	control.Action(env, "add-library-item", administer(v, administrator.addLibraryItem))
	control.Action(env, "add-tag", v.addTag)
	return v, err
}

// Reset builds a new inventory behind the same listener.
func (v *vcenter) Reset() error {
	_ = v.Close()
	model := simulator.VPX()
	// Hosts are most of the cost of a reset, so there are just two, in one cluster.
	model.Host, model.ClusterHost, model.Autostart = 0, 2, false
	model.Datastore, model.OpaqueNetwork, model.PortgroupNSX = 2, 1, 1
	about := &model.ServiceContent.About
	about.Version, about.ApiVersion, about.FullName = "8.0.3", "8.0.3.0", "VMware vCenter Server 8.0.3 (simulated)"
	v.state = &state{
		model:        model,
		changes:      &changes{},
		password:     initialPassword,
		sessions:     sessions{},
		seeded:       map[types.ManagedObjectReference]bool{},
		bystanders:   map[types.ManagedObjectReference]bool{},
		diskEdits:    map[string][]*types.VirtualDisk{},
		categories:   map[string]string{},
		libraryItems: map[string]libraryItem{},
		bootTime:     defaultBootTime,
		guests:       map[types.ManagedObjectReference]*guest{},
		taskPlans:    map[string]taskPlan{},
	}
	if err := model.Create(); err != nil {
		return err
	}

	// Starting govmomi's own server fills its ServeMux. Only govmomi's REST handlers call that server.
	model.Service.RegisterEndpoints = true
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: internalUser}
	v.server = model.Service.NewServer()

	inventory := model.Map()
	about = &inventory.Get(vim25.ServiceInstance).(*simulator.ServiceInstance).Content.About
	v.instanceUUID = cmp.Or(v.instanceUUID, about.InstanceUuid)
	about.InstanceUuid = v.instanceUUID
	inventory.SessionManager().ValidLogin = func(login *types.Login) bool {
		given := url.UserPassword(login.UserName, login.Password)
		return *given == *internalUser || *given == *url.UserPassword(username, v.password)
	}
	inventory.Handler = v.intercept
	inventory.AddHandler(v.changes)
	for _, vm := range v.machines() {
		v.seeded[vm.Self] = true
	}
	return nil
}

// Close stops govmomi's server and removes the datastores' temporary directories.
func (v *vcenter) Close() error {
	if v.state != nil && v.server != nil {
		v.server.Close()
		v.model.Remove()
	}
	return nil
}

func (v *vcenter) setPassword(arguments struct{ Password string }) (any, error) {
	if arguments.Password == "" {
		return nil, errors.New("password is missing")
	}
	v.password = arguments.Password
	return nil, nil
}

// context is for calls that no client made. Locks belong to a context, so each call needs its own.
func (v *vcenter) context() *simulator.Context {
	ctx := *v.model.Service.Context
	return &ctx
}
