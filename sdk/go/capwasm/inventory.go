package capwasm

// Inventory collects what [Kind.ListMarked] finds. The host works out which of it no object holds.
type Inventory struct {
	found struct {
		Marked      []marked `json:"marked,omitempty"`
		Unchecked   []string `json:"unchecked,omitempty"`
		Unsupported bool     `json:"unsupported,omitempty"`
	}
}

// Resource is something in the infrastructure that carries a [Mark].
type Resource struct {
	// Kind is what the service calls such a thing, such as "server".
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Owner is the [Mark.Owner] that it carries.
	Owner string `json:"mark"`
	// ProviderID is what the holder of this very resource has in its unique ID, or else in spec.providerID. Leave it
	// out if the holder keeps neither, or may hold several such resources.
	ProviderID string `json:"uniqueID,omitempty"`
}

type marked struct {
	Resource
	Holder string `json:"holder"`
}

// Add notes a resource whose mark names an object of holder's kind. Only holder's type counts.
func (i *Inventory) Add(holder Object, resource Resource) {
	i.found.Marked = append(i.found.Marked, marked{resource, groupKind(holder)})
}

// Unchecked notes why a part of the infrastructure could not be listed.
func (i *Inventory) Unchecked(why error) { i.found.Unchecked = append(i.found.Unchecked, why.Error()) }
