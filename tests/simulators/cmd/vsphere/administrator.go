package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"
)

// administrator changes the inventory behind the provider's back. Its calls are not counted, and never planned.
type administrator struct {
	*vcenter
	ctx    context.Context
	client *vim25.Client
	finder *find.Finder
}

// administer turns a change into an action.
func administer[T any](v *vcenter, change func(administrator, T) error) func(T) (any, error) {
	return func(arguments T) (any, error) {
		plans := v.taskPlans
		v.taskPlans = nil
		defer func() { v.taskPlans = plans }()
		ctx := v.context()
		client, err := vim25.NewClient(ctx, v.model.Service)
		if err != nil {
			return nil, err
		}
		finder := find.NewFinder(client)
		datacenter, err := finder.DefaultDatacenter(ctx)
		if err != nil {
			return nil, err
		}
		return nil, change(administrator{v, ctx, client, finder.SetDatacenter(datacenter)}, arguments)
	}
}

func (a administrator) await(task *object.Task, err error) error {
	if err != nil {
		return err
	}
	a.settle()
	if info := a.vcenter.await(a.model.Map().Get(task.Reference()).(*simulator.Task)); info.Error != nil {
		return errors.New(info.Error.LocalizedMessage)
	}
	return nil
}

func (a administrator) addFolder(arguments struct{ Name string }) error {
	parent, err := a.finder.DefaultFolder(a.ctx)
	if err == nil {
		_, err = parent.CreateFolder(a.ctx, arguments.Name)
	}
	return err
}

func (a administrator) enterMaintenance(arguments struct{ Datastore string }) error {
	datastore, err := a.finder.Datastore(a.ctx, arguments.Datastore)
	if err == nil {
		a.model.Map().Get(datastore.Reference()).(*simulator.Datastore).Summary.MaintenanceMode = "inMaintenance"
	}
	return err
}

// vmChange holds what to change about a VM; the rest stays.
type vmChange struct {
	// Name is a name or an inventory path.
	Name   string
	Rename string
	// MoveTo is a folder.
	MoveTo       string
	Notes        string
	BIOSUUID     string
	InstanceUUID string
	// MACAddress and Network, a standard one, are for the first network card.
	MACAddress     string
	Network        string
	ExtraConfig    map[string]string
	AddDisksGiB    []int64
	AddSnapshots   []string
	AttachVolumes  []volume
	MarkAsTemplate bool
	// Power is on, off or suspended.
	Power string
}

type newVM struct {
	vmChange
	Folder string
}

// addVM clones the template into a seeded VM that is a day old.
func (a administrator) addVM(arguments newVM) error {
	template, err := a.finder.VirtualMachine(a.ctx, a.env.Variables["VSPHERE_TEMPLATE"])
	if err != nil {
		return err
	}
	folder, err := a.finder.FolderOrDefault(a.ctx, arguments.Folder)
	if err != nil {
		return err
	}
	if err := a.await(template.Clone(a.ctx, folder, arguments.Name, types.VirtualMachineCloneSpec{})); err != nil {
		return err
	}
	vm, err := a.finder.VirtualMachine(a.ctx, folder.InventoryPath+"/"+arguments.Name)
	if err != nil {
		return err
	}
	a.seeded[vm.Reference()] = true
	a.model.Map().Get(vm.Reference()).(*simulator.VirtualMachine).Config.CreateDate = types.NewTime(a.env.Clock.Now().AddDate(0, 0, -1))
	return a.apply(vm, arguments.vmChange)
}

func (a administrator) changeVM(change vmChange) error {
	vm, err := a.finder.VirtualMachine(a.ctx, change.Name)
	if err != nil {
		return err
	}
	return a.apply(vm, change)
}

func (a administrator) apply(vm *object.VirtualMachine, change vmChange) error {
	spec := types.VirtualMachineConfigSpec{Uuid: change.BIOSUUID, InstanceUuid: change.InstanceUUID, Annotation: change.Notes}
	for _, key := range slices.Sorted(maps.Keys(change.ExtraConfig)) {
		spec.ExtraConfig = append(spec.ExtraConfig, &types.OptionValue{Key: key, Value: change.ExtraConfig[key]})
	}
	if change.MACAddress != "" {
		networkCards(a.model.Map().Get(vm.Reference()).(*simulator.VirtualMachine))[0].MacAddress = change.MACAddress
	}
	if change.Network != "" {
		backing := &types.VirtualEthernetCardNetworkBackingInfo{}
		backing.DeviceName = change.Network
		networkCards(a.model.Map().Get(vm.Reference()).(*simulator.VirtualMachine))[0].Backing = backing
	}
	errs := []error{a.await(vm.Reconfigure(a.ctx, spec))}
	for _, size := range change.AddDisksGiB {
		errs = append(errs, a.addDisk(vm, size, func(*types.VirtualDisk) {}))
	}
	for _, added := range change.AttachVolumes {
		errs = append(errs, a.attachVolume(vm, added))
	}
	for _, name := range change.AddSnapshots {
		errs = append(errs, a.await(vm.CreateSnapshot(a.ctx, name, "", false, false)))
	}
	if change.Rename != "" {
		errs = append(errs, a.await(vm.Rename(a.ctx, change.Rename)))
	}
	if change.MoveTo != "" {
		folder, err := a.finder.Folder(a.ctx, change.MoveTo)
		if err != nil {
			return err
		}
		errs = append(errs, a.await(folder.MoveInto(a.ctx, []types.ManagedObjectReference{vm.Reference()})))
	}
	switches := map[string]func(context.Context) (*object.Task, error){"on": vm.PowerOn, "off": vm.PowerOff, "suspended": vm.Suspend}
	if flip, known := switches[change.Power]; known {
		errs = append(errs, a.await(flip(a.ctx)))
	} else if change.Power != "" {
		errs = append(errs, fmt.Errorf("power %q is none of on, off and suspended", change.Power))
	}
	if change.MarkAsTemplate {
		errs = append(errs, vm.MarkAsTemplate(a.ctx))
	}
	return errors.Join(errs...)
}

func (a administrator) addDisk(vm *object.VirtualMachine, sizeGiB int64, adjust func(*types.VirtualDisk)) error {
	devices, err := vm.Device(a.ctx)
	if err != nil {
		return err
	}
	controller, err := devices.FindDiskController("scsi")
	if err != nil {
		return err
	}
	disk := devices.CreateDisk(controller, a.model.Map().Get(vm.Reference()).(*simulator.VirtualMachine).Datastore[0], "")
	disk.CapacityInKB = sizeGiB << 20
	adjust(disk)
	change, err := object.VirtualDeviceList{disk}.ConfigSpec(types.VirtualDeviceConfigSpecOperationAdd)
	if err != nil {
		return err
	}
	return a.await(vm.Reconfigure(a.ctx, types.VirtualMachineConfigSpec{DeviceChange: change}))
}
