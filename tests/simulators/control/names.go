package control

import (
	"maps"
	"net/http"
	"slices"
)

// names lets the harness refuse a scenario that misspells one. Of a sort that is nil, any name passes.
type names struct {
	Calls   []string `json:"calls"`
	Kinds   []string `json:"kinds"`
	Actions []string `json:"actions"`
	isCall  func(string) bool
}

// DeclareCalls adds to the names that the simulator gives to Count.
func (e *Env) DeclareCalls(calls ...string) { e.declared.Calls = append(e.declared.Calls, calls...) }

// RecognizeCalls is for a simulator that cannot list its calls, but can tell whether it has one.
func (e *Env) RecognizeCalls(isCall func(name string) bool) { e.declared.isCall = isCall }

// DeclareKinds adds to the kinds that its resources can have.
func (e *Env) DeclareKinds(kinds ...string) { e.declared.Kinds = append(e.declared.Kinds, kinds...) }

// names also tells what has been counted or exists, whether or not it was declared.
func (e *Env) names(_ *http.Request, body []byte) (any, error) {
	asked, err := decode[struct{ Calls []string }](body)
	told := names{Actions: slices.Sorted(maps.Keys(e.actions))}
	if e.declared.Calls != nil || e.declared.isCall != nil {
		recognized := slices.DeleteFunc(asked.Calls, func(call string) bool { return e.declared.isCall == nil || !e.declared.isCall(call) })
		told.Calls = sortedSet(e.declared.Calls, recognized, slices.Collect(maps.Keys(e.stats.Calls)))
	}
	if e.declared.Kinds != nil {
		var existing []string
		for _, resource := range e.simulator.Resources() {
			existing = append(existing, resource.Kind)
		}
		told.Kinds = sortedSet(e.declared.Kinds, existing)
	}
	return told, err
}

func sortedSet(lists ...[]string) []string {
	all := append([]string{}, slices.Concat(lists...)...)
	slices.Sort(all)
	return slices.Compact(all)
}
