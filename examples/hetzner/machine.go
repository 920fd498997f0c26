package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"capwasm.example/sdk/capwasm"
)

// A mark is three labels, since a label's value can hold no slash and at most 63 characters.
const (
	namespaceLabel = group + "/namespace"
	nameLabel      = group + "/name"
	tokenLabel     = group + "/token"
	longestLabel   = 63
)

// idPrefix is as Hetzner's cloud controller manager writes it on a Node.
const idPrefix = "hcloud://"

func reconcileMachine(ctx context.Context, pass *capwasm.Pass, machine *HetznerMachine) error {
	if len(machine.Name) > longestLabel {
		return capwasm.Permanent("InvalidSpec", "metadata.name: a server's name has at most %d characters", longestLabel)
	}
	project, err := connect(ctx, pass)
	if err != nil {
		return err
	}
	actions := &machine.Status.Actions
	if err := actions.Follow(pass, func(id string) (capwasm.TaskState, error) { return project.actionState(ctx, id) }); err != nil {
		return err
	}
	servers, err := candidates(ctx, pass, project, machine)
	if err != nil {
		return err
	}
	if pass.ProviderID() != "" {
		servers = slices.DeleteFunc(servers, func(server *hcloud.Server) bool { return providerID(server) != pass.ProviderID() })
		if len(servers) == 0 {
			return capwasm.Permanent("ServerGone", "server %s no longer exists", pass.ProviderID())
		}
	}
	if len(servers) == 0 {
		return actions.Start(pass, "Creating", "creating the server", func() (string, error) { return create(ctx, pass, project, machine) })
	}
	server := servers[max(0, slices.IndexFunc(servers, func(server *hcloud.Server) bool { return checkOwner(pass, server) == nil }))]
	if err := checkOwner(pass, server); err != nil {
		return err
	}
	if err := pass.BindInstallation(project.installation()); err != nil {
		return err
	}
	// A server whose creation fails may vanish, and a provider ID could never be taken back.
	if server.Status != hcloud.ServerStatusInitializing {
		actions.Finish()
		pass.SetProviderID(providerID(server))
	}
	if server.Status != hcloud.ServerStatusRunning {
		return capwasm.Waiting("NotRunning", "the server is %s", server.Status).After(5 * time.Second)
	}
	report(pass, server)
	return nil
}

func deleteMachine(ctx context.Context, pass *capwasm.Pass, machine *HetznerMachine) error {
	if len(machine.Name) > longestLabel {
		// No server can carry its mark.
		return nil
	}
	project, err := connect(ctx, pass)
	if err != nil {
		return err
	}
	servers, err := candidates(ctx, pass, project, machine)
	if err != nil {
		return err
	}
	var remains error
	for _, server := range servers {
		if err := checkOwner(pass, server); err != nil {
			capwasm.Warn(err)
			continue
		}
		if _, _, err := project.Server.DeleteWithResult(ctx, server); err != nil && !hcloud.IsError(err, hcloud.ErrorCodeNotFound) {
			return explain(err)
		}
		capwasm.Event("Destroying", "deleting server %d", server.ID)
		remains = capwasm.Waiting("Deleting", "its server remains").After(time.Second)
	}
	return remains
}

func connect(ctx context.Context, pass *capwasm.Pass) (*project, error) {
	var cluster HetznerCluster
	if err := pass.InfraCluster(&cluster); err != nil {
		return nil, err
	}
	project, err := open(ctx, pass, cluster.Spec)
	if err != nil {
		return nil, err
	}
	return project, pass.CheckInstallation(project.installation())
}

