// Package merge makes and applies JSON merge patches, on documents as encoding/json decodes them.
package merge

import "reflect"

// Diff returns the patch that turns before into after. It is empty if they are equal. Null counts as absent.
func Diff(before, after map[string]any) map[string]any {
	patch := map[string]any{}
	for key, old := range before {
		if old != nil && after[key] == nil {
			patch[key] = nil
		}
	}
	for key, value := range after {
		oldFields, wasObject := before[key].(map[string]any)
		if fields, isObject := value.(map[string]any); wasObject && isObject {
			if inner := Diff(oldFields, fields); len(inner) > 0 {
				patch[key] = inner
			}
		} else if !reflect.DeepEqual(before[key], value) {
			patch[key] = value
		}
	}
	return patch
}

// Apply changes a document, which may be nil, and returns it.
func Apply(document, patch map[string]any) map[string]any {
	if document == nil {
		document = map[string]any{}
	}
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(document, key)
		case map[string]any:
			fields, _ := document[key].(map[string]any)
			document[key] = Apply(fields, value)
		default:
			document[key] = value
		}
	}
	return document
}
