// This runs the cloud of cloud.go on loopback until standard input closes, and lets capwasm's harness control it.
package main

import (
	"crypto/rand"
	"encoding/json"
	"net/http"

	"example.com/{{name}}/simulator/control"
)

func main() { control.Main(build) }

// handler returns a status and a body for JSON. Nil is no body.
type handler func(*http.Request) (int, any)

func build(env *control.Env) (control.Simulator, error) {
	// Each process is an installation of its own.
	c, mux := &cloud{env: env, account: "acct-" + rand.Text()}, http.NewServeMux()
	for _, route := range c.routes() {
		env.DeclareCalls(route.call)
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			env.Count(route.call, r.Method != http.MethodGet)
			status, body := authenticated(route.handle, r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			if body != nil {
				_ = json.NewEncoder(w).Encode(body)
			}
		})
	}
	env.DeclareKinds(control.Server)
	control.Action(env, "stop", c.stop)
	err := env.Listen(mux)
	env.Variables = map[string]string{"CLOUD_URL": env.Endpoint, "CLOUD_TOKEN": token}
	return c, err
}
