// A plugin that uses every import and export that the SDK has, so that its scenarios hold the ABI to the host's.
// It leaves out net/http, which would treble the time to compile it.
package main

import (
	"context"
	"embed"
	"log/slog"
	"time"

	"capwasm.example/sdk/capwasm"
)

//go:embed main.go
var source embed.FS

type GoCluster struct {
	capwasm.ObjectMeta `json:"metadata"`
}

type GoMachine struct {
	capwasm.ObjectMeta `json:"metadata"`
	Spec               MachineSpec `json:"spec,omitzero"`
}

type MachineSpec struct {
	Size string `json:"size,omitempty"`
}

type GoMachineTemplate capwasm.Template[MachineSpec]

// GoTask runs one of the functions in tasks.go.
type GoTask struct {
	capwasm.ObjectMeta `json:"metadata"`
	Spec               struct {
		Do         string `json:"do,omitempty"`
		URL        string `json:"url,omitempty"`
		Thumbprint string `json:"thumbprint,omitempty"`
	} `json:"spec"`
	Status struct {
		Results []string `json:"results,omitempty"`
	} `json:"status,omitzero"`
}

type node struct {
	capwasm.ObjectMeta `json:"metadata"`
}

func (*node) APIKind() capwasm.APIKind { return capwasm.APIKind{APIVersion: "v1", Kind: "Node"} }

func init() {
	capwasm.Register(capwasm.Provider{
		Name: "exercise", Version: "1", APIVersion: "infrastructure.cluster.x-k8s.io/v1", Source: source,
		Settings: []capwasm.Setting{{Name: "zone", Description: "Where machines are.", Default: "north"}},
		Permissions: capwasm.Permissions{
			Lookups:  []string{"*"},
			Workload: []capwasm.ObjectRule{{Kind: "Node", Verbs: []string{"list"}}},
		},
		Kinds: []capwasm.AnyKind{
			capwasm.Kind[GoCluster]{Role: capwasm.RoleCluster, Reconcile: reconcileCluster},
			capwasm.Kind[GoMachine]{
				Role: capwasm.RoleMachine, Reconcile: reconcileMachine, Default: defaultSize, Validate: validateSize,
				Delete: func(context.Context, *capwasm.Pass, *GoMachine) error { return nil },
			},
			capwasm.Kind[GoMachineTemplate]{Role: capwasm.RoleTemplate, Reconcile: reconcileTemplate},
			capwasm.Kind[GoTask]{Role: capwasm.RoleHelper, Reconcile: runTask, Paused: pausedTask},
		},
	})
}

func reconcileCluster(_ context.Context, pass *capwasm.Pass, _ *GoCluster) error {
	pass.SetEndpoint("api.example", 6443)
	pass.SetFailureDomains(capwasm.FailureDomain{Name: "a"}, capwasm.FailureDomain{Name: "b", ControlPlane: true, Attributes: map[string]string{"k": "v"}})
	return nil
}

func reconcileMachine(_ context.Context, pass *capwasm.Pass, machine *GoMachine) error {
	var infra GoCluster
	cluster, _ := pass.Cluster()
	owner, _ := pass.Machine()
	bootstrap, err := pass.BootstrapData()
	_ = pass.InfraCluster(&infra)
	pass.SetProviderID("go://" + cluster.Name + "/" + infra.Name + "/" + owner.Spec.ClusterName + "/" + machine.Spec.Size + "/" + bootstrap.Format)
	pass.SetAddresses(capwasm.Address{Type: capwasm.Hostname, Address: "m"}, capwasm.Address{Type: capwasm.ExternalDNS, Address: "m.example"})
	pass.SetFailureDomain(pass.Setting("zone"))
	pass.SetCondition("Powered", capwasm.ConditionUnknown, "NotAsked", "nobody looked")
	pass.SetCondition("Cabled", capwasm.ConditionFalse, "Loose", "")
	pass.ClearCondition("Old")
	pass.RecheckAfter(time.Hour)
	for node, err := range capwasm.List[node](capwasm.Client{Workload: true, Namespace: "*"}, "role=other") {
		if err != nil {
			return err
		}
		pass.SetCondition("Neighboured", capwasm.ConditionTrue, "Found", node.Name)
	}
	return err
}

func defaultSize(machine *GoMachine) {
	if machine.Spec.Size == "" {
		machine.Spec.Size = "small"
	}
}

func validateSize(machine, old *GoMachine) []capwasm.Violation {
	if machine.Spec.Size == "huge" || (old != nil && old.Spec != machine.Spec) {
		return []capwasm.Violation{{Field: "spec.size", Message: "that size is refused"}}
	}
	return nil
}

func reconcileTemplate(_ context.Context, pass *capwasm.Pass, _ *GoMachineTemplate) error {
	pass.SetCapacity(capwasm.Capacity{Resources: map[string]string{"cpu": "2", "memory": "4Gi"}, Architecture: "arm64", OperatingSystem: "linux"})
	return nil
}

func pausedTask(context.Context, *capwasm.Pass, *GoTask) error {
	slog.With("a", 1).WithGroup("g").Warn("paused", "b", "x")
	return nil
}

func main() {}
