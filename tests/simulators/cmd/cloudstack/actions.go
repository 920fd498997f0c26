package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"capwasm.example/simulators/control"
)

func (c *cloud) registerActions() {
	control.Action(c.env, "call", c.callAsUser)
	control.Action(c.env, "plan-jobs", c.planJobs)
	control.Action(c.env, "refuse", c.planRefusals)
	control.Action(c.env, "configure", c.configure)
	control.Action(c.env, "set-state", c.setState)
	control.Action(c.env, "rename", c.rename)
	control.Action(c.env, "set-limit", c.setLimit)
	control.Action(c.env, "set-keys", c.setKeys)
	control.Action(c.env, "add-address", c.addAddress)
	control.Action(c.env, "dedicate-address", c.dedicateAddress)
	control.Action(c.env, "add-template", c.registerTemplate)
	control.Action(c.env, "attach-volume", c.attachVolume)
	control.Action(c.env, "add-dependent", c.addDependent)
	control.Action(c.env, "add-managed-cluster", c.addManagedCluster)
	control.Action(c.env, "swap-installation", c.swapInstallation)
	control.Action(c.env, "requests", c.listRequests)
	control.Action(c.env, "commands", c.listCommands)
}

// userCall is a command that somebody other than the provider runs.
type userCall struct {
	Command string
	// Parameters may give names in place of ids.
	Parameters parameters
	// As is the user who runs it.
	As string
	// ID is for what it creates.
	ID string
	// Adoptable marks that as an earlier controller's work rather than the user's.
	Adoptable bool
}

func (c *cloud) callAsUser(request userCall) (any, error) {
	declared, given := c.commands[request.Command].parameters(), parameters{}
	for name, value := range request.Parameters {
		kind := strings.TrimPrefix(declared[name].Type, "[]")
		if name == "resourceids" {
			kind = strings.ToLower(request.Parameters["resourcetype"])
		}
		if found, err := c.named(kind, value); err == nil {
			value = found.id()
		}
		given[name] = value
	}
	user, err := c.named("user", cmp.Or(request.As, "capi"))
	if err != nil {
		return nil, err
	}
	before := c.existing()
	q := &call{cloud: c, command: request.Command, caller: c.byID[user.text("accountid")], given: given, atOnce: true}
	first := len(c.records)
	reply, failure := attempt(func() object { return c.execute(q) })
	if failure != nil {
		return nil, failure
	}
	for _, r := range c.existing() {
		r.seeded = r.seeded || !request.Adoptable && !slices.Contains(before, r)
	}
	if request.ID != "" && len(c.records) > first {
		c.changeID(c.records[first], request.ID)
	}
	return reply, nil
}

func (c *cloud) changeID(r *record, id string) {
	old := r.id()
	for _, other := range c.records {
		for field := range other.fields {
			if other.text(field) == old {
				other.fields[field] = id
			}
		}
	}
	c.byID[id] = r
}

func (c *cloud) planJobs(request struct {
	Command     string
	Seconds     *control.Seconds
	Failures    int
	Dropped     int
	Ignored     int
	TakesEffect bool
}) (any, error) {
	if c.commands[request.Command].start == nil && (request.Command != "" || request.Failures > 0) {
		return nil, fmt.Errorf("%q is not an async command", request.Command)
	}
	plan := c.plan(request.Command)
	plan.failures, plan.dropped, plan.takesEffect = request.Failures, request.Dropped, request.TakesEffect
	plan.ignored = request.Ignored
	if request.Seconds != nil {
		plan.duration = new(request.Seconds.Duration())
	}
	return nil, nil
}

func (c *cloud) planRefusals(request struct {
	Command, Text string
	Code, Times   int
}) (any, error) {
	if _, known := c.commands[request.Command]; !known {
		return nil, fmt.Errorf("there is no command %q", request.Command)
	}
	plan := c.plan(request.Command)
	plan.refusals = request.Times
	plan.refusalReply = &fault{cmp.Or(request.Code, 530), 9999, cmp.Or(request.Text, "Internal error executing command")}
	return nil, nil
}

