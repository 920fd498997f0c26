package control

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Action serves POST /actions/{name}. The body is decoded into T, and an unknown field is an error.
func Action[T any](env *Env, name string, act func(T) (any, error)) {
	env.actions[name] = func(body []byte) (any, error) {
		arguments, err := decode[T](body)
		if err != nil {
			return nil, err
		}
		return act(arguments)
	}
}

// Seconds is a duration in a JSON body.
type Seconds float64

// Duration converts s.
func (s Seconds) Duration() time.Duration {
	return time.Duration(float64(s) * float64(time.Second))
}

type notFound struct{ error }

func decode[T any](body []byte) (value T, err error) {
	if len(bytes.TrimSpace(body)) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&value)
	}
	return value, err
}

func (e *Env) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request, []byte) (any, error){
		"GET /resources":                   func(*http.Request, []byte) (any, error) { return e.resources(), nil },
		"DELETE /resources/{kind}/{id...}": e.remove,
		"GET /stats":                       func(*http.Request, []byte) (any, error) { return e.stats, nil },
		"POST /reset":                      func(*http.Request, []byte) (any, error) { return nil, e.reset() },
		"POST /advance":                    e.advance,
		"POST /names":                      e.names,
		"POST /actions/{name}":             e.act,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			reply, err := e.answer(r, handle)
			switch err.(type) {
			case nil:
				w.Header().Set("Content-Type", "application/json")
				_, _ = w.Write(reply)
			case notFound:
				http.Error(w, err.Error(), http.StatusNotFound)
			default:
				http.Error(w, err.Error(), http.StatusBadRequest)
			}
		})
	}
	return mux
}

// answer encodes under the lock, since a reply may share maps with the simulator.
func (e *Env) answer(r *http.Request, handle func(*http.Request, []byte) (any, error)) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	reply, err := handle(r, body)
	if err != nil {
		return nil, err
	}
	e.Clock.runDue()
	if reply == nil {
		reply = struct{}{}
	}
	return json.Marshal(reply)
}

func (e *Env) resources() []Resource {
	resources := append([]Resource{}, e.simulator.Resources()...)
	slices.SortFunc(resources, func(a, b Resource) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return resources
}

func (e *Env) remove(r *http.Request, _ []byte) (any, error) {
	kind, id := r.PathValue("kind"), r.PathValue("id")
	if !slices.ContainsFunc(e.simulator.Resources(), func(r Resource) bool { return r.Kind == kind && r.ID == id }) {
		return nil, notFound{fmt.Errorf("there is no %s with id %q", kind, id)}
	}
	return nil, e.simulator.Remove(kind, id)
}

func (e *Env) advance(_ *http.Request, body []byte) (any, error) {
	request, err := decode[struct{ Seconds Seconds }](body)
	if err != nil {
		return nil, err
	}
	return nil, e.Clock.advance(request.Seconds.Duration())
}

func (e *Env) act(r *http.Request, body []byte) (any, error) {
	act, ok := e.actions[r.PathValue("name")]
	if !ok {
		known := strings.Join(slices.Sorted(maps.Keys(e.actions)), ", ")
		return nil, notFound{fmt.Errorf("there is no action %q; there are: %s", r.PathValue("name"), known)}
	}
	return act(body)
}
