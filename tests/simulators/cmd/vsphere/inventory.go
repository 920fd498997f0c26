package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/crypto"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// escapeName gives a name the form in which vCenter stores and reports it.
var escapeName = strings.NewReplacer("%", "%25", "/", "%2f", `\`, "%5c").Replace

// at finds the one object at an inventory path.
func (a administrator) at(path string) (types.ManagedObjectReference, error) {
	found, err := a.finder.ManagedObjectList(a.ctx, path)
	if err != nil || len(found) != 1 {
		return types.ManagedObjectReference{}, fmt.Errorf("%d objects are at %q (%v)", len(found), path, err)
	}
	return found[0].Object.Reference(), nil
}

func (a administrator) rename(arguments struct{ Path, Name string }) error {
	ref, err := a.at(arguments.Path)
	if err != nil {
		return err
	}
	switch object := a.model.Map().Get(ref).(type) {
	case *simulator.DistributedVirtualPortgroup:
		object.Name, object.Entity().Name = escapeName(arguments.Name), escapeName(arguments.Name)
	case mo.Entity:
		object.Entity().Name = escapeName(arguments.Name)
	}
	return nil
}

// addComputeCluster makes a cluster with one host, <name>-host.
func (a administrator) addComputeCluster(arguments struct{ Name string }) error {
	parent, err := a.finder.Folder(a.ctx, "/DC0/host")
	if err != nil {
		return err
	}
	cluster, err := parent.CreateCluster(a.ctx, arguments.Name, types.ClusterConfigSpecEx{})
	if err != nil {
		return err
	}
	return a.await(cluster.AddHost(a.ctx, types.HostConnectSpec{HostName: arguments.Name + "-host"}, true, nil, nil))
}

type hostGroup struct {
	Name    string
	Hosts   []string
	VMGroup string
	// WithoutRule leaves out the rule that joins the two groups.
	WithoutRule bool
}

func (a administrator) addHostGroup(arguments hostGroup) error {
	cluster, err := a.finder.ClusterComputeResource(a.ctx, "DC0_C0")
	if err != nil {
		return err
	}
	hosts := &types.ClusterHostGroup{ClusterGroupInfo: types.ClusterGroupInfo{Name: arguments.Name}}
	for _, name := range arguments.Hosts {
		host, err := a.at(cluster.InventoryPath + "/" + name)
		if err != nil {
			return err
		}
		hosts.Host = append(hosts.Host, host)
	}
	add := types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}
	vms := &types.ClusterVmGroup{ClusterGroupInfo: types.ClusterGroupInfo{Name: arguments.VMGroup}}
	spec := &types.ClusterConfigSpecEx{
		GroupSpec: []types.ClusterGroupSpec{{ArrayUpdateSpec: add, Info: hosts}, {ArrayUpdateSpec: add, Info: vms}},
	}
	if !arguments.WithoutRule {
		spec.RulesSpec = []types.ClusterRuleSpec{{ArrayUpdateSpec: add, Info: &types.ClusterVmHostRuleInfo{
			ClusterRuleInfo:     types.ClusterRuleInfo{Name: arguments.Name + "-rule", Enabled: types.NewBool(true)},
			VmGroupName:         arguments.VMGroup,
			AffineHostGroupName: arguments.Name,
		}}}
	}
	return a.await(cluster.Reconfigure(a.ctx, spec, true))
}

func (a administrator) addKeyProvider(arguments struct{ ID string }) error {
	keys, err := crypto.GetManagerKmip(a.client)
	if err != nil {
		return err
	}
	return keys.RegisterKmsCluster(a.ctx, arguments.ID, types.KmipClusterInfoKmsManagementTypeTrustAuthority)
}

// addBystanders fills the VM folder with VMs that have a name and little else, which takes no time even for thousands.
func (a administrator) addBystanders(arguments struct{ Count int }) error {
	ref, err := a.at("/DC0/vm")
	if err != nil {
		return err
	}
	inventory := a.model.Map()
	folder := inventory.Get(ref).(*simulator.Folder)
	for range arguments.Count {
		vm := &simulator.VirtualMachine{}
		vm.Self = types.ManagedObjectReference{Type: "VirtualMachine", Value: fmt.Sprint("vm-", 1_000_000+len(a.bystanders))}
		vm.Name, vm.Config = fmt.Sprint("bystander-", len(a.bystanders)), &types.VirtualMachineConfigInfo{}
		inventory.PutEntity(folder, vm)
		folder.ChildEntity = append(folder.ChildEntity, vm.Self)
		a.bystanders[vm.Self] = true
	}
	return nil
}

// vmGroups names the groups that a VM is in.
func (v *vcenter) vmGroups(vm types.ManagedObjectReference) []string {
	names := []string{}
	for _, entity := range v.model.Map().All("ClusterComputeResource") {
		for _, group := range entity.(*simulator.ClusterComputeResource).ConfigurationEx.(*types.ClusterConfigInfoEx).Group {
			if group, ok := group.(*types.ClusterVmGroup); ok && slices.Contains(group.Vm, vm) {
				names = append(names, group.Name)
			}
		}
	}
	return names
}
