package schema

import (
	"encoding/json"
	"math/rand/v2"
	"net/netip"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// +kubebuilder:object:root=true
// +kubebuilder:validation:XValidation:rule="self.spec.count > 0 || self.spec.mode == \"a,b\"",message="no"

// A thing.
type thing struct {
	Metadata struct{} `json:"metadata"`
	Spec     spec     `json:"spec"`
	Status   struct {
		// When it was seen.
		Seen *time.Time `json:"seen,omitempty"`
	} `json:"status"`
}

// +kubebuilder:validation:Enum=fast;"1";2
type mode string

type shared struct {
	// +optional
	Address netip.Addr `json:"address"`
}

type spec struct {
	shared
	// How it runs.
	// +kubebuilder:default:=fast
	Mode mode `json:"mode,omitempty"`
	// +required
	// +kubebuilder:validation:Minimum=-1
	Count int32 `json:"count,omitempty"`
	// +listType=set
	// +default={a,b}
	Tags   []string          `json:"tags,omitzero"`
	Data   map[string][]byte `json:"data,omitempty"`
	Extra  json.RawMessage   `json:"extra,omitempty"`
	Hidden string            `json:"-"`
}

type looped struct {
	Metadata struct{} `json:"metadata"`
	Spec     []looped `json:"spec"`
}

func generate[T any](t *testing.T, edit *strings.Replacer) (Schema, error) {
	text, _ := os.ReadFile("schema_test.go")
	g, err := NewGenerator(fstest.MapFS{"api/types.go": {Data: []byte(edit.Replace(string(text)))}})
	if err != nil {
		t.Fatal(err)
	}
	return g.Object(reflect.TypeFor[T]())
}

func TestTypesCommentsAndMarkersMakeTheSchema(t *testing.T) {
	const expected = `{"type": "object", "description": "A thing.", "required": ["spec"],
	"x-kubernetes-validations": [{"rule": "self.spec.count > 0 || self.spec.mode == \"a,b\"", "message": "no"}],
	"properties": {
		"status": {"type": "object", "properties": {"seen": {"type": "string", "format": "date-time", "description": "When it was seen."}}},
		"spec": {"type": "object", "required": ["count"], "properties": {
			"address": {"type": "string"},
			"mode": {"type": "string", "description": "How it runs.", "default": "fast", "enum": ["fast", "1", "2"]},
			"count": {"type": "integer", "format": "int32", "minimum": -1},
			"tags": {"type": "array", "items": {"type": "string"}, "default": ["a", "b"], "x-kubernetes-list-type": "set"},
			"data": {"type": "object", "additionalProperties": {"type": "string", "format": "byte"}},
			"extra": {"x-kubernetes-preserve-unknown-fields": true}}}}}`
	schema, err := generate[thing](t, strings.NewReplacer())
	text, _ := json.Marshal(schema)
	var got, want any
	_, _ = json.Unmarshal(text, &got), json.Unmarshal([]byte(expected), &want)
	if err != nil || want == nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%v\n%s", err, text)
	}
}

func TestAMistakeNamesItsField(t *testing.T) {
	for _, c := range [][3]string{
		{"Minimum=-1", "Minimun=-1", "spec: count: +kubebuilder:validation:Minimun=-1: this marker is not supported"},
		{"Minimum=-1", "Minimum=few", `"few" is not a number`},
		{"type spec struct", "type other struct", "is not in Provider.Source"},
	} {
		_, err := generate[thing](t, strings.NewReplacer(c[0], c[1]))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
	if _, err := generate[looped](t, strings.NewReplacer()); err == nil || !strings.Contains(err.Error(), "contains itself") {
		t.Error(err)
	}
}

func TestAnyQuotedTextSurvivesAsARuleAndNoMarkerPanics(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 1)), []rune("a1 ,;=:{}\"`\\é")
	for range 5000 {
		var text string
		for range random.IntN(8) {
			text += string(alphabet[random.IntN(len(alphabet))])
		}
		if got, err := fields("rule="+strconv.Quote(text)+",message=m", "="); err != nil || got["rule"] != text || got["message"] != "m" {
			t.Fatalf("%q gives %v, %v", text, got, err)
		}
		for _, marker := range []string{"default=", validation, validation + "Enum=", validation + "XValidation:"} {
			_ = mark(Schema{"type": "array"}, marker+text, new(bool))
		}
	}
}
