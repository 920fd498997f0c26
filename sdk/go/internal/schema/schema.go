// Package schema makes a CRD's structural OpenAPI schema from Go types and their comments.
package schema

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"capwasm.example/sdk/internal/jsonfields"
)

// Schema is a JSON object.
type Schema = map[string]any

// Object returns the schema of a kind. The host adds apiVersion, kind and metadata.
func (g *Generator) Object(t reflect.Type) (Schema, error) {
	fields := jsonfields.Of(t)
	if !slices.ContainsFunc(fields, func(field jsonfields.Field) bool { return field.Key == "metadata" }) {
		return nil, errors.New("its ObjectMeta needs the tag `json:\"metadata\"`")
	}
	fields = slices.DeleteFunc(fields, func(field jsonfields.Field) bool {
		return slices.Contains([]string{"apiVersion", "kind", "metadata"}, field.Key)
	})
	for index := range fields {
		// A new object has no status.
		fields[index].Optional = fields[index].Optional || fields[index].Key == "status"
	}
	g.kindsPackage = t.PkgPath()
	schema, err := g.object(fields, typeName(t))
	if err != nil {
		return nil, err
	}
	return schema, g.annotateType(schema, t)
}

// of takes the name under which the fields of a struct without one are found in the source.
func (g *Generator) of(t reflect.Type, place string) (Schema, error) {
	if t = jsonfields.Indirect(t); slices.Contains(g.within, t) {
		return nil, fmt.Errorf("%s contains itself, which a CRD cannot express", t)
	}
	g.within = append(g.within, t)
	defer func() { g.within = g.within[:len(g.within)-1] }()
	if t.Name() != "" {
		place = typeName(t)
	}
	schema, err := g.shape(t, place)
	if err != nil {
		return nil, err
	}
	return schema, g.annotateType(schema, t)
}

func (g *Generator) shape(t reflect.Type, place string) (Schema, error) {
	if schema := ofMarshaler(reflect.New(t).Interface()); schema != nil {
		return schema, nil
	}
	switch t.Kind() {
	case reflect.String:
		return Schema{"type": "string"}, nil
	case reflect.Bool:
		return Schema{"type": "boolean"}, nil
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int, reflect.Int64:
		return Schema{"type": "integer", "format": fmt.Sprint("int", max(t.Bits(), 32))}, nil
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return Schema{"type": "integer", "minimum": 0, "maximum": uint64(1)<<t.Bits() - 1}, nil
	case reflect.Uint, reflect.Uint64:
		return Schema{"type": "integer", "format": "int64", "minimum": 0}, nil
	case reflect.Float32, reflect.Float64:
		return Schema{"type": "number"}, nil
	case reflect.Interface:
		return Schema{preserveUnknown: true}, nil
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 {
			return Schema{"type": "string", "format": "byte"}, nil
		}
		items, err := g.of(t.Elem(), place)
		return Schema{"type": "array", "items": items}, err
	case reflect.Map:
		if t.Elem().Kind() == reflect.Interface {
			return Schema{"type": "object", preserveUnknown: true}, nil
		}
		values, err := g.of(t.Elem(), place)
		return Schema{"type": "object", "additionalProperties": values}, err
	case reflect.Struct:
		return g.object(jsonfields.Of(t), place)
	}
	return nil, fmt.Errorf("JSON cannot hold a %s", t)
}

// ofMarshaler is for types that encode themselves. Those of Kubernetes say as what.
func ofMarshaler(value any) Schema {
	switch value := value.(type) {
	case *time.Time:
		return Schema{"type": "string", "format": "date-time"}
	case interface{ OpenAPIV3OneOfTypes() []string }:
		return Schema{"x-kubernetes-int-or-string": true}
	case interface{ OpenAPISchemaType() []string }:
		if types := value.OpenAPISchemaType(); len(types) == 1 {
			return Schema{"type": types[0]}
		}
		return Schema{preserveUnknown: true}
	case json.Marshaler:
		return Schema{preserveUnknown: true}
	case encoding.TextMarshaler:
		return Schema{"type": "string"}
	}
	return nil
}

func (g *Generator) object(fields []jsonfields.Field, place string) (Schema, error) {
	properties, required := Schema{}, []string{}
	for _, field := range fields {
		name := place + "." + field.Name
		if field.Owner.Name() != "" {
			name = typeName(field.Owner) + "." + field.Name
		}
		schema, err := g.of(field.Type, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Key, err)
		}
		if field.Quoted {
			schema = Schema{"type": "string"}
		}
		if text := field.Tag.Get("description"); text != "" {
			schema["description"] = text
		}
		if err := annotate(schema, g.comments[name], &field.Optional); err != nil {
			return nil, fmt.Errorf("%s: %w", field.Key, err)
		}
		if properties[field.Key] = schema; !field.Optional {
			required = append(required, field.Key)
		}
	}
	schema := Schema{"type": "object", "properties": properties}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema, nil
}

// annotateType refuses a type of the kind's own package whose file was forgotten, since its rules would silently be lost.
func (g *Generator) annotateType(schema Schema, t reflect.Type) error {
	comment, found := g.comments[typeName(t)]
	if !found && t.PkgPath() == g.kindsPackage {
		return fmt.Errorf("the file that declares %s is not in Provider.Source", t)
	}
	return annotate(schema, comment, new(bool))
}

// typeName is such as main.MachineSpec, without type arguments.
func typeName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), "[")
	return name
}
