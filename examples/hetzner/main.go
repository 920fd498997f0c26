// A small provider for Hetzner Cloud, on Hetzner's own SDK.
package main

import (
	"embed"

	"capwasm.example/sdk/capwasm"
)

// group keeps the kinds apart from those of other providers for Hetzner.
const group = "example.infrastructure.cluster.x-k8s.io"

//go:embed api.go
var source embed.FS

func init() {
	capwasm.Register(capwasm.Provider{
		Name:       "hetzner",
		Version:    "0.1.0",
		APIVersion: group + "/v1alpha1",
		Source:     source,
		Kinds: []capwasm.AnyKind{
			capwasm.Kind[HetznerCluster]{
				Role:       capwasm.RoleCluster,
				Waits:      []capwasm.Wait{capwasm.ControlPlaneEndpoint},
				Reconcile:  reconcileCluster,
				Check:      checkCluster,
				ListMarked: listMarked,
			},
			capwasm.Kind[HetznerMachine]{
				Role:      capwasm.RoleMachine,
				UniqueID:  "spec.providerID",
				Reconcile: reconcileMachine,
				Delete:    deleteMachine,
				Check:     checkMachine,
			},
			capwasm.Kind[HetznerMachineTemplate]{Role: capwasm.RoleTemplate},
		},
		Permissions: capwasm.Permissions{
			Endpoints: []capwasm.Service{{Description: "Hetzner Cloud's API", URL: "https://api.hetzner.cloud"}},
			Reads:     []capwasm.ReadRule{{Method: "GET", Path: "/**"}},
			Secrets: []capwasm.SecretRule{{
				ReferencedBy: capwasm.SecretReference{Kind: "HetznerCluster." + group, Path: "spec.credentialsSecret"},
				Verbs:        []string{"read"},
			}},
		},
	})
}

func main() {}
