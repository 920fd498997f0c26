package capwasm

import (
	"maps"
	"slices"
	"time"

	"capwasm.example/sdk/internal/host"
)

// AddressType is the sort of an [Address].
type AddressType uint8

// The sorts of address. An internal one can be reached from within the cluster.
const (
	Hostname AddressType = iota
	InternalIP
	ExternalIP
	InternalDNS
	ExternalDNS
)

// Address is one entry of a machine's status.addresses.
type Address struct {
	Type    AddressType
	Address string
}

// FailureDomain is a place for machines.
type FailureDomain struct {
	Name string
	// ControlPlane is whether control-plane machines may go there.
	ControlPlane bool
	Attributes   map[string]string
}

// Capacity is what a machine that is made from a template would offer, for scaling from zero.
type Capacity struct {
	// Resources are Kubernetes quantities by name, such as "memory": "8Gi".
	Resources map[string]string
	// Architecture is amd64, arm64, s390x or ppc64le.
	Architecture    string
	OperatingSystem string
}

// ConditionStatus is whether a condition holds.
type ConditionStatus uint8

// The statuses of a condition.
const (
	ConditionTrue ConditionStatus = iota
	ConditionFalse
	ConditionUnknown
)

// SetProviderID reports a machine's ID, byte for byte as its Node will have it. Once stored, it can never change.
func (p *Pass) SetProviderID(id string) { p.outcome.ProviderID = id }

// SetAddresses reports a machine's addresses. Keep their order stable.
func (p *Pass) SetAddresses(addresses ...Address) {
	p.outcome.Addresses = []host.Address{}
	for _, address := range addresses {
		p.outcome.Addresses = append(p.outcome.Addresses, host.Address{Type: uint8(address.Type), Address: address.Address})
	}
}

// SetFailureDomain reports where a machine's server is.
func (p *Pass) SetFailureDomain(name string) { p.outcome.FailureDomain = name }

// SetEndpoint reports a cluster's control-plane endpoint. One that is stored already stays.
func (p *Pass) SetEndpoint(hostname string, port uint16) {
	p.outcome.Endpoint = &host.Endpoint{Host: hostname, Port: port}
}

// SetFailureDomains reports where a cluster's machines can be placed.
func (p *Pass) SetFailureDomains(domains ...FailureDomain) {
	p.outcome.FailureDomains = []host.FailureDomain{}
	for _, d := range domains {
		domain := host.FailureDomain{Name: d.Name, ControlPlane: d.ControlPlane, Attributes: pairs(d.Attributes)}
		p.outcome.FailureDomains = append(p.outcome.FailureDomains, domain)
	}
}

// SetCapacity reports a machine template's capacity.
func (p *Pass) SetCapacity(c Capacity) {
	p.outcome.Capacity = &host.Capacity{Resources: pairs(c.Resources), Architecture: c.Architecture, OperatingSystem: c.OperatingSystem}
}

// SetCondition sets a condition other than Ready and Paused, which are the host's. The reason is one CamelCase word.
func (p *Pass) SetCondition(name string, status ConditionStatus, reason, message string) {
	p.forgetCondition(name)
	p.outcome.Conditions = append(p.outcome.Conditions, host.Condition{Type: name, Status: uint8(status), Reason: reason, Message: message})
}

// ClearCondition removes a condition.
func (p *Pass) ClearCondition(name string) {
	p.forgetCondition(name)
	p.outcome.ClearedConditions = append(p.outcome.ClearedConditions, name)
}

// RecheckAfter asks for another pass after so long, although the object is ready.
func (p *Pass) RecheckAfter(delay time.Duration) { p.outcome.Verdict.Seconds = seconds(delay) }

func (p *Pass) forgetCondition(name string) {
	p.outcome.Conditions = slices.DeleteFunc(p.outcome.Conditions, func(c host.Condition) bool { return c.Type == name })
	p.outcome.ClearedConditions = slices.DeleteFunc(p.outcome.ClearedConditions, func(c string) bool { return c == name })
}

func pairs(values map[string]string) (sorted []host.Pair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, host.Pair{name, values[name]})
	}
	return sorted
}