// candidates are the servers with the machine's namespace and name in their mark, and the one that its ID names.
func candidates(ctx context.Context, pass *capwasm.Pass, project *project, machine *HetznerMachine) ([]*hcloud.Server, error) {
	servers, err := project.servers(ctx, fmt.Sprintf("%s=%s,%s=%s", namespaceLabel, machine.Namespace, nameLabel, machine.Name))
	id, _ := strconv.ParseInt(strings.TrimPrefix(pass.ProviderID(), idPrefix), 10, 64)
	if err != nil || id == 0 || slices.ContainsFunc(servers, func(server *hcloud.Server) bool { return server.ID == id }) {
		return servers, err
	}
	switch server, _, err := project.Server.GetByID(ctx, id); {
	case err != nil:
		return nil, explain(err)
	case server == nil:
		return servers, nil
	case server.ID != id:
		return nil, errHollow
	default:
		return append(servers, server), nil
	}
}

// create returns the ID of the action that makes the server.
func create(ctx context.Context, pass *capwasm.Pass, project *project, machine *HetznerMachine) (string, error) {
	options := hcloud.ServerCreateOpts{
		Name:       machine.Name,
		ServerType: &hcloud.ServerType{Name: machine.Spec.Type},
		Image:      &hcloud.Image{Name: machine.Spec.Image},
		Networks:   []*hcloud.Network{project.network},
	}
	locations, err := project.locations(ctx)
	if err != nil {
		return "", err
	}
	owner, err := pass.Machine()
	if err != nil {
		return "", err
	}
	if options.Location = (&hcloud.Location{Name: owner.Spec.FailureDomain}); options.Location.Name == "" {
		options.Location.Name = locations[0]
	}
	if options.SSHKeys, err = namedKeys(ctx, project, machine.Spec.SSHKeys); err != nil {
		return "", err
	}
	bootstrap, err := pass.BootstrapData()
	if err != nil {
		return "", err
	}
	if options.UserData, err = bootstrap.Text(); err != nil {
		return "", err
	}
	mark, err := pass.PrepareCreate(project.installation())
	if err != nil {
		return "", err
	}
	options.Labels = map[string]string{namespaceLabel: machine.Namespace, nameLabel: machine.Name, tokenLabel: mark.Token}
	result, _, err := project.Server.Create(ctx, options)
	if err != nil {
		return "", explain(err)
	}
	if result.Action == nil || result.Action.ID == 0 {
		return "", errHollow
	}
	return strconv.FormatInt(result.Action.ID, 10), nil
}

func namedKeys(ctx context.Context, project *project, names []string) (keys []*hcloud.SSHKey, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := project.sshKeys(ctx)
	if err != nil {
		return nil, err
	}
	for index, name := range names {
		if known[name] == nil {
			return nil, capwasm.Transient("SSHKeyNotFound", "spec.sshKeys[%d]: there is no SSH key %q", index, name)
		}
		keys = append(keys, known[name])
	}
	return keys, nil
}

func report(pass *capwasm.Pass, server *hcloud.Server) {
	var addresses []capwasm.Address
	for _, private := range server.PrivateNet {
		addresses = append(addresses, capwasm.Address{Type: capwasm.InternalIP, Address: private.IP.String()})
	}
	if public := server.PublicNet.IPv4; !public.IsUnspecified() {
		addresses = append(addresses, capwasm.Address{Type: capwasm.ExternalIP, Address: public.IP.String()})
	}
	pass.SetAddresses(addresses...)
	if server.Location != nil {
		pass.SetFailureDomain(server.Location.Name)
	}
}

func checkOwner(pass *capwasm.Pass, server *hcloud.Server) error {
	return pass.CheckOwner(fmt.Sprint("server ", server.ID), markOn(server), providerID(server) == pass.ProviderID())
}

func markOn(server *hcloud.Server) capwasm.Mark {
	if server.Labels[nameLabel] == "" {
		return capwasm.Mark{}
	}
	return capwasm.Mark{Owner: server.Labels[namespaceLabel] + "/" + server.Labels[nameLabel], Token: server.Labels[tokenLabel]}
}

func providerID(server *hcloud.Server) string { return fmt.Sprint(idPrefix, server.ID) }
