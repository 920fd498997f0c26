package capwasm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"capwasm.example/sdk/internal/host"
)

type Disk struct {
	ObjectMeta `json:"metadata"`
	Spec       struct {
		Zone string `json:"zone,omitempty"`
	} `json:"spec"`
	Status struct {
		Phase string `json:"phase,omitempty"`
	} `json:"status,omitzero"`
}

func register(kind Kind[Disk]) { Register(Provider{APIVersion: "a.io/v1", Kinds: []AnyKind{kind}}) }

func passFor(annotations map[string]string) *Pass {
	return &Pass{object: &Disk{ObjectMeta: ObjectMeta{Namespace: "n", Name: "d", Annotations: annotations}}}
}

func TestDefaultingKeepsEveryOtherFieldAndDigit(t *testing.T) {
	register(Kind[Disk]{Default: func(disk *Disk) { disk.Spec.Zone = "a" }})
	const given = `{"apiVersion":"a.io/v1","kind":"Disk","spec":{"other":9007199254740993%s}}`
	if got, err := registered.ApplyDefaults(fmt.Sprintf(given, "")); got != fmt.Sprintf(given, `,"zone":"a"`) {
		t.Fatal(got, err)
	}
}

func TestEmptyingTheStatusLeavesTheHostsFields(t *testing.T) {
	register(Kind[Disk]{Reconcile: func(_ context.Context, _ *Pass, disk *Disk) error {
		disk.Status.Phase = ""
		return nil
	}})
	request := host.Request{Object: `{"apiVersion":"a.io/v1","kind":"Disk","status":{"phase":"x","conditions":[]}}`}
	if got := registered.Run(host.Reconcile, request).Status; got != `{"phase":null}` {
		t.Fatal(got)
	}
}

func TestAnErrorIsSortedByWhatItWrapsAndKeepsItsWholeMessage(t *testing.T) {
	defer func() { host.LastStatus = 0 }()
	for _, c := range []struct {
		err    error
		status int
		want   host.Verdict
	}{
		{Waiting("A", "b").After(1500 * time.Millisecond), 401, host.Verdict{Sort: host.Waiting, Reason: "A", Seconds: 2}},
		{&host.Error{Code: host.Denied, Message: "b"}, 0, host.Verdict{Sort: host.Permanent, Reason: "NotGranted"}},
		{&host.Error{Code: host.Conflict, Message: "b"}, 401, host.Verdict{Sort: host.Transient, Reason: contended}},
		{errors.New("b"), 401, host.Verdict{Sort: host.CredentialsRejected, Reason: "CredentialsRejected"}},
		{errors.New("b"), 500, host.Verdict{Sort: host.Transient, Reason: "RequestFailed"}},
	} {
		err := fmt.Errorf("doing: %w", c.err)
		host.LastStatus, c.want.Message = c.status, "doing: b"
		if got := stopFor(err).verdict(err); got != c.want {
			t.Errorf("%v, not %v", got, c.want)
		}
	}
}

func TestAResourceIsOwnOnlyByItsOwnerAndThenByTokenOrID(t *testing.T) {
	drawn, stripped := passFor(map[string]string{tokenAnnotation: "t"}), passFor(nil)
	for _, c := range []struct {
		pass       *Pass
		found      Mark
		hasID, own bool
	}{
		{drawn, Mark{"n/d", "t"}, false, true},
		{stripped, Mark{"n/d\n", "t"}, true, true},
		{drawn, Mark{"n/d", "u"}, false, false},
		{stripped, Mark{"n/d", ""}, false, false},
		{drawn, Mark{"n/d2", "t"}, true, false},
		{drawn, Mark{"", "t"}, true, false},
	} {
		if err := c.pass.CheckOwner("it", c.found, c.hasID); (err == nil) != c.own {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestASecretIsReadAsEditorsSaveIt(t *testing.T) {
	secret := func(value string) *Secret { return &Secret{Data: map[string][]byte{"k": []byte(value)}} }
	word, _ := secret("\uFEFFa b \r\n").Word("k")
	password, _ := secret(" a \n").Password("k")
	if word != "a b" || password != " a " {
		t.Errorf("%q %q", word, password)
	}
	for _, value := range []string{"\n", "a\nb", "\xff\xfea\x00"} {
		if _, err := secret(value).Word("k"); err == nil || !strings.HasSuffix(err.Error(), "under key k") {
			t.Errorf("%q: %v", value, err)
		}
	}
}

func TestAFailedTaskIsTriedAgainEverLaterUnlessTheSpecChanges(t *testing.T) {
	clock, usual := time.Unix(0, 0), now
	now = func() time.Time { return clock }
	defer func() { now = usual }()
	var tasks Tracker
	pass, begun := passFor(nil), 0
	start := func() *Stop {
		return stopFor(tasks.Start(pass, "Creating", "create", func() (string, error) { begun++; return "7", nil }))
	}
	end := func(state TaskState, err error) error {
		return tasks.Follow(pass, func(string) (TaskState, error) { return state, err })
	}
	for round, pause := range []uint32{5, 10, 20, 40, 80, 160, 300, 300} {
		if start().Reason != "Creating" || stopFor(end(TaskRunning, nil)).sort != host.Waiting || begun != round+1 {
			t.Fatal(round, tasks)
		}
		if failure := stopFor(end(TaskFailed, errors.New("full"))); failure.sort != host.Transient || start().seconds != pause {
			t.Fatal(round, tasks)
		}
		clock = clock.Add(time.Duration(pause-1) * time.Second)
		if round < 7 {
			clock = clock.Add(time.Second)
		}
	}
	pass.object.Meta().Generation++
	if start().Error() != "create again, after: full" || end(TaskEnded, nil) != nil || start().sort != host.Waiting {
		t.Fatal(tasks)
	}
	if clock = clock.Add(effectDelay); !strings.HasSuffix(start().Error(), "nothing changed") || begun != 9 {
		t.Fatal(tasks)
	}
}