func (c *cloud) configure(request struct {
	PageSize, UserDataLimit         int
	UsersExpunge, UsersSeeDestroyed *bool
	KubernetesService               *bool
	Role, Deny                      []string
}) (any, error) {
	for _, name := range slices.Concat(request.Role, request.Deny) {
		if _, known := c.commands[name]; !known && name != expungePermission {
			return nil, fmt.Errorf("there is no command %q", name)
		}
	}
	if request.Role == nil {
		request.Role = c.settings.Role
	}
	if request.Deny == nil {
		request.Deny = c.settings.Denied
	}
	c.settings = settings{
		PageSize:          cmp.Or(request.PageSize, c.settings.PageSize),
		UserDataLimit:     cmp.Or(request.UserDataLimit, c.settings.UserDataLimit),
		UsersExpunge:      *cmp.Or(request.UsersExpunge, &c.settings.UsersExpunge),
		UsersSeeDestroyed: *cmp.Or(request.UsersSeeDestroyed, &c.settings.UsersSeeDestroyed),
		KubernetesService: *cmp.Or(request.KubernetesService, &c.settings.KubernetesService),
		Role:              request.Role,
		Denied:            request.Deny,
	}
	return nil, nil
}

// swapInstallation serves another installation at the same address, or the first one again.
func (c *cloud) swapInstallation(struct{}) (any, error) {
	if c.state, c.other = c.other, c.state; c.state == nil {
		return nil, c.install(c.firstName + "-other")
	}
	return nil, nil
}

func (c *cloud) setState(request struct{ Server, State string }) (any, error) {
	machine, err := c.named("virtualmachine", request.Server)
	if err == nil {
		machine.fields["state"] = request.State
	}
	return nil, err
}

func (c *cloud) rename(request struct{ Kind, Name, To string }) (any, error) {
	found, err := c.named(request.Kind, request.Name)
	if err == nil {
		found.fields["name"], found.foldedName = request.To, strings.ToLower(request.To)
	}
	return nil, err
}

func (c *cloud) setLimit(request struct {
	Kind, Name, Resource string
	Limit                int
}) (any, error) {
	if !slices.Contains(limitedResources, request.Resource) {
		return nil, fmt.Errorf("resource must be one of %v", limitedResources)
	}
	holder, err := c.named(request.Kind, request.Name)
	if err == nil {
		holder.hidden[request.Resource] = request.Limit
	}
	return nil, err
}

func (c *cloud) setKeys(request struct{ User, APIKey, SecretKey string }) (any, error) {
	user, err := c.named("user", request.User)
	if err == nil {
		user.hidden = object{"apikey": request.APIKey, "secretkey": request.SecretKey}
	}
	return nil, err
}

func (c *cloud) addAddress(request struct {
	Address  string
	Reserved bool
}) (any, error) {
	if address, err := netip.ParseAddr(request.Address); err != nil || !address.IsLoopback() {
		return nil, errors.New("address must be on loopback, since it may be dialled")
	}
	if _, err := c.named("publicipaddress", request.Address); err == nil {
		return nil, fmt.Errorf("%s is a public address already", request.Address)
	}
	address := c.addPublicAddress(c.where("zone", "name", "zone-1")[0], request.Address)
	if request.Reserved {
		c.allocate(address, c.where("account", "name", "capi")[0])
		address.fields["state"], address.seeded = "Reserved", true
	}
	return nil, nil
}

func (c *cloud) dedicateAddress(request struct{ Address, Account string }) (any, error) {
	address, err := c.named("publicipaddress", request.Address)
	if err != nil {
		return nil, err
	}
	address.dedicatedTo, err = c.named("account", request.Account)
	return nil, err
}

func (c *cloud) registerTemplate(request struct {
	Name, Account, SharedWith string
	Public                    bool
}) (any, error) {
	owner, err := c.named("account", request.Account)
	if err != nil && request.Account != "" {
		return nil, err
	}
	template := c.addTemplate(request.Name, owner)
	template.fields["ispublic"], template.members = owner == nil || request.Public, c.where("account", "name", request.SharedWith)
	return object{"id": template.id()}, nil
}

func (c *cloud) attachVolume(request struct{ Server, Name string }) (any, error) {
	machine, err := c.named("virtualmachine", request.Server)
	if err == nil {
		c.addVolume(machine, request.Name, "DATADISK", 10).seeded = true
	}
	return nil, err
}

func (c *cloud) listRequests(filter struct{ Command string }) (any, error) {
	return slices.DeleteFunc(append([]loggedRequest{}, c.requests...), func(r loggedRequest) bool {
		return filter.Command != "" && r.Command != filter.Command
	}), nil
}

func (c *cloud) listCommands(struct{}) (any, error) {
	described := object{}
	for name, command := range c.commands {
		described[name] = object{"async": command.start != nil, "parameters": command.parameters()}
	}
	return described, nil
}
