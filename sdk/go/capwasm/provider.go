package capwasm

import (
	"context"
	"io/fs"

	"capwasm.example/sdk/internal/host"
)

// Provider is a plugin: its kinds, its settings, and what it asks to be granted.
type Provider struct {
	// Name is what clusterctl calls the provider, in lower-case letters, digits and hyphens.
	Name string
	// Version is the plugin's own.
	Version string
	// APIVersion is that of all its kinds, such as infrastructure.cluster.x-k8s.io/v1alpha1.
	APIVersion string
	// Source holds the Go files that declare the kinds' types, usually by go:embed. See [Kind] and the package's
	// section on CRDs.
	Source fs.FS
	// Kinds has a [Kind] for each CRD.
	Kinds []AnyKind
	// Settings are what a grant may set.
	Settings []Setting
	// Permissions are what it needs besides its own kinds and its machines' bootstrap data.
	Permissions Permissions
}

// Register makes the provider this plugin's. Call it from an init function, since main never runs.
func Register(provider Provider) {
	registered = plugin{provider}
	host.Plugin = &registered
}

// Setting is one value under a grant's settings. [Pass.Setting] reads it.
type Setting struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Default     string `json:"default"`
	// Values lists what it may be. Without any, it takes all text.
	Values []string `json:"values,omitempty"`
}

// Handler acts on one object. A nil error means that it is ready or, in a deletion, gone. See [Stop] for the rest.
type Handler[T any] = func(ctx context.Context, pass *Pass, object *T) error

// Kind defines a CRD, and says what is done for its objects.
//
// T is a struct with the kind's name. It embeds [ObjectMeta] as "metadata", and has a "spec" and maybe a "status".
// Leave out what the contract asks for, such as spec.providerID and conditions: the host adds those fields.
type Kind[T any] struct {
	// Role is what the kind is to Cluster API.
	Role Role

	// Reconcile moves the infrastructure towards the spec. Clusters and machines need it.
	Reconcile Handler[T]
	// Delete removes what the object stands for. It returns nil only once a lookup has found nothing. Any owner and
	// the bootstrap data may be gone by then. Machines need it, and any kind that has it gets a finalizer.
	Delete Handler[T]
	// Paused runs in place of those two while the object is paused. It cannot send requests, and its report is dropped.
	Paused Handler[T]
	// Check answers "capwasm check": it looks up all that a new object names. Only [Permissions.Reads] are sent.
	Check func(ctx context.Context, pass *Pass, object *T, list *Checklist) error
	// ListMarked answers "capwasm orphans" for a cluster kind: it adds every resource with a mark that the cluster's
	// credentials can see, whichever cluster it was made for. Only [Permissions.Reads] are sent.
	ListMarked func(ctx context.Context, pass *Pass, object *T, inventory *Inventory) error

	// Default fills in the spec, at admission and whenever an object is read. It cannot call the host.
	Default func(object *T)
	// Validate says what is wrong with an object at admission. old is nil for a new one. It cannot call the host.
	Validate func(object, old *T) []Violation

	// UniqueID is the field that tells an object's server from every other, such as spec.providerID. The host lets only
	// one object act on each value. Leave it out if two installations can give the same ID.
	UniqueID string
	// Waits are what the host waits for before the first pass. For a machine, nil stands for
	// [ClusterInfrastructure] and [BootstrapData].
	Waits []Wait
	// WokenBy lists foreign kinds to watch. A change to an object then wakes those whose last pass read or wrote it.
	WokenBy []APIKind
	// ClusterScoped puts a helper's objects outside namespaces.
	ClusterScoped bool
	// Moves is "all" or "hierarchy" if "clusterctl move" is to take objects that no Cluster owns.
	Moves string
	// ShortNames are for kubectl.
	ShortNames []string
	// Columns are what "kubectl get" shows. Without any, the host picks some that suit the role.
	Columns []Column
}

// Role is what a kind is to Cluster API.
type Role string

// The roles of a [Kind].
const (
	// RoleCluster is what a Cluster's infrastructureRef names.
	RoleCluster Role = "cluster"
	// RoleMachine is what a Machine's infrastructureRef names.
	RoleMachine Role = "machine"
	// RoleTemplate is what Cluster API makes either of those from. See [Template].
	RoleTemplate Role = "template"
	// RoleHelper is any other kind.
	RoleHelper Role = "helper"
)

// Wait is something that the host waits for on the plugin's behalf.
type Wait string

// What a [Kind] can wait for. Clusters and machines always wait for their owners.
const (
	// OwnerCluster is there once the object belongs to a Cluster of this plugin's.
	OwnerCluster Wait = "cluster"
	// OwnerMachine is there once a Machine is among the object's owners, or theirs.
	OwnerMachine Wait = "machine"
	// ClusterInfrastructure is there once the Cluster's infrastructure is provisioned.
	ClusterInfrastructure Wait = "clusterInfrastructure"
	// BootstrapData is there once the Machine names its bootstrap Secret.
	BootstrapData Wait = "bootstrapData"
	// ControlPlaneEndpoint is there once the object or its Cluster has one.
	ControlPlaneEndpoint Wait = "controlPlaneEndpoint"
)

// Column is a column of "kubectl get".
type Column struct {
	Name string `json:"name"`
	// Type is string, integer, boolean or date.
	Type     string `json:"type"`
	JSONPath string `json:"jsonPath"`
	// Priority above 0 keeps it for "-o wide".
	Priority uint32 `json:"priority,omitempty"`
}

// Violation is a field that admission refuses, such as spec.disks[0].size, and why.
type Violation struct{ Field, Message string }
