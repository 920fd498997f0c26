package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	validation      = "kubebuilder:validation:"
)

// annotate adds a comment's text and markers to a schema.
func annotate(schema Schema, comment string, optional *bool) error {
	var description []string
	for line := range strings.SplitSeq(comment, "\n") {
		marker, isMarker := strings.CutPrefix(strings.TrimSpace(line), "+")
		if !isMarker {
			description = append(description, line)
		} else if err := mark(schema, marker, optional); err != nil {
			return fmt.Errorf("+%s: %w", marker, err)
		}
	}
	if text := strings.TrimSpace(strings.Join(description, "\n")); text != "" {
		schema["description"] = text
	}
	return nil
}

func mark(schema Schema, marker string, optional *bool) (err error) {
	if rule, ok := strings.CutPrefix(marker, validation+"XValidation:"); ok {
		rules, _ := schema["x-kubernetes-validations"].([]any)
		parsed, err := fields(rule, "=")
		schema["x-kubernetes-validations"] = append(rules, parsed)
		return err
	}
	name, text, _ := strings.Cut(marker, "=")
	name = strings.TrimSuffix(name, ":")
	keyword, isValidation := strings.CutPrefix(name, validation)
	if isValidation && keyword != "" {
		keyword = strings.ToLower(keyword[:1]) + keyword[1:]
	}
	switch keyword {
	case "optional", "required":
		*optional = keyword == "optional"
	case "nullable":
		schema[keyword] = true
	case "kubebuilder:pruning:PreserveUnknownFields":
		schema[preserveUnknown] = true
	case "default", "kubebuilder:default":
		schema["default"], err = value(text, schema)
	case "listType":
		schema["x-kubernetes-list-type"] = text
	case "mapType":
		schema["x-kubernetes-map-type"] = text
	case "listMapKey":
		keys, _ := schema["x-kubernetes-list-map-keys"].([]string)
		schema["x-kubernetes-list-map-keys"] = append(keys, text)
	case "enum":
		schema[keyword], err = list(text, ';', schema)
	case "format", "pattern", "type":
		schema[keyword], err = value(text, Schema{"type": "string"})
	case "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		schema[keyword], err = value(text, Schema{"type": "number"})
	default:
		if isValidation {
			return errors.New("this marker is not supported")
		}
	}
	return err
}

// value reads a marker's argument as a value of that schema, which may be nil.
func value(text string, schema Schema) (any, error) {
	text = strings.TrimSpace(text)
	inner, isBraced := strings.CutPrefix(text, "{")
	inner = strings.TrimSuffix(inner, "}")
	var parsed any
	isJSON := json.Unmarshal([]byte(text), &parsed) == nil
	_, isNumber := parsed.(float64)
	_, isBoolean := parsed.(bool)
	switch sort := schema["type"]; {
	case sort == "integer" || sort == "number":
		if !isNumber {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		return json.Number(text), nil
	case sort == "boolean" && !isBoolean:
		return nil, fmt.Errorf("%q is neither true nor false", text)
	case strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "`"):
		return strconv.Unquote(text)
	case sort == "array" && isBraced:
		items, _ := schema["items"].(Schema)
		return list(inner, ',', items)
	case sort != "string" && isJSON:
		return parsed, nil
	case sort != "string" && isBraced:
		return fields(inner, ":")
	}
	return text, nil
}

func list(text string, separator rune, schema Schema) ([]any, error) {
	items := []any{}
	for _, part := range split(text, separator) {
		item, err := value(part, schema)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func fields(text, assignment string) (parsed Schema, err error) {
	parsed = Schema{}
	for _, part := range split(text, ',') {
		key, given, found := strings.Cut(part, assignment)
		if !found {
			return nil, fmt.Errorf("%q has no %s", part, assignment)
		}
		if parsed[strings.Trim(key, `" `)], err = value(given, nil); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// split ignores separators within quotes and braces.
func split(text string, separator rune) (parts []string) {
	var quote rune
	start, depth, escaped := 0, 0, false
	for at, character := range text {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			escaped = quote == '"' && character == '\\'
			if character == quote {
				quote = 0
			}
		case character == '"' || character == '`':
			quote = character
		case character == '{':
			depth++
		case character == '}':
			depth--
		case character == separator && depth == 0:
			parts, start = append(parts, text[start:at]), at+1
		}
	}
	return slices.DeleteFunc(append(parts, text[start:]), func(part string) bool { return strings.TrimSpace(part) == "" })
}
