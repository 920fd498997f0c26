package capwasm

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Object is a pointer to a struct that embeds [ObjectMeta].
//
// Its type is that of one of the [Provider.Kinds], or has the method "APIKind() APIKind" as [Machine] does. It needs
// only the fields that the plugin uses, since a write sends only what has changed.
type Object interface {
	Meta() *ObjectMeta
}

// APIKind names a kind in one version.
type APIKind struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// ObjectMeta is an object's metadata. Embed it with the tag `json:"metadata"`.
type ObjectMeta struct {
	Name              string            `json:"name,omitempty"`
	Namespace         string            `json:"namespace,omitempty"`
	UID               string            `json:"uid,omitempty"`
	ResourceVersion   string            `json:"resourceVersion,omitempty"`
	Generation        int64             `json:"generation,omitempty"`
	CreationTimestamp time.Time         `json:"creationTimestamp,omitzero"`
	DeletionTimestamp time.Time         `json:"deletionTimestamp,omitzero"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       map[string]string `json:"annotations,omitempty"`
	Finalizers        []string          `json:"finalizers,omitempty"`
	OwnerReferences   []OwnerReference  `json:"ownerReferences,omitempty"`
}

// Meta makes any struct that embeds m an [Object].
func (m *ObjectMeta) Meta() *ObjectMeta { return m }

// SetAnnotation sets one annotation, in memory. [Pass.Update] stores it.
func (m *ObjectMeta) SetAnnotation(key, value string) {
	if m.Annotations == nil {
		m.Annotations = map[string]string{}
	}
	m.Annotations[key] = value
}

// OwnerReference names an object's owner.
type OwnerReference struct {
	APIKind
	Name               string `json:"name"`
	UID                string `json:"uid"`
	Controller         *bool  `json:"controller,omitempty"`
	BlockOwnerDeletion *bool  `json:"blockOwnerDeletion,omitempty"`
}

// ControllerReference makes owner the controlling owner of the object that gets the result.
func ControllerReference(owner Object) OwnerReference {
	yes := true
	return OwnerReference{kindOf(owner), owner.Meta().Name, owner.Meta().UID, &yes, &yes}
}

// Template is the shape of a template kind:
//
//	type AcmeMachineTemplate capwasm.Template[MachineSpec]
type Template[Spec any] struct {
	ObjectMeta `json:"metadata"`
	Spec       struct {
		Template struct {
			Metadata struct {
				Labels      map[string]string `json:"labels,omitempty"`
				Annotations map[string]string `json:"annotations,omitempty"`
			} `json:"metadata,omitzero" description:"The labels and annotations of each object."`
			Spec Spec `json:"spec" description:"The spec of each object."`
		} `json:"template" description:"What each object that is made from this template gets."`
	} `json:"spec"`
}

func kindOf(object Object) APIKind {
	if kind := registered.kindFor(object); kind != nil {
		return APIKind{registered.APIVersion, kind.goType().Name()}
	}
	if foreign, ok := object.(interface{ APIKind() APIKind }); ok {
		return foreign.APIKind()
	}
	panic(fmt.Sprintf("%T is not among Provider.Kinds, and has no method APIKind", object))
}

// kindIn returns no names for a text that is not an object.
func kindIn(text string) (kind APIKind) {
	_ = json.Unmarshal([]byte(text), &kind)
	return kind
}

// decode replaces all of object.
func decode(text string, object Object) error {
	reflect.ValueOf(object).Elem().SetZero()
	if err := json.Unmarshal([]byte(text), object); err != nil {
		return Permanent("InvalidObject", "cannot read %s %s: %w", kindOf(object).Kind, object.Meta().Name, err)
	}
	if kind := registered.kindFor(object); kind != nil {
		kind.applyDefaults(object)
	}
	return nil
}

// encode panics for a value that JSON cannot hold, which is a mistake in the plugin's types.
func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// tree is a struct as JSON sees it. Numbers keep all their digits.
func tree(value any) (fields map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(encode(value)))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		panic(err)
	}
	return fields
}
