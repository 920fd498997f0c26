package capwasm

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"capwasm.example/sdk/internal/host"
	"capwasm.example/sdk/internal/schema"
)

// AnyKind is a [Kind] of any type.
type AnyKind interface {
	goType() reflect.Type
	describe(apiVersion string, schemas *schema.Generator) (map[string]any, error)
	applyDefaults(object any)
	validate(object, old any) []Violation
	handle(ctx context.Context, export host.Export, pass *Pass) error
}

func (Kind[T]) goType() reflect.Type { return reflect.TypeFor[T]() }

func (k Kind[T]) describe(apiVersion string, schemas *schema.Generator) (map[string]any, error) {
	isContract := k.Role == RoleCluster || k.Role == RoleMachine
	_, isObject := any(new(T)).(Object)
	switch {
	case !isObject:
		return nil, errors.New("it must embed capwasm.ObjectMeta")
	case k.Role == "":
		return nil, errors.New("it needs a Role")
	case k.Reconcile == nil && (isContract || k.Delete != nil):
		return nil, errors.New("it needs Reconcile")
	case k.Delete == nil && k.Role == RoleMachine:
		return nil, errors.New("it needs Delete, or its servers would stay for ever")
	}
	whole, err := schemas.Object(k.goType())
	if err != nil {
		return nil, err
	}
	name := k.goType().Name()
	group, version, _ := strings.Cut(apiVersion, "/")
	if k.Waits == nil && k.Role == RoleMachine {
		k.Waits = []Wait{ClusterInfrastructure, BootstrapData}
	}
	waits := []any{}
	for _, wait := range k.Waits {
		waits = append(waits, map[string]Wait{"for": wait})
	}
	described := map[string]any{
		"group":      group,
		"kind":       name,
		"role":       k.Role,
		"versions":   []any{map[string]any{"name": version, "schema": whole, "columns": append([]Column{}, k.Columns...)}},
		"reconciled": !isContract && k.Reconcile != nil,
		"pauseHook":  k.Paused != nil,
		"waits":      waits,
		"wakes":      append([]APIKind{}, k.WokenBy...),
		"shortNames": append([]string{}, k.ShortNames...),
	}
	if isContract || k.Delete != nil {
		described["finalizer"] = strings.ToLower(name) + "." + group
	}
	if k.ClusterScoped {
		described["scope"] = "Cluster"
	}
	if k.Moves != "" {
		described["moves"] = k.Moves
	}
	if k.UniqueID != "" {
		described["uniqueID"] = k.UniqueID
	}
	return described, nil
}

func (k Kind[T]) applyDefaults(object any) {
	if k.Default != nil {
		k.Default(object.(*T))
	}
}

func (k Kind[T]) validate(object, old any) []Violation {
	if k.Validate == nil {
		return nil
	}
	before, _ := old.(*T)
	return k.Validate(object.(*T), before)
}

func (k Kind[T]) handle(ctx context.Context, export host.Export, pass *Pass) error {
	object := any(pass.object).(*T)
	switch {
	case export == host.Reconcile && k.Reconcile != nil:
		return k.Reconcile(ctx, pass, object)
	case export == host.Delete && k.Delete != nil:
		return k.Delete(ctx, pass, object)
	case export == host.Paused && k.Paused != nil:
		return k.Paused(ctx, pass, object)
	case export == host.Check && k.Check != nil:
		return k.Check(ctx, pass, object, &pass.checklist)
	case export == host.ListMarked && k.ListMarked != nil:
		return k.ListMarked(ctx, pass, object, &pass.inventory)
	}
	pass.checklist.found.Unsupported, pass.inventory.found.Unsupported = true, true
	return nil
}
