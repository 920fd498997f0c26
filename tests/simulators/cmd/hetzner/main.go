// Command hetzner simulates the part of Hetzner Cloud's API that examples/hetzner uses, after its OpenAPI description.
package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	random "math/rand/v2"
	"net/http"
	"strconv"

	"capwasm.example/simulators/control"
)

const token = "simulated-token-of-sixty-four-characters-as-hetzner-issues-them0"

type object = map[string]any

// handler returns a status and a body.
type handler func(*http.Request) (int, object)

type project struct {
	env *control.Env
	// firstID differs between processes, as no two projects share an ID.
	firstID, lastID int64
	network, sshKey object
	servers         []*server
	actions         map[string]object
	failingCreates  int
}

func main() { control.Main(build) }

func build(env *control.Env) (control.Simulator, error) {
	p, mux := &project{env: env, firstID: 1000 * (1 + random.Int64N(1<<30))}, http.NewServeMux()
	for _, route := range []struct {
		call, method, path string
		handle             handler
	}{
		{"ListLocations", "GET", "locations", list("locations", func() []object { return locations })},
		{"ListServerTypes", "GET", "server_types", list("server_types", func() []object { return serverTypes })},
		{"ListImages", "GET", "images", list("images", func() []object { return images })},
		{"ListNetworks", "GET", "networks", list("networks", func() []object { return []object{p.network} })},
		{"ListSSHKeys", "GET", "ssh_keys", list("ssh_keys", func() []object { return []object{p.sshKey} })},
		{"ListServers", "GET", "servers", list("servers", p.views)},
		{"GetServer", "GET", "servers/{id}", p.getServer},
		{"CreateServer", "POST", "servers", p.createServer},
		{"DeleteServer", "DELETE", "servers/{id}", p.deleteServer},
		{"GetAction", "GET", "actions/{id}", p.getAction},
	} {
		env.DeclareCalls(route.call)
		mux.HandleFunc(route.method+" /v1/"+route.path, p.serve(route.call, route.handle))
	}
	mux.HandleFunc("/", p.serve("Unknown", func(*http.Request) (int, object) { return notFound("route") }))
	env.DeclareKinds(control.Server)
	control.Action(env, "add-servers", p.addServers)
	control.Action(env, "power-off", p.powerOff)
	control.Action(env, "fail-creates", func(next struct{ Count int }) (any, error) {
		p.failingCreates = next.Count
		return nil, nil
	})
	err := env.Listen(mux)
	env.Variables = map[string]string{
		"HCLOUD_URL": env.Endpoint + "/v1", "HCLOUD_TOKEN": token, "HCLOUD_NETWORK": "nodes", "HCLOUD_IMAGE": "debian-13",
	}
	return p, err
}

// Reset leaves a network, an SSH key and one server, which are the user's own.
func (p *project) Reset() error {
	*p = project{env: p.env, firstID: p.firstID, lastID: p.firstID, actions: map[string]object{}}
	subnet := object{"type": "cloud", "ip_range": "10.0.0.0/16", "network_zone": "eu-central", "gateway": "10.0.0.1"}
	p.network = object{"id": p.nextID(), "name": "nodes", "ip_range": "10.0.0.0/16", "subnets": []object{subnet}, "labels": object{}}
	p.sshKey = object{"id": p.nextID(), "name": "admin", "labels": object{}}
	p.seed("bystander", nil)
	return nil
}

func (p *project) nextID() int64 {
	p.lastID++
	return p.lastID
}

func (p *project) serve(call string, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p.env.Count(call, r.Method != http.MethodGet)
		status, body := refuse(http.StatusUnauthorized, "unauthorized", "unable to authenticate")
		if r.Header.Get("Authorization") == "Bearer "+token {
			status, body = handle(r)
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Correlation-Id", rand.Text())
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
}

func refuse(status int, code, message string) (int, object) {
	return status, object{"error": object{"code": code, "message": message, "details": nil}}
}

func notFound(what string) (int, object) {
	return refuse(http.StatusNotFound, "not_found", what+" not found")
}

func invalid(field, problem string) (int, object) {
	status, body := refuse(http.StatusUnprocessableEntity, "invalid_input", fmt.Sprintf("invalid input in field '%s': %s", field, problem))
	body["error"].(object)["details"] = object{"fields": []object{{"name": field, "messages": []string{problem}}}}
	return status, body
}

// list filters by name and labels, and gives pages of 25, or of up to 50 if asked.
func list(key string, items func() []object) handler {
	return func(r *http.Request) (int, object) {
		query, found := r.URL.Query(), []object{}
		for _, item := range items() {
			labels, _ := item["labels"].(map[string]string)
			if (!query.Has("name") || item["name"] == query.Get("name")) && selects(query.Get("label_selector"), labels) {
				found = append(found, item)
			}
		}
		page, _ := strconv.Atoi(query.Get("page"))
		size, _ := strconv.Atoi(query.Get("per_page"))
		page, size = max(page, 1), min(cmp.Or(max(size, 0), 25), 50)
		last := max(1, (len(found)+size-1)/size)
		pagination := object{"page": page, "per_page": size, "last_page": last, "total_entries": len(found), "previous_page": nil, "next_page": nil}
		if page > 1 {
			pagination["previous_page"] = page - 1
		}
		if page < last {
			pagination["next_page"] = page + 1
		}
		start := min(min(page-1, last)*size, len(found))
		return http.StatusOK, object{key: found[start:min(start+size, len(found))], "meta": object{"pagination": pagination}}
	}
}
