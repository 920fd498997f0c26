package capwasm

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"runtime"
	"slices"

	"capwasm.example/sdk/internal/host"
	"capwasm.example/sdk/internal/merge"
	"capwasm.example/sdk/internal/schema"
)

// plugin routes the exports to the kind that an object belongs to.
type plugin struct{ Provider }

var registered plugin

// Describe panics at a mistake, since the host then shows the message to whoever loads the plugin.
func (p *plugin) Describe() string {
	schemas, err := schema.NewGenerator(p.Source)
	if err != nil {
		panic(fmt.Sprintf("Provider.Source: %v", err))
	}
	kinds := []any{}
	for _, kind := range p.Kinds {
		described, err := kind.describe(p.APIVersion, schemas)
		if err != nil {
			panic(fmt.Sprintf("kind %s: %v", kind.goType().Name(), err))
		}
		kinds = append(kinds, described)
	}
	return encode(map[string]any{
		"name": p.Name, "version": p.Version, "kinds": kinds,
		"settings": append([]Setting{}, p.Settings...), "permissions": p.Permissions,
	})
}

func (p *plugin) Run(export host.Export, request host.Request) host.Outcome {
	return p.run(export, request).outcome
}

func (p *plugin) Inquire(export host.Export, request host.Request) (host.Verdict, string) {
	pass := p.run(export, request)
	if export == host.Check {
		return pass.outcome.Verdict, encode(pass.checklist.found)
	}
	return pass.outcome.Verdict, encode(pass.inventory.found)
}

func (p *plugin) run(export host.Export, request host.Request) *Pass {
	pass := &Pass{request: request}
	kind, object, err := p.read(request.Object)
	if err == nil {
		pass.begin(object)
		goroutines := runtime.NumGoroutine()
		err = kind.handle(context.Background(), export, pass)
		warnOfGoroutines(goroutines)
		pass.reportStatus()
	}
	if err != nil {
		pass.outcome.Verdict = stopFor(err).verdict(err)
	}
	return pass
}

func warnOfGoroutines(before int) {
	// Those that are only about to end, such as a finished request's timer, get the chance.
	for turn := 0; turn < 10 && runtime.NumGoroutine() > before; turn++ {
		runtime.Gosched()
	}
	if left := runtime.NumGoroutine() - before; left > 0 {
		slog.Warn("the pass returned before its goroutines, which end with it; wait for them first", "goroutines", left)
	}
}

// ApplyDefaults changes only what Default does, so that fields which the types leave out survive.
func (p *plugin) ApplyDefaults(text string) (string, error) {
	_, defaulted, err := p.read(text)
	if err != nil {
		return "", err
	}
	given := reflect.New(reflect.TypeOf(defaulted).Elem()).Interface()
	if err := json.Unmarshal([]byte(text), given); err != nil {
		return "", err
	}
	return encode(merge.Apply(tree(json.RawMessage(text)), merge.Diff(tree(given), tree(defaulted)))), nil
}

func (p *plugin) Validate(text, oldText string) (violations []host.Violation) {
	kind, object, err := p.read(text)
	var old Object
	if err == nil && oldText != "" {
		_, old, err = p.read(oldText)
	}
	if err != nil {
		return []host.Violation{{Field: "spec", Message: err.Error()}}
	}
	for _, violation := range kind.validate(object, old) {
		violations = append(violations, host.Violation(violation))
	}
	return violations
}

// read makes an object of one of the plugin's kinds.
func (p *plugin) read(text string) (AnyKind, Object, error) {
	named := kindIn(text)
	index := slices.IndexFunc(p.Kinds, func(kind AnyKind) bool { return kind.goType().Name() == named.Kind })
	if index < 0 || named.APIVersion != p.APIVersion {
		return nil, nil, Permanent("UnknownKind", "the plugin does not handle %s of %s", named.Kind, named.APIVersion)
	}
	object := reflect.New(p.Kinds[index].goType()).Interface().(Object)
	return p.Kinds[index], object, decode(text, object)
}

// kindFor returns nil for a foreign object.
func (p *plugin) kindFor(object Object) AnyKind {
	for _, kind := range p.Kinds {
		if kind.goType() == reflect.TypeOf(object).Elem() {
			return kind
		}
	}
	return nil
}
