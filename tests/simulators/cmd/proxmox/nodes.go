package main

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
)

type node struct {
	name    string
	offline bool
	// unreachable is a node that has gone down, before the cluster has noticed.
	unreachable bool
	// hung is a node that takes connections, and never answers.
	hung         bool
	cpu          float64
	cores        int
	used, memory int64
}

func (c *cluster) listNodes(r *request) (any, error) {
	list := []object{}
	for _, n := range c.nodes {
		entry := object{"node": n.name, "type": "node", "status": "online"}
		if n.offline {
			entry["status"] = "offline"
		} else if r.account.require("Sys.Audit", "/nodes/"+n.name) == nil {
			entry["cpu"], entry["maxcpu"], entry["mem"], entry["maxmem"] = n.cpu, n.cores, n.used, n.memory
		}
		list = append(list, entry)
	}
	return list, nil
}

func (c *cluster) clusterStatus(r *request) (any, error) {
	list := []object{{"type": "cluster", "id": "cluster", "name": "simulated", "nodes": len(c.nodes), "quorate": bit(!c.noQuorum), "version": 1}}
	for _, n := range c.nodes {
		list = append(list, object{"type": "node", "id": "node/" + n.name, "name": n.name, "online": bit(!n.offline)})
	}
	return list, r.account.require("Sys.Audit", "/")
}

func (c *cluster) nodeStatus(r *request) (any, error) {
	n := r.node
	return object{"cpu": n.cpu, "memory": object{"total": n.memory, "used": n.used, "free": n.memory - n.used}},
		r.account.require("Sys.Audit", "/nodes/"+n.name)
}

// certificates begins with the authority that the installation made for itself, which differs between simulators.
func (c *cluster) certificates(*request) (any, error) {
	digest := sha256.Sum256([]byte(c.env.Variables["PROXMOX_CA"] + c.authority))
	return []object{
		{"filename": "pve-root-ca.pem", "fingerprint": strings.ReplaceAll(fmt.Sprintf("% X", digest), " ", ":")},
	}, nil
}

func (c *cluster) resolver(r *request) (any, error) {
	return object{"search": r.node.name + ".example", "dns1": "192.0.2.253", "dns2": "192.0.2.254"},
		r.account.require("Sys.Audit", "/nodes/"+r.node.name)
}

// listBridges leaves out what the account may not use.
func (c *cluster) listBridges(r *request) (any, error) {
	kinds, list := map[string]string{"vmbr0": "bridge", "vmbr1": "bridge", "vmbr2": "bridge"}, []object{}
	for name := range c.vnetZones {
		kinds[name] = "vnet"
	}
	for name, kind := range kinds {
		if c.checkUse(r.account, "net0", "bridge="+name) == nil {
			list = append(list, object{"iface": name, "type": kind, "active": 1})
		}
	}
	return list, nil
}

func (c *cluster) nextID(r *request) (any, error) {
	if wanted := r.params["vmid"]; wanted != "" {
		if c.guests[number(wanted)] != nil {
			return nil, badParameter("vmid", "VM %s already exists", wanted)
		}
		return wanted, nil
	}
	id := 100
	for c.guests[id] != nil {
		id++
	}
	return strconv.Itoa(id), nil
}

func number(text string) int {
	value, _ := strconv.Atoi(text)
	return value
}
