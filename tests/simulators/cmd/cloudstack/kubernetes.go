package main

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

const (
	cloudManaged    = "CloudManaged"
	externalManaged = "ExternalManaged"
)

// The Kubernetes service of 4.19 and later. A server on which it is off does not register these commands.
var kubernetesCommands = map[string]command{
	"listKubernetesClusters": {takes: "id:kubernetescluster name clustertype" + owned, answer: listClusters},
	"createKubernetesCluster": {
		takes: "name! description zoneid!:zone clustertype size:number networkid:network externalloadbalanceripaddress projectid:project",
		start: createCluster,
	},
	"deleteKubernetesCluster": {takes: "id!:kubernetescluster cleanup:boolean expunge:boolean", start: deleteCluster},
	"addVirtualMachinesToKubernetesCluster": {
		takes:  "id!:kubernetescluster virtualmachineids!:[]virtualmachine iscontrolnode:boolean",
		answer: addToCluster,
	},
	"removeVirtualMachinesFromKubernetesCluster": {
		takes:  "id!:kubernetescluster virtualmachineids!:[]virtualmachine",
		answer: removeFromCluster,
	},
}

// listClusters matches whole names, unlike the other listings.
func listClusters(q *call) object {
	clusters := keep(q.matching(q.visible("kubernetescluster"), "clustertype"), func(cluster *record) bool {
		return strings.EqualFold(cmp.Or(q.given["name"], cluster.name()), cluster.name())
	})
	return q.page("kubernetescluster", clusters)
}

// createCluster takes a name that is in use, as the server does. The cluster is running before its job begins.
func createCluster(q *call) work {
	if q.given["clustertype"] != externalManaged {
		refuse(431, "Unable to find given Kubernetes version in supported versions")
	}
	if address := q.given["externalloadbalanceripaddress"]; address != "" {
		if _, err := netip.ParseAddr(address); err != nil {
			refuse(530, "Invalid external load balancer IP address")
		}
	}
	fields := object{
		"name": q.given["name"], "description": q.given["description"], "clustertype": externalManaged, "state": "Running",
		"zoneid": q.given["zoneid"], "zonename": q.entity("zoneid").name(), "size": number(q.given["size"]), "controlnodes": 1,
	}
	if network := q.entity("networkid"); network != nil {
		fields["networkid"], fields["associatednetworkname"] = network.id(), network.name()
	}
	cluster := q.add("kubernetescluster", q.owner(), fields)
	return work{allocated: cluster, finish: func() object { return object{"kubernetescluster": q.render(cluster)} }}
}

// deleteCluster destroys the VMs of a cluster that the server manages, and those of another if it is asked to.
func deleteCluster(q *call) work {
	cluster := q.entity("id")
	isManaged := cluster.text("clustertype") == cloudManaged
	expunge := isManaged || q.given["expunge"] == "true"
	return succeeding(func() {
		if cluster.removed {
			refuse(530, "Invalid cluster id specified")
		}
		if expunge && !isManaged && !q.mayExpunge() {
			refuse(530, "Parameter expunge can be passed by Admin only. Or when the allow.user.expunge.recover.vm key is set.")
		}
		if expunge || q.given["cleanup"] == "true" {
			for _, machine := range keep(slices.Clone(cluster.members), exists) {
				q.destroyMachine(machine, expunge)
			}
		}
		q.remove(cluster)
	})
}

func (q *call) externalCluster() *record {
	cluster := q.entity("id")
	if cluster.text("clustertype") != externalManaged {
		refuse(530, "The VMs of a CloudStack managed Kubernetes cluster cannot be changed")
	}
	return cluster
}

// countNodes includes the members that have been expunged.
func countNodes(cluster *record) {
	cluster.fields["controlnodes"], cluster.fields["size"] = len(cluster.attached), len(cluster.members)-len(cluster.attached)
}

// addToCluster passes over a VM that is a member already.
func addToCluster(q *call) object {
	cluster := q.externalCluster()
	for _, machine := range q.entities("virtualmachineids") {
		if !slices.Contains(cluster.members, machine) {
			cluster.members = append(cluster.members, machine)
			if q.given["iscontrolnode"] == "true" {
				cluster.attached = append(cluster.attached, machine)
			}
		}
	}
	countNodes(cluster)
	return object{"success": true}
}

// removeFromCluster answers with a row for each VM, and breaks down on a member that has been expunged.
func removeFromCluster(q *call) object {
	cluster := q.externalCluster()
	var rows []object
	for id := range strings.SplitSeq(q.given["virtualmachineids"], ",") {
		machine := q.byID[id]
		isMember := slices.Contains(cluster.members, machine)
		if isMember && machine.removed {
			refuse(530, "Internal error executing command")
		}
		cluster.members, cluster.attached = without(cluster.members, machine), without(cluster.attached, machine)
		rows = append(rows, object{"id": id, "success": isMember})
	}
	countNodes(cluster)
	return object{"count": len(rows), "removevirtualmachinesfromkubernetesclusterresponse": rows}
}

func (c *cloud) addManagedCluster(request struct{ Name, Description, Server string }) (any, error) {
	machine, err := c.named("virtualmachine", request.Server)
	if err != nil {
		return nil, err
	}
	fields := object{"name": request.Name, "description": request.Description, "clustertype": cloudManaged, "state": "Running"}
	cluster := c.add("kubernetescluster", machine.owner, fields)
	cluster.members, cluster.seeded = []*record{machine}, true
	return object{"id": cluster.id()}, nil
}
