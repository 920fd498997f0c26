package merge

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func document(random *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for _, key := range []string{"a", "b", "c"} {
		switch choice := random.IntN(5); {
		case choice == 0 && depth > 0:
			fields[key] = document(random, depth-1)
		case choice == 1:
			fields[key] = []any{random.IntN(2)}
		case choice < 4:
			fields[key] = random.IntN(2)
		}
	}
	return fields
}

func TestADiffTurnsOneDocumentIntoTheOtherAndIsEmptyOnlyForEqualOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		before, after := document(random, 3), document(random, 3)
		patch := Diff(before, after)
		if (len(patch) == 0) != reflect.DeepEqual(before, after) || len(Diff(after, after)) > 0 {
			t.Fatalf("from %v to %v gives %v", before, after, patch)
		}
		if got := Apply(before, patch); !reflect.DeepEqual(got, after) {
			t.Fatalf("%v gives %v, not %v", patch, got, after)
		}
	}
}
