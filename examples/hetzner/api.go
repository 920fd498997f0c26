package main

import "capwasm.example/sdk/capwasm"

// HetznerCluster is what a cluster's machines share.
type HetznerCluster struct {
	capwasm.ObjectMeta `json:"metadata"`

	Spec ClusterSpec `json:"spec"`
}

// ClusterSpec says which project and network a cluster is in.
type ClusterSpec struct {
	// A Secret in this namespace, with an API token that may read and write under the key token.
	// +kubebuilder:validation:MinLength=1
	CredentialsSecret string `json:"credentialsSecret"`
	// The name of a private network of the project, which every server joins.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the network cannot be changed"
	Network string `json:"network"`
	// The base URL of the API.
	// +kubebuilder:default="https://api.hetzner.cloud/v1"
	URL string `json:"url,omitempty"`
	// Where the cluster's API server is reached, unless the Cluster says.
	ControlPlaneEndpoint capwasm.Endpoint `json:"controlPlaneEndpoint,omitzero"`
}

// HetznerMachine is one server.
type HetznerMachine struct {
	capwasm.ObjectMeta `json:"metadata"`

	Spec   MachineSpec   `json:"spec"`
	Status MachineStatus `json:"status,omitzero"`
}

// MachineSpec says what server to make. Changing it does not change a server that exists.
type MachineSpec struct {
	// The name of a server type, such as cx23.
	// +kubebuilder:validation:MinLength=1
	Type string `json:"type"`
	// The name of one of Hetzner's images, or the ID of a snapshot.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// The names of SSH keys of the project, for root.
	// +listType=set
	SSHKeys []string `json:"sshKeys,omitempty"`
}

// MachineStatus is how far a server has come.
type MachineStatus struct {
	// The action that creates the server.
	Actions capwasm.Tracker `json:"actions,omitzero"`
}

// HetznerMachineTemplate is what Cluster API makes machines from.
type HetznerMachineTemplate capwasm.Template[MachineSpec]
