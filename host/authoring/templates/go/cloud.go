package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"capwasm.example/sdk/capwasm"
	"capwasm.example/sdk/transport"
)

// cloud is the cloud's API. Names repeat there and each create makes another server, so a name identifies nothing.
type cloud struct{ url, token string }

type server struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	State   string `json:"state"`
	Address string `json:"address"`
	// Owner and Tag are the mark of the machine that it was made for.
	Owner string `json:"owner,omitempty"`
	Tag   string `json:"tag,omitempty"`
}

func newCloud(pass *capwasm.Pass, cluster ClusterSpec) (*cloud, error) {
	secret, err := pass.Secret(cluster.CredentialsSecret)
	if err != nil {
		return nil, err
	}
	token, err := secret.Word("token")
	return &cloud{strings.TrimRight(strings.TrimSpace(cluster.URL), "/"), token}, err
}

// installation is what the URL and the token lead to. It stays the same when either is replaced.
func (c *cloud) installation(ctx context.Context) (string, error) {
	var account struct{ ID string }
	err := c.get(ctx, "/account", &account)
	return account.ID, err
}

func (c *cloud) zones(ctx context.Context) ([]string, error) {
	var reply struct{ Zones []string }
	err := c.get(ctx, "/zones", &reply)
	return reply.Zones, err
}

func (c *cloud) sizes(ctx context.Context) ([]string, error) {
	var reply struct{ Sizes []string }
	err := c.get(ctx, "/sizes", &reply)
	return reply.Sizes, err
}

// servers lists those with an id or owner, oldest first. A reply that cannot be read is an error, never an empty list.
func (c *cloud) servers(ctx context.Context, filter url.Values) ([]server, error) {
	var reply struct{ Servers []server }
	err := c.get(ctx, "/servers?"+filter.Encode(), &reply)
	return reply.Servers, err
}

func (c *cloud) createServer(ctx context.Context, fields map[string]string) (created server, err error) {
	body, _ := json.Marshal(fields)
	response, err := c.send(ctx, http.MethodPost, "/servers", body)
	if err != nil {
		return created, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnprocessableEntity {
		var refusal struct{ Error string }
		_ = json.NewDecoder(response.Body).Decode(&refusal)
		return created, capwasm.Permanent("InvalidSpec", "%s", cmp.Or(refusal.Error, "the cloud refuses it"))
	}
	if err = transport.ReadJSON(response, &created); err == nil {
		capwasm.Event("ServerCreated", "created server %s", created.ID)
	}
	return created, err
}

func (c *cloud) deleteServer(ctx context.Context, id string) error {
	response, err := c.send(ctx, http.MethodDelete, "/servers/"+url.PathEscape(id), nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil
	}
	if err = transport.ReadJSON(response, nil); err == nil {
		capwasm.Event("ServerDeleted", "deleted server %s", id)
	}
	return err
}

func (c *cloud) get(ctx context.Context, path string, into any) error {
	response, err := c.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return transport.ReadJSON(response, into)
}

func (c *cloud) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, capwasm.Permanent("InvalidSpec", "spec.url: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	return http.DefaultClient.Do(request)
}
