package capwasm

import (
	"encoding/json"

	"capwasm.example/sdk/internal/host"
	"capwasm.example/sdk/internal/merge"
)

// Pass is one call for one object: its owners, and what has been found out so far.
//
// When the [Handler] returns, also with an error, the host stores what was set here and any change to the object's
// status. A change to its metadata or spec needs [Pass.Update].
type Pass struct {
	request   host.Request
	object    Object
	outcome   host.Outcome
	checklist Checklist
	inventory Inventory
	// storedStatus holds nothing but the key "status".
	storedStatus map[string]any
}

// Cluster returns the object's Cluster, or a wait for it that is [ErrNotFound].
func (p *Pass) Cluster() (*Cluster, error) {
	cluster := &Cluster{}
	return cluster, readOwner(p.request.Cluster, cluster)
}

// Machine returns the object's Machine, or a wait for it that is [ErrNotFound].
func (p *Pass) Machine() (*Machine, error) {
	machine := &Machine{}
	return machine, readOwner(p.request.Machine, machine)
}

// InfraCluster reads the plugin's cluster object behind the Cluster, or returns a wait for it that is [ErrNotFound].
// The host keeps that object until its machines are gone.
func (p *Pass) InfraCluster(into Object) error { return readOwner(p.request.InfraCluster, into) }

// InfraMachine is like [Pass.InfraCluster], for a helper and the plugin's machine object that owns it.
func (p *Pass) InfraMachine(into Object) error { return readOwner(p.request.InfraMachine, into) }

func readOwner(text string, into Object) error {
	if kind := kindOf(into); kindIn(text) != kind {
		return Waiting("WaitingFor"+kind.Kind, "its %s was %w", kind.Kind, ErrNotFound)
	}
	return decode(text, into)
}

// Secret reads a Secret in the object's namespace, or returns a wait for it. [Permissions.Secrets] must cover it.
func (p *Pass) Secret(name string) (*Secret, error) {
	secret := &Secret{}
	return secret, Client{}.Get(name, secret)
}

// BootstrapData returns the Machine's, or a wait for it. Ask only when about to create a server.
func (p *Pass) BootstrapData() (Bootstrap, error) {
	data, format, found, err := host.BootstrapData()
	if err == nil && !found {
		err = Waiting("WaitingForBootstrapData", "the Machine's bootstrap Secret is not there")
	}
	return Bootstrap{data, format}, err
}

// Setting returns the value of one of the [Provider.Settings].
func (p *Pass) Setting(name string) string {
	for _, setting := range p.request.Settings {
		if setting[0] == name {
			return setting[1]
		}
	}
	return ""
}

// ProviderID returns a machine's spec.providerID as the pass found it. Once there is one, never build another server.
func (p *Pass) ProviderID() string {
	var object struct {
		Spec struct {
			ProviderID string `json:"providerID"`
		} `json:"spec"`
	}
	_ = json.Unmarshal([]byte(p.request.Object), &object)
	return object.Spec.ProviderID
}

// Update calls change, and at once stores what that did to the object's metadata and spec. Use it for a choice that
// must outlive a crash. Nothing is sent if nothing changed.
func (p *Pass) Update(change func()) error {
	stored, err := Client{}.write(p.object, change, false)
	if err != nil || stored == "" {
		return err
	}
	// Only the metadata is replaced, since the status in memory may be ahead of the stored one.
	var current struct {
		Metadata ObjectMeta `json:"metadata"`
	}
	if err := json.Unmarshal([]byte(stored), &current); err != nil {
		return err
	}
	*p.object.Meta() = current.Metadata
	return nil
}

func (p *Pass) begin(object Object) {
	p.object, p.storedStatus = object, statusOf(object)
}

func (p *Pass) reportStatus() {
	if patch, changed := merge.Diff(p.storedStatus, statusOf(p.object))["status"]; changed {
		p.outcome.Status = encode(patch)
	}
}

// statusOf gives an empty status where there is none, so that a patch never removes the host's fields with it.
func statusOf(object Object) map[string]any {
	status, _ := tree(object)["status"].(map[string]any)
	if status == nil {
		status = map[string]any{}
	}
	return map[string]any{"status": status}
}
