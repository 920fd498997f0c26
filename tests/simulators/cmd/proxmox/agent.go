package main

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"capwasm.example/simulators/control"
)

const agentUnrestricted = "VM.GuestAgent.Unrestricted"

// cloudInitPlan is how long cloud-init goes on after the agent is up, and how it ends.
type cloudInitPlan struct {
	Seconds  control.Seconds
	ExitCode int
}

// withAgent finds a VM whose guest agent answers. The unrestricted privilege covers every other.
func (c *cluster) withAgent(r *request, privilege string) (*guest, error) {
	g, err := c.vm(r, agentUnrestricted)
	if err != nil {
		g, err = c.vm(r, privilege)
	}
	switch {
	case err != nil:
		return nil, err
	case !strings.HasSuffix(g.config["agent"], "1"):
		return nil, errors.New("No QEMU guest agent configured")
	case g.state == "stopped":
		return nil, fmt.Errorf("VM %d is not running", g.id)
	case !g.booted() || c.env.Clock.Now().Before(g.system.agentUp):
		return nil, errors.New("QEMU guest agent is not running")
	}
	return g, nil
}

func (c *cluster) osInfo(r *request) (any, error) {
	_, err := c.withAgent(r, "VM.GuestAgent.Audit")
	return object{"result": object{"id": "ubuntu", "machine": "x86_64"}}, err
}

// execute knows one program, which has ended by the time that anybody asks.
func (c *cluster) execute(r *request) (any, error) {
	g, err := c.withAgent(r, agentUnrestricted)
	if err != nil {
		return nil, err
	}
	if r.params["command"] != "cloud-init"+listSeparator+"status" || g.system.usesIgnition() {
		return nil, errors.New("Agent error: Guest agent command failed, error was 'Failed to execute child process (No such file or directory)'")
	}
	pid := c.next()
	g.system.processes[pid] = true
	return object{"pid": pid}, nil
}

func (c *cluster) executionStatus(r *request) (any, error) {
	g, err := c.withAgent(r, agentUnrestricted)
	if err != nil {
		return nil, err
	}
	pid := number(r.params["pid"])
	if !g.system.processes[pid] {
		return nil, errors.New("Agent error: Invalid parameter 'pid'")
	}
	delete(g.system.processes, pid)
	status, code := "done", c.cloudInit.ExitCode
	if c.env.Clock.Now().Before(g.system.agentUp.Add(c.cloudInit.Seconds.Duration())) {
		status, code = "running", 0
	} else if code == 1 {
		status = "error"
	}
	return object{"exited": 1, "exitcode": code, "out-data": "status: " + status + "\n"}, nil
}

func (c *cluster) interfaces(r *request) (any, error) {
	g, err := c.withAgent(r, "VM.GuestAgent.Audit")
	if err != nil {
		return nil, err
	}
	list := []object{describeInterface("lo", "00:00:00:00:00:00", "127.0.0.1", "::1")}
	for i, key := range g.keys(func(key string) bool { return family(key) == "net[n]" }) {
		addresses := append([]string{"fe80::1"}, g.system.addresses[g.mac(key)]...)
		list = append(list, describeInterface(fmt.Sprint("eth", i), g.mac(key), addresses...))
	}
	list = append(list, describeInterface("cni0", "02:42:00:00:00:01", "203.0.113.254"), object{"name": "tunl0"})
	return object{"result": list}, nil
}

func describeInterface(name, mac string, addresses ...string) object {
	list := []object{}
	for _, address := range addresses {
		entry := object{"ip-address": address, "ip-address-type": "ipv6", "prefix": 64}
		if parsed, _ := netip.ParseAddr(address); parsed.Is4() {
			entry["ip-address-type"], entry["prefix"] = "ipv4", 24
		}
		list = append(list, entry)
	}
	return object{"name": name, "hardware-address": mac, "ip-addresses": list}
}
