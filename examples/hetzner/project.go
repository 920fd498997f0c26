package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"capwasm.example/sdk/capwasm"
	"capwasm.example/sdk/transport"
)

// project is what a cluster's token leads to.
type project struct {
	*hcloud.Client
	spec ClusterSpec
	// network is nil if the project has none of the cluster's name.
	network  *hcloud.Network
	networks []string
}

// errHollow is for a reply that hcloud-go reads as an empty list, or as a server without an ID.
var errHollow = capwasm.Transient("UnexpectedReply", "the reply lacks fields that Hetzner's API always sends")

func open(ctx context.Context, pass *capwasm.Pass, spec ClusterSpec) (*project, error) {
	secret, err := pass.Secret(spec.CredentialsSecret)
	if err != nil {
		return nil, err
	}
	token, err := secret.Word("token")
	if err != nil {
		return nil, err
	}
	p := &project{spec: spec, Client: hcloud.NewClient(
		hcloud.WithEndpoint(spec.URL),
		hcloud.WithToken(token),
		hcloud.WithHTTPClient(&http.Client{Transport: &transport.Transport{}, Timeout: 20 * time.Second}),
		// The host tries again, with a pass that looks first.
		hcloud.WithRetryOpts(hcloud.RetryOpts{MaxRetries: 0}),
	)}
	networks, err := all(func(page hcloud.ListOpts) ([]*hcloud.Network, *hcloud.Response, error) {
		return p.Network.List(ctx, hcloud.NetworkListOpts{ListOpts: page})
	})
	for _, network := range networks {
		if p.networks = append(p.networks, network.Name); network.Name == spec.Network {
			p.network = network
		}
	}
	return p, err
}

// installation tells this project from all others. The API has no ID for it, but a network's is unique among all projects.
func (p *project) installation() string {
	if p.network == nil {
		return "a project without the network " + p.spec.Network
	}
	return fmt.Sprint("the project of network ", p.network.ID)
}

func (p *project) requireNetwork() error {
	if p.network == nil {
		return capwasm.Transient("NetworkNotFound", "spec.network: there is no network %q", p.spec.Network)
	}
	return nil
}

// locations are those that the network reaches.
func (p *project) locations(ctx context.Context) (names []string, err error) {
	if err := p.requireNetwork(); err != nil {
		return nil, err
	}
	locations, err := all(func(page hcloud.ListOpts) ([]*hcloud.Location, *hcloud.Response, error) {
		return p.Location.List(ctx, hcloud.LocationListOpts{ListOpts: page})
	})
	for _, location := range locations {
		if slices.ContainsFunc(p.network.Subnets, func(s hcloud.NetworkSubnet) bool { return s.NetworkZone == location.NetworkZone }) {
			names = append(names, location.Name)
		}
	}
	if err == nil && names == nil {
		err = capwasm.Transient("NoSubnet", "spec.network: network %q has no subnet", p.spec.Network)
	}
	return names, err
}

func (p *project) servers(ctx context.Context, selector string) ([]*hcloud.Server, error) {
	return all(func(page hcloud.ListOpts) ([]*hcloud.Server, *hcloud.Response, error) {
		page.LabelSelector = selector
		return p.Server.List(ctx, hcloud.ServerListOpts{ListOpts: page})
	})
}

// sshKeys gives the project's by name.
func (p *project) sshKeys(ctx context.Context) (map[string]*hcloud.SSHKey, error) {
	keys, err := all(func(page hcloud.ListOpts) ([]*hcloud.SSHKey, *hcloud.Response, error) {
		return p.SSHKey.List(ctx, hcloud.SSHKeyListOpts{ListOpts: page})
	})
	named := map[string]*hcloud.SSHKey{}
	for _, key := range keys {
		named[key.Name] = key
	}
	return named, err
}

// actionState takes the place of hcloud-go's WaitFor, which would poll within the pass.
func (p *project) actionState(ctx context.Context, id string) (capwasm.TaskState, error) {
	number, _ := strconv.ParseInt(id, 10, 64)
	switch action, _, err := p.Action.GetByID(ctx, number); {
	case err != nil:
		return capwasm.TaskRunning, explain(err)
	case action == nil || action.Status == hcloud.ActionStatusSuccess:
		return capwasm.TaskEnded, nil
	case action.Status == hcloud.ActionStatusError:
		return capwasm.TaskFailed, fmt.Errorf("%s (%s)", action.ErrorMessage, action.ErrorCode)
	}
	return capwasm.TaskRunning, nil
}

// all reads each page of a list. hcloud-go's own All takes a reply of "{}" for the whole of an empty one.
func all[T any](list func(hcloud.ListOpts) ([]T, *hcloud.Response, error)) (items []T, err error) {
	for page := 1; page != 0; {
		some, response, err := list(hcloud.ListOpts{Page: page, PerPage: 50})
		if err != nil {
			return nil, explain(err)
		}
		if response.Meta.Pagination == nil {
			return nil, errHollow
		}
		items, page = append(items, some...), response.Meta.Pagination.NextPage
	}
	return items, nil
}

// explain keeps the request's ID out of a message, and tells the host which errors will not pass by themselves.
func explain(err error) error {
	switch stable := hcloud.StabilizeError(err); {
	case hcloud.IsError(err, hcloud.ErrorCodeInvalidInput):
		return capwasm.Permanent("InvalidSpec", "%w", stable)
	case hcloud.IsError(err, "token_readonly"):
		return capwasm.Permanent("ReadOnlyToken", "%w", stable)
	default:
		return stable
	}
}
