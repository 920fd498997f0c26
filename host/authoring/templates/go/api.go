package main

import "capwasm.example/sdk/capwasm"

// Doc comments become the CRDs' descriptions, kubebuilder's markers count, and the host adds Cluster API's own fields.

// {{Name}}Cluster is what a cluster's machines share.
type {{Name}}Cluster struct {
	capwasm.ObjectMeta `json:"metadata"`

	Spec ClusterSpec `json:"spec"`
}

// ClusterSpec says where a cluster is.
type ClusterSpec struct {
	// The base URL of the cloud's API.
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url"`
	// A Secret in this namespace with the key token.
	// +kubebuilder:validation:MinLength=1
	CredentialsSecret string `json:"credentialsSecret"`
	// Where the cluster's API server is reached, unless the Cluster says.
	ControlPlaneEndpoint capwasm.Endpoint `json:"controlPlaneEndpoint,omitzero"`
}

// {{Name}}Machine is one server.
type {{Name}}Machine struct {
	capwasm.ObjectMeta `json:"metadata"`

	Spec MachineSpec `json:"spec"`
}

// MachineSpec says what server to make.
type MachineSpec struct {
	// One of the cloud's sizes.
	// +kubebuilder:default=small
	Size string `json:"size,omitempty"`
}

// {{Name}}ClusterTemplate is what a ClusterClass makes clusters from.
type {{Name}}ClusterTemplate capwasm.Template[ClusterSpec]

// {{Name}}MachineTemplate is what Cluster API makes machines from.
type {{Name}}MachineTemplate capwasm.Template[MachineSpec]
