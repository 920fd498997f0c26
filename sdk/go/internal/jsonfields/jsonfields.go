// Package jsonfields lists a struct's fields as encoding/json sees them.
package jsonfields

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// Field is one key of a JSON object.
type Field struct {
	reflect.StructField
	// Owner is the struct that declares it, which may be an embedded one.
	Owner reflect.Type
	Key   string
	// Optional is whether its tag has omitempty or omitzero.
	Optional bool
	// Quoted is whether its tag has string.
	Quoted bool
}

// Of lists the fields of a struct, or of the one that t points to. An outer field hides an embedded one with its key.
func Of(t reflect.Type) (fields []Field) {
	if t = Indirect(t); t.Kind() != reflect.Struct {
		return nil
	}
	var embedded []Field
	for index := range t.NumField() {
		field := t.Field(index)
		tag := strings.Split(field.Tag.Get("json"), ",")
		has := func(option string) bool { return slices.Contains(tag[1:], option) }
		if inner := Indirect(field.Type); field.Anonymous && tag[0] == "" && inner.Kind() == reflect.Struct {
			if inner != t {
				embedded = append(embedded, Of(inner)...)
			}
		} else if field.IsExported() && field.Tag.Get("json") != "-" {
			fields = append(fields, Field{field, t, cmp.Or(tag[0], field.Name), has("omitempty") || has("omitzero"), has("string")})
		}
	}
	for _, field := range embedded {
		if !slices.ContainsFunc(fields, func(outer Field) bool { return outer.Key == field.Key }) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Indirect follows pointers.
func Indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
