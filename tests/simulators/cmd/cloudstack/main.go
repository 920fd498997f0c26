// Command cloudstack is an Apache CloudStack management server with advanced zones.
package main

import (
	"crypto/rand"
	"maps"
	"net/http"

	"capwasm.example/simulators/control"
)

const apiPath = "/client/api"

// cloud holds what outlives a reset.
type cloud struct {
	env      *control.Env
	commands map[string]command
	// firstName is that of the installation after a reset. It differs between processes.
	firstName string
	*state
	// other is the installation that is not being served, once there is one.
	other *state
}

// state is everything that a reset replaces.
type state struct {
	// name goes into its ids, which tell one installation from another.
	name     string
	records  []*record
	byKind   map[string][]*record
	byID     map[string]*record
	serial   int
	jobCount int
	settings settings
	jobs     map[string]*job
	plans    map[string]*plan
	requests []loggedRequest
}

// settings are the server's global settings.
type settings struct {
	PageSize          int
	UserDataLimit     int
	UsersExpunge      bool
	UsersSeeDestroyed bool
	KubernetesService bool
	// Role holds the commands that accounts may send, or is nil for the built-in roles. Denied are taken out of it.
	Role, Denied []string
}

func main() {
	control.Main(build)
}

func build(env *control.Env) (control.Simulator, error) {
	c := &cloud{env: env, commands: map[string]command{}, firstName: rand.Text()}
	for _, group := range []map[string]command{
		identityCommands, catalogCommands, networkCommands, addressCommands, ruleCommands, firewallCommands, dependentCommands,
		tagCommands, groupCommands, machineCommands, kubernetesCommands, jobCommands,
	} {
		maps.Copy(c.commands, group)
	}
	if err := env.Listen(http.HandlerFunc(c.serve)); err != nil {
		return nil, err
	}
	env.Variables = c.variables()
	c.registerActions()
	c.declareNames()
	return c, nil
}

// Reset builds a new inventory behind the same listener.
func (c *cloud) Reset() error {
	c.other = nil
	return c.install(c.firstName)
}

func (c *cloud) install(name string) error {
	c.state = &state{
		name:     name,
		byKind:   map[string][]*record{},
		byID:     map[string]*record{},
		jobs:     map[string]*job{},
		plans:    map[string]*plan{},
		settings: settings{PageSize: 500, UserDataLimit: 32768, KubernetesService: true},
	}
	return c.seed()
}
