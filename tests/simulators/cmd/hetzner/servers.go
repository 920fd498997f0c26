package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"capwasm.example/simulators/control"
)

const (
	createTime   = 2 * time.Second
	startTime    = time.Second
	mostUserData = 32 << 10
)

var (
	hostname   = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9.-]{0,61}[A-Za-z0-9])?$`)
	labelValue = regexp.MustCompile(`^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$`)
)

type server struct {
	id                          int64
	name, status                string
	labels                      map[string]string
	serverType, image, location object
	inNetwork, seeded           bool
}

type createRequest struct {
	Name       string            `json:"name"`
	ServerType any               `json:"server_type"`
	Image      any               `json:"image"`
	Location   any               `json:"location"`
	Labels     map[string]string `json:"labels"`
	Networks   []int64           `json:"networks"`
	SSHKeys    []any             `json:"ssh_keys"`
	UserData   string            `json:"user_data"`
}

func (p *project) createServer(r *http.Request) (int, object) {
	request, decoder := createRequest{Location: "fsn1"}, json.NewDecoder(r.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&request); err != nil {
		return refuse(http.StatusBadRequest, "json_error", "invalid JSON")
	}
	s := &server{
		name: request.Name, status: "initializing", labels: request.Labels, inNetwork: len(request.Networks) > 0,
		serverType: find(serverTypes, request.ServerType), image: find(images, request.Image), location: find(locations, request.Location),
	}
	if field, problem := p.mistakeIn(request, s); field != "" {
		return invalid(field, problem)
	}
	if slices.ContainsFunc(p.servers, func(other *server) bool { return other.name == s.name }) {
		return refuse(http.StatusConflict, "uniqueness_error", "server name is already used")
	}
	s.id = p.nextID()
	p.servers = append(p.servers, s)
	fails := p.failingCreates > 0
	p.failingCreates = max(p.failingCreates-1, 0)
	create := p.action("create_server", s, createTime, fails, func() {
		if s.status = "starting"; fails {
			_ = p.Remove(control.Server, fmt.Sprint(s.id))
		}
	})
	start := p.action("start_server", s, createTime+startTime, fails, func() { s.status = "running" })
	reply := object{"server": p.view(s), "action": create, "next_actions": []object{start}, "root_password": nil}
	if len(request.SSHKeys) == 0 {
		reply["root_password"] = rand.Text()
	}
	return http.StatusCreated, reply
}

func (p *project) mistakeIn(request createRequest, s *server) (field, problem string) {
	for _, value := range request.Labels {
		if !labelValue.MatchString(value) {
			return "labels", "a value is malformed"
		}
	}
	switch {
	case !hostname.MatchString(s.name):
		return "name", "must be a valid hostname"
	case s.serverType == nil:
		return "server_type", "not found"
	case s.image == nil:
		return "image", "not found"
	case s.location == nil:
		return "location", "not found"
	case len(request.UserData) > mostUserData:
		return "user_data", "is too long"
	case slices.ContainsFunc(request.SSHKeys, func(key any) bool { return find([]object{p.sshKey}, key) == nil }):
		return "ssh_keys", "not found"
	case slices.ContainsFunc(request.Networks, func(id int64) bool { return id != p.network["id"] }):
		return "networks", "not found"
	case s.inNetwork && s.location["network_zone"] != "eu-central":
		return "networks", "no subnet is in the location's network zone"
	}
	return "", ""
}

func (p *project) getServer(r *http.Request) (int, object) {
	if s := p.withID(r.PathValue("id")); s != nil {
		return http.StatusOK, object{"server": p.view(s)}
	}
	return notFound("server")
}

// deleteServer takes the server out of the project at once, although its action goes on.
func (p *project) deleteServer(r *http.Request) (int, object) {
	s := p.withID(r.PathValue("id"))
	if s == nil {
		return notFound("server")
	}
	if s.status == "initializing" || s.status == "starting" {
		return refuse(http.StatusLocked, "locked", "an action is running on the server")
	}
	_ = p.Remove(control.Server, r.PathValue("id"))
	return http.StatusOK, object{"action": p.action("delete_server", s, time.Second, false, func() {})}
}

func (p *project) action(command string, s *server, takes time.Duration, fails bool, end func()) object {
	action := object{
		"id": p.nextID(), "command": command, "status": "running", "progress": 0, "error": nil,
		"started": p.env.Clock.Now(), "finished": nil, "resources": []object{{"id": s.id, "type": "server"}},
	}
	p.actions[fmt.Sprint(action["id"])] = action
	p.env.Clock.After(takes, func() {
		action["status"], action["progress"], action["finished"] = "success", 100, p.env.Clock.Now()
		if fails {
			action["status"], action["error"] = "error", object{"code": "action_failed", "message": "Action failed"}
		}
		end()
	})
	return action
}

func (p *project) getAction(r *http.Request) (int, object) {
	if action := p.actions[r.PathValue("id")]; action != nil {
		return http.StatusOK, object{"action": action}
	}
	return notFound("action")
}

func (p *project) withID(id string) *server {
	if index := slices.IndexFunc(p.servers, func(s *server) bool { return fmt.Sprint(s.id) == id }); index >= 0 {
		return p.servers[index]
	}
	return nil
}

func (p *project) views() (views []object) {
	for _, s := range p.servers {
		views = append(views, p.view(s))
	}
	return views
}

func (p *project) view(s *server) object {
	number, private, labels := s.id-p.firstID, []object{}, s.labels
	if s.inNetwork && s.status != "initializing" {
		private = append(private, object{"network": p.network["id"], "ip": fmt.Sprintf("10.0.%d.%d", number/250, number%250+2)})
	}
	if labels == nil {
		labels = map[string]string{}
	}
	return object{
		"id": s.id, "name": s.name, "status": s.status, "labels": labels, "locked": s.status == "initializing",
		"server_type": s.serverType, "image": s.image, "location": s.location, "private_net": private,
		"public_net": object{"ipv4": object{"ip": fmt.Sprint("203.0.113.", number%250+1)}, "ipv6": nil, "floating_ips": []int{}},
		"protection": object{"delete": false, "rebuild": false},
	}
}

// Resources lists the servers.
func (p *project) Resources() (resources []control.Resource) {
	for _, s := range p.servers {
		resources = append(resources, control.Resource{
			Kind: control.Server, ID: fmt.Sprint(s.id), Name: s.name, Seeded: s.seeded,
			ProviderID: fmt.Sprint("hcloud://", s.id), Running: s.status == "running",
			Details: object{"type": s.serverType["name"], "location": s.location["name"], "labels": s.labels},
		})
	}
	return resources
}

// Remove deletes a server.
func (p *project) Remove(_, id string) error {
	p.servers = slices.DeleteFunc(p.servers, func(s *server) bool { return fmt.Sprint(s.id) == id })
	return nil
}

func (p *project) seed(name string, labels map[string]string) {
	p.servers = append(p.servers, &server{
		id: p.nextID(), name: name, status: "running", labels: labels, seeded: true,
		serverType: serverTypes[0], image: images[0], location: locations[0],
	})
}

func (p *project) addServers(request struct {
	Count  int
	Labels map[string]string
}) (any, error) {
	for range request.Count {
		p.seed(fmt.Sprint("other-", len(p.servers)), request.Labels)
	}
	return nil, nil
}

func (p *project) powerOff(which struct{ Name string }) (any, error) {
	index := slices.IndexFunc(p.servers, func(s *server) bool { return s.name == which.Name })
	if index < 0 {
		return nil, fmt.Errorf("there is no server %q", which.Name)
	}
	p.servers[index].status = "off"
	return nil, nil
}
