package capwasm

// Labels that Cluster API sets.
const (
	// ClusterNameLabel ties an object to its Cluster.
	ClusterNameLabel = "cluster.x-k8s.io/cluster-name"
	// ControlPlaneLabel is on a control-plane Machine, with any value.
	ControlPlaneLabel = "cluster.x-k8s.io/control-plane"
	// DeploymentNameLabel names a worker's MachineDeployment.
	DeploymentNameLabel = "cluster.x-k8s.io/deployment-name"
)

const coreVersion = "cluster.x-k8s.io/v1beta2"

// Endpoint is where a cluster's API server is reached. Give a cluster's spec one as controlPlaneEndpoint to read it.
type Endpoint struct {
	Host string `json:"host,omitempty" description:"The name or address of the API server."`
	Port int32  `json:"port,omitempty" description:"Its port."`
}

// Reference names an object in the same namespace, in any version.
type Reference struct {
	APIGroup string `json:"apiGroup,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Name     string `json:"name,omitempty"`
}

// Cluster has those fields of Cluster API's Cluster that concern a provider.
type Cluster struct {
	ObjectMeta `json:"metadata"`
	Spec       struct {
		Paused         bool `json:"paused,omitempty"`
		ClusterNetwork struct {
			APIServerPort int32         `json:"apiServerPort,omitempty"`
			Pods          NetworkRanges `json:"pods,omitzero"`
			Services      NetworkRanges `json:"services,omitzero"`
			ServiceDomain string        `json:"serviceDomain,omitempty"`
		} `json:"clusterNetwork,omitzero"`
		ControlPlaneEndpoint Endpoint  `json:"controlPlaneEndpoint,omitzero"`
		ControlPlaneRef      Reference `json:"controlPlaneRef,omitzero"`
		InfrastructureRef    Reference `json:"infrastructureRef,omitzero"`
	} `json:"spec,omitzero"`
	Status struct {
		Initialization struct {
			InfrastructureProvisioned bool `json:"infrastructureProvisioned,omitempty"`
			ControlPlaneInitialized   bool `json:"controlPlaneInitialized,omitempty"`
		} `json:"initialization,omitzero"`
	} `json:"status,omitzero"`
}

// NetworkRanges are the addresses of a [Cluster]'s pods or services.
type NetworkRanges struct {
	CIDRBlocks []string `json:"cidrBlocks,omitempty"`
}

// APIKind names the kind.
func (*Cluster) APIKind() APIKind { return APIKind{coreVersion, "Cluster"} }

// Machine has those fields of Cluster API's Machine that concern a provider.
type Machine struct {
	ObjectMeta `json:"metadata"`
	Spec       struct {
		ClusterName string `json:"clusterName,omitempty"`
		// FailureDomain is where the server must be placed, if it is set.
		FailureDomain     string    `json:"failureDomain,omitempty"`
		InfrastructureRef Reference `json:"infrastructureRef,omitzero"`
		// Version is that of Kubernetes.
		Version string `json:"version,omitempty"`
	} `json:"spec,omitzero"`
	Status struct {
		// NodeRef has a name once the Node has joined the workload cluster.
		NodeRef Reference `json:"nodeRef,omitzero"`
		Phase   string    `json:"phase,omitempty"`
	} `json:"status,omitzero"`
}

// APIKind names the kind.
func (*Machine) APIKind() APIKind { return APIKind{coreVersion, "Machine"} }

// IsControlPlane reports whether the Machine belongs to the control plane.
func (m *Machine) IsControlPlane() bool {
	_, ok := m.Labels[ControlPlaneLabel]
	return ok
}
