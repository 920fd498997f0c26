// The {{name}} provider: its kinds, and what it asks to be granted.
package main

import (
	"embed"

	"capwasm.example/sdk/capwasm"
)

const group = "infrastructure.cluster.x-k8s.io"

//go:embed api.go
var source embed.FS

func init() {
	capwasm.Register(capwasm.Provider{
		Name:       "{{name}}",
		Version:    "0.1.0",
		APIVersion: group + "/v1alpha1",
		Source:     source,
		Kinds: []capwasm.AnyKind{
			capwasm.Kind[{{Name}}Cluster]{
				Role:       capwasm.RoleCluster,
				Waits:      []capwasm.Wait{capwasm.ControlPlaneEndpoint},
				Reconcile:  reconcileCluster,
				Check:      checkCluster,
				ListMarked: listMarked,
			},
			capwasm.Kind[{{Name}}Machine]{
				Role:      capwasm.RoleMachine,
				UniqueID:  "spec.providerID",
				Reconcile: reconcileMachine,
				Delete:    deleteMachine,
				Check:     checkMachine,
			},
			capwasm.Kind[{{Name}}ClusterTemplate]{Role: capwasm.RoleTemplate},
			capwasm.Kind[{{Name}}MachineTemplate]{Role: capwasm.RoleTemplate},
		},
		Permissions: capwasm.Permissions{
			Endpoints: []capwasm.Service{{Description: "The cloud that each {{Name}}Cluster names"}},
			// The requests that change nothing. "capwasm check", "plan" and "orphans" send no others.
			Reads: []capwasm.ReadRule{{Method: "GET", Path: "/**"}},
			Secrets: []capwasm.SecretRule{{
				ReferencedBy: capwasm.SecretReference{Kind: "{{Name}}Cluster." + group, Path: "spec.credentialsSecret"},
				Verbs:        []string{"read"},
			}},
		},
	})
}

// main never runs in a plugin.
func main() {}
