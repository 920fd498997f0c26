package capwasm

// Permissions are what a plugin asks for, in the words of a grant. "capwasm plugin grant" prints them as one.
//
// A kind is written Kind.group in all of them.
type Permissions struct {
	// Endpoints are the services that it calls.
	Endpoints []Service `json:"endpoints,omitempty"`
	// Reads are those of its requests that change nothing, logins included. The read-only commands send no others.
	Reads []ReadRule `json:"reads,omitempty"`
	// Lookups are patterns for the names that it may pass to [LookupHost].
	Lookups []string `json:"lookups,omitempty"`
	// Objects are foreign kinds in the management cluster.
	Objects []ObjectRule `json:"objects,omitempty"`
	// Secrets need no rule for bootstrap data.
	Secrets []SecretRule `json:"secrets,omitempty"`
	// Workload are kinds in its workload clusters.
	Workload []ObjectRule `json:"workload,omitempty"`
}

// Service is something that a plugin calls.
type Service struct {
	Description string `json:"description"`
	// URL is its origin, if that is the same for everybody.
	URL string `json:"url,omitempty"`
}

// ReadRule describes requests that change nothing.
type ReadRule struct {
	Method string `json:"method"`
	// Path may have * for one segment and ** for any number. Without it, any path fits.
	Path string `json:"path,omitempty"`
	// Query names parameters that must be given exactly once, each with the values that it may have.
	Query map[string][]string `json:"query,omitempty"`
	// SOAP lists the operations of which the body must hold exactly one.
	SOAP []string `json:"soap,omitempty"`
}

// ObjectRule asks for one kind that is not the plugin's.
type ObjectRule struct {
	Kind string `json:"kind"`
	// Verbs are get, list, create, patch, patchStatus and delete.
	Verbs []string `json:"verbs"`
	// Namespaces are those besides the object's own; * stands for all.
	Namespaces []string `json:"namespaces,omitempty"`
	// Fields are the dotted paths that a write may change.
	Fields   []string `json:"fields,omitempty"`
	Prefixes Prefixes `json:"prefixes,omitzero"`
}

// SecretRule asks for the Secrets that exactly one of ReferencedBy, Name and Controlled selects.
type SecretRule struct {
	ReferencedBy SecretReference `json:"referencedBy,omitzero"`
	Name         string          `json:"name,omitempty"`
	// Controlled selects those whose controlling owner is of one of the plugin's kinds.
	Controlled bool `json:"controlled,omitempty"`
	// Namespace is where they are, if not beside the object.
	Namespace string `json:"namespace,omitempty"`
	// Namespaces are the others that a reference may point into; * stands for all.
	Namespaces []string `json:"namespaces,omitempty"`
	// UsedBy lists the namespaces whose objects may use a Secret outside their own.
	UsedBy []string `json:"usedBy,omitempty"`
	// Verbs are read, editMetadata, create and delete.
	Verbs    []string `json:"verbs"`
	Prefixes Prefixes `json:"prefixes,omitzero"`
}

// SecretReference says where the objects of a kind name Secrets.
type SecretReference struct {
	Kind string `json:"kind"`
	// Path is the field that holds the name, such as spec.zones[].credentials.name.
	Path string `json:"path"`
	// NamespaceField is the field beside it that may hold a namespace.
	NamespaceField string `json:"namespaceField,omitempty"`
	// When has values that the fields beside it must have.
	When map[string]string `json:"when,omitempty"`
}

// Prefixes are the beginnings of the keys that a write may add, change or remove.
type Prefixes struct {
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
	Finalizers  []string `json:"finalizers,omitempty"`
}
