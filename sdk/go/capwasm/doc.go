// Package capwasm is what a Cluster API infrastructure provider in Go needs in order to run as a capwasm plugin.
//
// A plugin declares its kinds as structs, writes a function for what each stands for, and calls [Register] from an
// init function. The host takes care of Cluster API's contract: owners, finalizers, pause, the Ready condition, backoff,
// and the contract's fields in each CRD. Build it with "capwasm plugin build".
//
//	type AcmeMachine struct {
//		capwasm.ObjectMeta `json:"metadata"`
//		Spec               MachineSpec `json:"spec"`
//	}
//
//	func reconcile(ctx context.Context, pass *capwasm.Pass, machine *AcmeMachine) error {
//		server, err := findOrCreate(ctx, pass, machine)
//		if err != nil {
//			return err
//		}
//		pass.SetProviderID("acme://" + server.ID)
//		if !server.Running {
//			return capwasm.Waiting("Booting", "the server is not running yet").After(5 * time.Second)
//		}
//		return nil
//	}
//
// # Passes
//
// Each call is a [Pass] in a fresh process: no variable outlives it. It may be repeated, or cut off between any two
// requests, so it looks at what exists, takes one step, and returns a [Stop] that asks to be called again. It never
// sleeps or polls. Turn a vendor SDK's retries off, and use a [Tracker] in place of its waiting functions.
//
// Requests go through package [capwasm.example/sdk/transport]. There are no sockets, files or environment variables.
// Goroutines work, but take turns with every request, and end with the pass. The wall clock stands still during a
// pass. What [log/slog] and [log] write goes to the host's log, with secrets masked.
//
// # CRDs
//
// A kind's schema is made from its spec and status types as encoding/json sees them. A field is required unless its tag
// has omitempty or omitzero. Doc comments in [Provider.Source] become descriptions, and these markers of
// controller-gen count, on a field or on a type:
//
//	+optional, +required, +nullable, +default, +listType, +listMapKey, +mapType
//	+kubebuilder:default, +kubebuilder:pruning:PreserveUnknownFields
//	+kubebuilder:validation: with Optional, Required, Enum, Format, Pattern, Type, XValidation, Minimum, Maximum,
//	    MultipleOf, MinLength, MaxLength, MinItems, MaxItems, MinProperties or MaxProperties
//
// Any other marker of validation is an error. Markers of other sorts are ignored. A kind has one version.
package capwasm
