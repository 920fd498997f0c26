package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"example.com/{{name}}/simulator/control"
)

// Make this cloud behave as yours does, above all where yours is awkward: a test can show no more.

const (
	token    = "simulated-api-token"
	bootTime = 2 * time.Second
)

var (
	zones = []string{"north", "south"}
	sizes = []string{"small", "large"}
)

type object = map[string]any

type cloud struct {
	env     *control.Env
	account string
	servers []*server
	created int
}

type server struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Owner   string `json:"owner,omitempty"`
	Tag     string `json:"tag,omitempty"`
	Size    string `json:"size"`
	Zone    string `json:"zone,omitempty"`
	State   string `json:"state"`
	Address string `json:"address"`
	// seeded means that it stands for the user's own, and the harness fails a provider that deletes it.
	seeded bool
}

// route has the name by which a scenario counts the call.
type route struct {
	call, pattern string
	handle        handler
}

func (c *cloud) routes() []route {
	fixed := func(body object) handler { return func(*http.Request) (int, any) { return http.StatusOK, body } }
	return []route{
		{"GetAccount", "GET /account", fixed(object{"id": c.account})},
		{"ListZones", "GET /zones", fixed(object{"zones": zones})},
		{"ListSizes", "GET /sizes", fixed(object{"sizes": sizes})},
		{"ListServers", "GET /servers", c.listServers},
		{"CreateServer", "POST /servers", c.createServer},
		{"DeleteServer", "DELETE /servers/{id}", c.deleteServer},
	}
}

func authenticated(handle handler, r *http.Request) (int, any) {
	if r.Header.Get("Authorization") != "Bearer "+token {
		return http.StatusUnauthorized, object{"error": "the token is wrong"}
	}
	return handle(r)
}

// Reset builds the state with which every run begins.
func (c *cloud) Reset() error {
	c.servers, c.created = nil, 0
	c.add(&server{Name: "bystander", Size: "small", State: "running", seeded: true})
	return nil
}

// Resources lists everything that exists. From it the harness knows what was made twice, left behind or wrongly deleted.
func (c *cloud) Resources() (resources []control.Resource) {
	for _, s := range c.servers {
		resources = append(resources, control.Resource{
			Kind:       control.Server,
			ID:         s.ID,
			Name:       s.Name,
			Seeded:     s.seeded,
			ProviderID: "{{name}}://" + s.ID,
			Running:    s.State == "running",
			Details:    object{"size": s.Size, "zone": s.Zone},
		})
	}
	return resources
}

// Remove deletes one of the resources behind the provider's back.
func (c *cloud) Remove(_, id string) error {
	index := slices.IndexFunc(c.servers, func(s *server) bool { return s.ID == id })
	if index < 0 {
		return fmt.Errorf("there is no server %s", id)
	}
	c.servers = slices.Delete(c.servers, index, index+1)
	return nil
}

// stop is an action for scenarios. It switches a server off, as a person might.
func (c *cloud) stop(which struct{ Name string }) (any, error) {
	index := slices.IndexFunc(c.servers, func(s *server) bool { return s.Name == which.Name })
	if index < 0 {
		return nil, fmt.Errorf("there is no server %s", which.Name)
	}
	c.servers[index].State = "stopped"
	return nil, nil
}

func (c *cloud) listServers(r *http.Request) (int, any) {
	query, found := r.URL.Query(), []*server{}
	for _, s := range c.servers {
		if (!query.Has("id") || query.Get("id") == s.ID) && (!query.Has("owner") || query.Get("owner") == s.Owner) {
			found = append(found, s)
		}
	}
	return http.StatusOK, object{"servers": found}
}

func (c *cloud) createServer(r *http.Request) (int, any) {
	s := &server{}
	if err := json.NewDecoder(r.Body).Decode(s); err != nil {
		return http.StatusBadRequest, object{"error": err.Error()}
	}
	if !slices.Contains(sizes, s.Size) {
		return http.StatusUnprocessableEntity, object{"error": fmt.Sprintf("there is no size %q", s.Size)}
	}
	s.State = "booting"
	c.env.Clock.After(bootTime, func() {
		if s.State == "booting" {
			s.State = "running"
		}
	})
	c.add(s)
	return http.StatusCreated, s
}

func (c *cloud) deleteServer(r *http.Request) (int, any) {
	if err := c.Remove(control.Server, r.PathValue("id")); err != nil {
		return http.StatusNotFound, object{"error": err.Error()}
	}
	return http.StatusNoContent, nil
}

func (c *cloud) add(s *server) {
	c.created++
	s.ID, s.Address = fmt.Sprint("srv-", c.created), fmt.Sprint("192.0.2.", c.created%250+1)
	c.servers = append(c.servers, s)
}
