package main

import (
	"errors"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"capwasm.example/simulators/control"
)

// Resources lists the VMs, vApps, cluster modules and volumes.
func (v *vcenter) Resources() (resources []control.Resource) {
	for _, vm := range v.machines() {
		g := v.guests[vm.Self]
		resources = append(resources, control.Resource{
			Kind:       control.Server,
			ID:         vm.Self.Value,
			Name:       vm.Name,
			Seeded:     v.seeded[vm.Self],
			ProviderID: "vsphere://" + vm.Config.Uuid,
			Running:    g != nil && g.booted,
			Details:    v.details(vm),
		})
	}
	return slices.Concat(resources, v.vApps(), v.modules(), v.remainingVolumes())
}

// Remove deletes a vApp, module or volume, or powers a VM off and destroys it, as an administrator would.
func (v *vcenter) Remove(kind, id string) error {
	if kind == moduleKind {
		return v.removeModule(id)
	}
	if kind == vAppKind || kind == "VirtualApp" {
		return v.removeVApp(id)
	}
	if kind == volumeKind {
		v.volumes = slices.DeleteFunc(v.volumes, func(name string) bool { return name == id })
		return nil
	}
	ctx, ref := v.context(), types.ManagedObjectReference{Type: "VirtualMachine", Value: id}
	vm := ctx.Map.Get(ref).(*simulator.VirtualMachine)
	v.leaveVApp(vm)
	// This fails if the VM is off already.
	v.runTask(ctx, vm, func() soap.HasFault { return vm.PowerOffVMTask(ctx, &types.PowerOffVM_Task{This: ref}) })
	outcome := v.runTask(ctx, vm, func() soap.HasFault { return vm.DestroyTask(ctx, &types.Destroy_Task{This: ref}) })
	if outcome.Error != nil {
		return errors.New(outcome.Error.LocalizedMessage)
	}
	return nil
}

func (v *vcenter) machines() (machines []*simulator.VirtualMachine) {
	for _, entity := range v.model.Map().All("VirtualMachine") {
		if !v.bystanders[entity.Reference()] {
			machines = append(machines, entity.(*simulator.VirtualMachine))
		}
	}
	return machines
}

func (v *vcenter) details(vm *simulator.VirtualMachine) map[string]any {
	disks, networks, addresses := []int64{}, []string{}, []string{}
	pciDevices := 0
	for _, device := range vm.Config.Hardware.Device {
		switch device := device.(type) {
		case *types.VirtualDisk:
			disks = append(disks, device.CapacityInKB)
		case *types.VirtualPCIPassthrough:
			pciDevices++
		}
	}
	for _, card := range networkCards(vm) {
		networks = append(networks, v.networkName(card))
	}
	for _, nic := range vm.Guest.Net {
		addresses = append(addresses, nic.IpAddress...)
	}
	return map[string]any{
		"instanceUUID":    vm.Config.InstanceUuid,
		"powerState":      vm.Runtime.PowerState,
		"hardwareVersion": vm.Config.Version,
		"numCPUs":         vm.Config.Hardware.NumCPU,
		"memoryMiB":       vm.Config.Hardware.MemoryMB,
		"disksKiB":        disks,
		"networks":        networks,
		"addresses":       addresses,
		"notes":           vm.Config.Annotation,
		"extraConfig":     extraConfig(vm),
		"file":            vm.Config.Files.VmPathName,
		"folder":          v.nameOf(vm.Parent),
		"resourcePool":    v.nameOf(vm.ResourcePool),
		"computeCluster":  v.computeCluster(vm),
		"host":            v.nameOf(vm.Runtime.Host),
		"pciDevices":      pciDevices,
		"groups":          v.vmGroups(vm.Self),
		"tags":            v.tagNames(vm.Self),
	}
}

// computeCluster goes by the VM's pool, since govmomi leaves a clone on its template's host.
func (v *vcenter) computeCluster(vm *simulator.VirtualMachine) string {
	if vm.ResourcePool == nil {
		return ""
	}
	return v.nameOf(&v.model.Map().Get(*vm.ResourcePool).(*simulator.ResourcePool).Owner)
}

func extraConfig(vm *simulator.VirtualMachine) map[string]any {
	options := map[string]any{}
	for _, option := range vm.Config.ExtraConfig {
		options[option.GetOptionValue().Key] = option.GetOptionValue().Value
	}
	return options
}

func networkCards(vm *simulator.VirtualMachine) (cards []*types.VirtualEthernetCard) {
	for _, device := range vm.Config.Hardware.Device {
		if card, ok := device.(types.BaseVirtualEthernetCard); ok {
			cards = append(cards, card.GetVirtualEthernetCard())
		}
	}
	return cards
}

func (v *vcenter) networkName(card *types.VirtualEthernetCard) string {
	switch backing := card.Backing.(type) {
	case *types.VirtualEthernetCardNetworkBackingInfo:
		return backing.DeviceName
	case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
		return v.nameOf(&types.ManagedObjectReference{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey})
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		return backing.OpaqueNetworkId
	}
	return ""
}

func (v *vcenter) nameOf(ref *types.ManagedObjectReference) string {
	if ref == nil {
		return ""
	}
	switch object := v.model.Map().Get(*ref).(type) {
	case *simulator.DistributedVirtualPortgroup:
		return object.Name
	case mo.Entity:
		return object.Entity().Name
	}
	return ""
}
