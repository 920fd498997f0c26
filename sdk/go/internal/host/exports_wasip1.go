package host

import "unsafe"

// verdict's payload is that of its largest case, waiting. The others but for done begin like it.
type verdict struct {
	sort    Sort
	cause   [2]span
	seconds option[uint32]
}

type report struct {
	providerID, addresses, failureDomain option[span]
	endpoint                             option[endpoint]
	failureDomains                       option[span]
	capacity                             option[capacity]
	conditions, clearedConditions        span
	status                               option[span]
}

type address struct {
	sort    uint8
	address span
}

type endpoint struct {
	host span
	port uint16
}

type failureDomain struct {
	name         span
	controlPlane bool
	attributes   span
}

type capacity struct {
	resources                     span
	architecture, operatingSystem option[span]
}

type condition struct {
	name            span
	status          uint8
	reason, message span
}

func lowerVerdict(v Verdict) verdict {
	lowered := verdict{v.Sort, lowerPair(Pair{v.Reason, v.Message}), option[uint32]{v.Seconds > 0, v.Seconds}}
	if v.Sort == Done {
		*(*option[uint32])(unsafe.Pointer(&lowered.cause)) = lowered.seconds
	}
	return lowered
}

func lowerOutcome(o Outcome) uint32 {
	addresses := lowerList(o.Addresses, func(a Address) address { return address{a.Type, lowerString(a.Address)} })
	domains := lowerList(o.FailureDomains, func(d FailureDomain) failureDomain {
		return failureDomain{lowerString(d.Name), d.ControlPlane, lowerList(d.Attributes, lowerPair)}
	})
	found := report{
		providerID:     lowerOptional(o.ProviderID),
		addresses:      option[span]{o.Addresses != nil, addresses},
		failureDomain:  lowerOptional(o.FailureDomain),
		failureDomains: option[span]{o.FailureDomains != nil, domains},
		conditions: lowerList(o.Conditions, func(c Condition) condition {
			return condition{lowerString(c.Type), c.Status, lowerString(c.Reason), lowerString(c.Message)}
		}),
		clearedConditions: lowerList(o.ClearedConditions, lowerString),
		status:            lowerOptional(o.Status),
	}
	if e := o.Endpoint; e != nil {
		found.endpoint = some(endpoint{lowerString(e.Host), e.Port})
	}
	if c := o.Capacity; c != nil {
		found.capacity = some(capacity{lowerList(c.Resources, lowerPair), lowerOptional(c.Architecture), lowerOptional(c.OperatingSystem)})
	}
	return place(struct {
		verdict verdict
		report  report
	}{lowerVerdict(o.Verdict), found})
}

// answer takes a request as the sixteen numbers in which it arrives, and returns the address of the result.
func answer(export Export, flat ...uint32) uint32 {
	owner := func(at int) string { return liftOptional(option[span]{flat[at] != 0, span{flat[at+1], flat[at+2]}}) }
	request := Request{liftString(span{flat[0], flat[1]}), owner(2), owner(5), owner(8), owner(11), liftList(span{flat[14], flat[15]}, liftPair)}
	switch export {
	case Paused:
		return place(lowerVerdict(Plugin.Run(export, request).Verdict))
	case Check, ListMarked:
		given, document := Plugin.Inquire(export, request)
		return place(struct {
			verdict  verdict
			document span
		}{lowerVerdict(given), lowerString(document)})
	}
	return lowerOutcome(Plugin.Run(export, request))
}

//go:wasmexport capwasm:provider/descriptor@0.1.1#describe
func describe() uint32 {
	if Plugin == nil {
		panic("capwasm.Register was not called. Call it from an init function, since main never runs in a plugin")
	}
	return place(lowerString(Plugin.Describe()))
}

//go:wasmexport capwasm:provider/lifecycle@0.1.1#reconcile-cluster
func reconcileCluster(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(Reconcile, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/lifecycle@0.1.1#reconcile-machine
func reconcileMachine(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(Reconcile, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/resources@0.1.1#reconcile-resource
func reconcileResource(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(Reconcile, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/lifecycle@0.1.1#delete
func deleteInfrastructure(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(Delete, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/pause@0.1.1#paused
func paused(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(Paused, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/preflight@0.1.1#check
func check(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(Check, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/inventory@0.1.1#list-marked
func listMarked(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p uint32) uint32 {
	return answer(ListMarked, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

//go:wasmexport capwasm:provider/admission@0.1.1#apply-defaults
func applyDefaults(object, objectLength uint32) uint32 {
	text, err := Plugin.ApplyDefaults(liftString(span{object, objectLength}))
	if err != nil {
		text = err.Error()
	}
	return place(struct {
		failed bool
		text   span
	}{err != nil, lowerString(text)})
}

//go:wasmexport capwasm:provider/admission@0.1.1#validate
func validate(object, objectLength, hasOld, old, oldLength uint32) uint32 {
	violations := Plugin.Validate(liftString(span{object, objectLength}), liftOptional(option[span]{hasOld != 0, span{old, oldLength}}))
	return place(lowerList(violations, func(v Violation) [2]span { return lowerPair(Pair{v.Field, v.Message}) }))
}
