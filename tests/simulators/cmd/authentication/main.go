// Command authentication is the service of examples/authentication: load balancers, behind each of three checks.
package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"capwasm.example/simulators/control"
)

type balancer struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Address string `json:"address"`
}

type service struct {
	env       *control.Env
	account   string
	balancers []balancer
	made      int
	// tokens says when each access token expires.
	tokens map[string]time.Time
}

func main() {
	control.Main(build)
}

func build(env *control.Env) (control.Simulator, error) {
	s := &service{env: env, account: rand.Text()}
	api, routes := http.NewServeMux(), http.NewServeMux()
	api.HandleFunc("GET /account", s.describeAccount)
	api.HandleFunc("GET /balancers", s.list)
	api.HandleFunc("POST /balancers", s.create)
	api.HandleFunc("DELETE /balancers/{id}", s.delete)
	routes.HandleFunc("POST /token", s.issueToken)
	routes.Handle("/oauth2/", s.requireToken(http.StripPrefix("/oauth2", api)))
	routes.Handle("/signed/", s.requireSignature(http.StripPrefix("/signed", api)))
	env.DeclareCalls("DescribeAccount", "ListBalancers", "CreateBalancer", "DeleteBalancer", "IssueToken", "Refused")
	env.DeclareKinds("balancer")
	certificate, err := env.ListenTLS(routes)
	if err != nil {
		return nil, err
	}
	server, serverErr := control.NewIdentity()
	client, clientErr := control.NewIdentity()
	stranger, strangerErr := control.NewIdentity()
	if err := errors.Join(serverErr, clientErr, strangerErr); err != nil {
		return nil, err
	}
	mutualURL, err := env.ListenMutualTLS(api, server, client)
	env.Variables = map[string]string{
		"CA_BUNDLE":            certificate.PEM + server.Certificate,
		"CLIENT_ID":            clientID,
		"CLIENT_SECRET":        clientSecret,
		"ACCESS_KEY":           accessKey,
		"SECRET_KEY":           secretKey,
		"MUTUAL_TLS_URL":       mutualURL,
		"CLIENT_CERTIFICATE":   client.Certificate,
		"CLIENT_KEY":           client.Key,
		"STRANGER_CERTIFICATE": stranger.Certificate,
		"STRANGER_KEY":         stranger.Key,
	}
	control.Action(env, "revoke-tokens", func(struct{}) (any, error) {
		clear(s.tokens)
		return nil, nil
	})
	return s, err
}

func (s *service) Reset() error {
	*s = service{env: s.env, account: s.account, tokens: map[string]time.Time{}}
	return nil
}

func (s *service) Resources() (resources []control.Resource) {
	for _, b := range s.balancers {
		resources = append(resources, control.Resource{Kind: "balancer", ID: b.ID, Name: b.Name})
	}
	return resources
}

func (s *service) Remove(_, id string) error {
	s.balancers = slices.DeleteFunc(s.balancers, func(b balancer) bool { return b.ID == id })
	return nil
}

func (s *service) describeAccount(w http.ResponseWriter, _ *http.Request) {
	s.env.Count("DescribeAccount", false)
	reply(w, http.StatusOK, map[string]string{"id": s.account})
}

func (s *service) list(w http.ResponseWriter, r *http.Request) {
	s.env.Count("ListBalancers", false)
	isOther := func(b balancer) bool { return b.Name != r.FormValue("name") }
	reply(w, http.StatusOK, slices.DeleteFunc(append([]balancer{}, s.balancers...), isOther))
}

func (s *service) create(w http.ResponseWriter, r *http.Request) {
	s.env.Count("CreateBalancer", true)
	var b balancer
	if err := json.NewDecoder(r.Body).Decode(&b); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	s.made++
	b.ID, b.Address = fmt.Sprint("lb-", s.made), fmt.Sprint("192.0.2.", s.made)
	s.balancers = append(s.balancers, b)
	reply(w, http.StatusCreated, b)
}

func (s *service) delete(w http.ResponseWriter, r *http.Request) {
	s.env.Count("DeleteBalancer", true)
	_ = s.Remove("balancer", r.PathValue("id"))
	w.WriteHeader(http.StatusNoContent)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, code string) {
	reply(w, status, map[string]string{"error": code})
}
