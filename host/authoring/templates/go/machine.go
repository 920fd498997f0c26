package main

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"capwasm.example/sdk/capwasm"
)

// A machine is one server. A pass may be cut off after any step, so each begins by looking at what exists.

const idPrefix = "{{name}}://"

func reconcileMachine(ctx context.Context, pass *capwasm.Pass, machine *{{Name}}Machine) error {
	cloud, installation, err := connect(ctx, pass)
	if err != nil {
		return err
	}
	found, err := findServer(ctx, pass, cloud)
	if err != nil {
		return err
	}
	if found == nil {
		if found, err = createServer(ctx, pass, machine, cloud, installation); err != nil {
			return err
		}
	}
	if err := checkOwner(pass, *found); err != nil {
		return err
	}
	// The record may have been edited away.
	if err := pass.BindInstallation(installation); err != nil {
		return err
	}
	pass.SetProviderID(idPrefix + found.ID)
	if found.State != "running" {
		return capwasm.Waiting("NotRunning", "the server is %s", found.State).After(2 * time.Second)
	}
	pass.SetAddresses(capwasm.Address{Type: capwasm.InternalIP, Address: found.Address})
	return nil
}

func deleteMachine(ctx context.Context, pass *capwasm.Pass, _ *{{Name}}Machine) error {
	cloud, _, err := connect(ctx, pass)
	if err != nil {
		return err
	}
	// A list that lags behind a create can lead to twins, and they go too.
	servers, err := cloud.servers(ctx, url.Values{"owner": {pass.Mark().Owner}})
	if err != nil {
		return err
	}
	if id := storedID(pass); id != "" && !slices.ContainsFunc(servers, func(s server) bool { return s.ID == id }) {
		named, err := cloud.servers(ctx, url.Values{"id": {id}})
		if err != nil {
			return err
		}
		servers = append(servers, named...)
	}
	// Only a lookup that finds nothing of its own lets the finalizer go.
	var remains error
	for _, s := range servers {
		if err := checkOwner(pass, s); err != nil {
			capwasm.Warn(err)
			continue
		}
		if err := cloud.deleteServer(ctx, s.ID); err != nil {
			return err
		}
		remains = capwasm.Waiting("Deleting", "its server remains").After(time.Second)
	}
	return remains
}

// checkMachine is for "capwasm check". It looks up each name in the spec, and goes on after a mistake.
func checkMachine(ctx context.Context, pass *capwasm.Pass, machine *{{Name}}Machine, list *capwasm.Checklist) error {
	cloud, _, err := connect(ctx, pass)
	if err != nil {
		return err
	}
	sizes, err := cloud.sizes(ctx)
	if err == nil {
		list.Among("spec.size", "size", machine.Spec.Size, sizes)
	}
	return err
}

// connect refuses any installation but the recorded one, since another would truthfully say that it has no such server.
func connect(ctx context.Context, pass *capwasm.Pass) (c *cloud, installation string, err error) {
	var cluster {{Name}}Cluster
	if err = pass.InfraCluster(&cluster); err != nil {
		return nil, "", err
	}
	if c, err = newCloud(pass, cluster.Spec); err != nil {
		return nil, "", err
	}
	if installation, err = c.installation(ctx); err != nil {
		return nil, "", err
	}
	return c, installation, pass.CheckInstallation(installation)
}

// findServer returns nil only if a server may be made.
func findServer(ctx context.Context, pass *capwasm.Pass, cloud *cloud) (*server, error) {
	id, filter := storedID(pass), url.Values{"owner": {pass.Mark().Owner}}
	if id != "" {
		filter = url.Values{"id": {id}}
	}
	servers, err := cloud.servers(ctx, filter)
	switch {
	case err != nil:
		return nil, err
	case len(servers) > 0:
		// Its own comes first. Any other with the mark may be its own too, if the token was lost, so none is made then.
		own := slices.IndexFunc(servers, func(s server) bool { return checkOwner(pass, s) == nil })
		return &servers[max(own, 0)], nil
	case id != "":
		// Its bootstrap data is spent, so it is never built again. Cluster API replaces the whole Machine.
		return nil, capwasm.Permanent("ServerGone", "server %s no longer exists", id)
	}
	return nil, nil
}

func createServer(ctx context.Context, pass *capwasm.Pass, machine *{{Name}}Machine, cloud *cloud, installation string) (*server, error) {
	owner, err := pass.Machine()
	if err != nil {
		return nil, err
	}
	bootstrap, err := pass.BootstrapData()
	if err != nil {
		return nil, err
	}
	userData, err := bootstrap.Text()
	if err != nil {
		return nil, err
	}
	// This is stored first, since the reply may be lost.
	mark, err := pass.PrepareCreate(installation)
	if err != nil {
		return nil, err
	}
	created, err := cloud.createServer(ctx, map[string]string{
		"name":     machine.Name,
		"owner":    mark.Owner,
		"tag":      mark.Token,
		"size":     machine.Spec.Size,
		"zone":     owner.Spec.FailureDomain,
		"userData": userData,
	})
	return &created, err
}

func checkOwner(pass *capwasm.Pass, s server) error {
	return pass.CheckOwner("server "+s.ID, capwasm.Mark{Owner: s.Owner, Token: s.Tag}, s.ID == storedID(pass))
}

func storedID(pass *capwasm.Pass) string { return strings.TrimPrefix(pass.ProviderID(), idPrefix) }
