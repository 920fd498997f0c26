package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	tokenID           = "capwasm@pve!machines"
	tokenSecret       = "5e1f0c7a-simulated-token-secret"
	poolTokenID       = "capwasm@pve!pooled"
	poolTokenSecret   = "9b3d2e64-simulated-pool-secret"
	capmoxTokenID     = "capmox@pve!capi"
	capmoxTokenSecret = "41c7e9d3-simulated-capmox-secret"
	rootUser          = "root@pam"
	rootPassword      = "simulated=root;pass+word&"
	ticketLifetime    = 2 * time.Hour
)

// account is a user or a token. An entry of acl also covers the paths below it.
type account struct {
	name, secret string
	acl          map[string][]string
}

type ticket struct {
	account *account
	csrf    string
	expires time.Time
}

// initialAccounts gives the tokens just the privileges that the providers' manuals list.
func initialAccounts() map[string]*account {
	aclWith := func(vmPath string) map[string][]string {
		return map[string][]string{
			vmPath: {
				"VM.Allocate", "VM.Audit", "VM.PowerMgmt", "VM.Clone", "VM.GuestAgent.Audit", "VM.Config.CPU", "VM.Config.Memory",
				"VM.Config.Disk", "VM.Config.CDROM", "VM.Config.Cloudinit", "VM.Config.Network", "VM.Config.HWType", "VM.Config.Options",
			},
			"/storage":                {"Datastore.Allocate", "Datastore.AllocateSpace", "Datastore.AllocateTemplate", "Datastore.Audit"},
			"/nodes":                  {"Sys.Audit", "Sys.AccessNetwork"},
			"/sdn/zones/localnetwork": {"SDN.Use"},
			"/pool":                   {"Pool.Audit"},
			"/mapping":                {"Mapping.Use"},
		}
	}
	cloning := aclWith("/vms")
	cloning["/vms"], cloning["/nodes"] = append(cloning["/vms"], agentUnrestricted), []string{"Sys.Audit"}
	return map[string]*account{
		rootUser:      {name: rootUser, secret: rootPassword},
		tokenID:       {name: tokenID, secret: tokenSecret, acl: aclWith("/vms")},
		poolTokenID:   {name: poolTokenID, secret: poolTokenSecret, acl: aclWith("/pool/" + poolName)},
		capmoxTokenID: {name: capmoxTokenID, secret: capmoxTokenSecret, acl: cloning},
	}
}

func (c *cluster) login(r *request) (any, error) {
	user := c.accounts[r.params["username"]]
	if user == nil || strings.Contains(user.name, "!") || user.secret != r.params["password"] {
		return nil, failure(401, "authentication failure")
	}
	now := c.env.Clock.Now()
	value := fmt.Sprintf("PVE:%s:%08X::%s+/==", user.name, now.Unix(), rand.Text())
	c.tickets[value] = ticket{user, fmt.Sprintf("%08X:%s", now.Unix(), rand.Text()), now.Add(ticketLifetime)}
	return object{"username": user.name, "ticket": value, "CSRFPreventionToken": c.tickets[value].csrf}, nil
}

func (c *cluster) authenticate(r *request, needsCSRF bool) (*account, error) {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "PVEAPIToken="); ok {
		id, secret, _ := strings.Cut(token, "=")
		if owner := c.accounts[id]; owner != nil && strings.Contains(id, "!") && owner.secret == secret {
			return owner, nil
		}
		return nil, failure(401, "Authentication failed!")
	}
	cookie, err := r.Cookie("PVEAuthCookie")
	if err != nil {
		return nil, failure(401, "No ticket")
	}
	value, _ := url.PathUnescape(cookie.Value)
	session, ok := c.tickets[value]
	if !ok || !c.env.Clock.Now().Before(session.expires) {
		return nil, failure(401, "Authentication failed!")
	}
	if needsCSRF && r.Header.Get("CSRFPreventionToken") != session.csrf {
		return nil, failure(401, "Permission denied - invalid csrf token")
	}
	return session.account, nil
}

func (a *account) privileges(at string) (privileges []string) {
	for ; at != "/" && at != "."; at = path.Dir(at) {
		privileges = append(privileges, a.acl[at]...)
	}
	return append(privileges, a.acl["/"]...)
}

// require succeeds if the account has the privilege at the first path or at any of the others.
func (a *account) require(privilege string, paths ...string) error {
	granted := func(at string) bool { return slices.Contains(a.privileges(at), privilege) }
	if a.name == rootUser || slices.ContainsFunc(paths, granted) {
		return nil
	}
	return failure(403, "Permission check failed (%s, %s)", paths[0], privilege)
}

func (a *account) requireOnVM(privilege string, id int, pool string) error {
	paths := []string{fmt.Sprintf("/vms/%d", id)}
	if pool != "" {
		paths = append(paths, "/pool/"+pool)
	}
	return a.require(privilege, paths...)
}

// checkUse is the right to what a configuration key refers to: a bridge or VNet, a mapped device or a custom processor.
func (c *cluster) checkUse(a *account, key, value string) error {
	model, isCustom := strings.CutPrefix(property(value, ""), "custom-")
	switch bridge := property(value, "bridge"); {
	case family(key) == "net[n]" && bridge != "":
		return a.require("SDN.Use", path.Join("/sdn/zones", cmp.Or(c.vnetZones[bridge], "localnetwork"), bridge, property(value, "tag")))
	case strings.HasPrefix(key, "hostpci"):
		return a.require("Mapping.Use", "/mapping/pci/"+property(value, "mapping"))
	case key == "cpu" && isCustom:
		return a.require("Mapping.Use", "/mapping/cpu/"+model)
	}
	return nil
}

func (c *cluster) permissions(r *request) (any, error) {
	held := r.account.privileges(r.params["path"])
	if id, isVM := strings.CutPrefix(r.params["path"], "/vms/"); isVM && c.guests[number(id)] != nil && c.guests[number(id)].pool != "" {
		held = append(held, r.account.privileges("/pool/"+c.guests[number(id)].pool)...)
	}
	if r.account.name == rootUser {
		for _, privileges := range initialAccounts()[tokenID].acl {
			held = append(held, privileges...)
		}
		held = append(held, agentUnrestricted)
	}
	propagated := object{}
	for _, privilege := range held {
		propagated[privilege] = 1
	}
	return object{r.params["path"]: propagated}, nil
}

func (c *cluster) listPools(r *request) (any, error) {
	if r.account.require("Pool.Audit", "/pool/"+poolName) != nil {
		return []object{}, nil
	}
	return []object{{"poolid": poolName}}, nil
}
