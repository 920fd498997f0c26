package main

import (
	"errors"
	"slices"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"capwasm.example/simulators/control"
)

const (
	vAppKind            = "vapp"
	vAppDestructionTime = time.Second
)

// addVApp moves a VM into a vApp, which it makes if there is none of that name.
func (a administrator) addVApp(arguments struct{ Name, VM string }) error {
	vm, err := a.at("/DC0/vm/" + arguments.VM)
	if err != nil {
		return err
	}
	app, exists := a.model.Map().FindByName(arguments.Name, a.vAppReferences()).(*simulator.VirtualApp)
	if !exists {
		pool, folder := must(a.finder.ResourcePool(a.ctx, "DC0_C0/Resources")), must(a.finder.DefaultFolder(a.ctx))
		if app, err = a.createVApp(pool.Reference(), folder.Reference(), arguments.Name); err != nil {
			return err
		}
		a.seeded[app.Self] = true
	}
	a.moveIntoVApp(app, a.model.Map().Get(vm).(*simulator.VirtualMachine))
	return nil
}

func (a administrator) createVApp(pool, folder types.ManagedObjectReference, name string) (*simulator.VirtualApp, error) {
	made, err := object.NewResourcePool(a.client, pool).CreateVApp(a.ctx, name, types.DefaultResourceConfigSpec(), simulator.NewVAppConfigSpec(), object.NewFolder(a.client, folder))
	if err != nil {
		return nil, err
	}
	parent := a.model.Map().Get(folder).(*simulator.Folder)
	parent.ChildEntity = append(parent.ChildEntity, made.Reference())
	return a.model.Map().Get(made.Reference()).(*simulator.VirtualApp), nil
}

// moveIntoVApp leaves the VM in no folder.
func (v *vcenter) moveIntoVApp(app *simulator.VirtualApp, vm *simulator.VirtualMachine) {
	simulator.RemoveReference(&v.model.Map().Get(*vm.Parent).(*simulator.Folder).ChildEntity, vm.Self)
	app.Vm, vm.Parent, vm.ParentVApp = append(app.Vm, vm.Self), nil, &app.Self
}

func (v *vcenter) vAppReferences() (references []types.ManagedObjectReference) {
	for _, app := range v.model.Map().All("VirtualApp") {
		references = append(references, app.Reference())
	}
	return references
}

func (v *vcenter) vApps() (resources []control.Resource) {
	for _, ref := range v.vAppReferences() {
		resources = append(resources, control.Resource{Kind: vAppKind, ID: ref.Value, Name: v.nameOf(&ref), Seeded: v.seeded[ref]})
	}
	return resources
}

// removeVApp destroys the vApp's VMs with it, as vCenter does. govmomi would hand them to the parent pool.
func (v *vcenter) removeVApp(id string) error {
	ctx := v.context()
	app := ctx.Map.Get(types.ManagedObjectReference{Type: "VirtualApp", Value: id}).(*simulator.VirtualApp)
	var errs []error
	for _, member := range slices.Clone(app.Vm) {
		errs = append(errs, v.Remove(control.Server, member.Value))
	}
	simulator.RemoveReference(&ctx.Map.Get(*app.ParentFolder).(*simulator.Folder).ChildEntity, app.Self)
	simulator.RemoveReference(&ctx.Map.Get(*app.Parent).(*simulator.ResourcePool).ResourcePool.ResourcePool, app.Self)
	ctx.Map.Remove(ctx, app.Self)
	return errors.Join(errs...)
}

// leaveVApp puts a VM back into a folder, without which govmomi cannot destroy it.
func (v *vcenter) leaveVApp(vm *simulator.VirtualMachine) {
	if vm.ParentVApp == nil {
		return
	}
	app := v.model.Map().Get(*vm.ParentVApp).(*simulator.VirtualApp)
	simulator.RemoveReference(&app.Vm, vm.Self)
	folder := v.model.Map().Get(*app.ParentFolder).(*simulator.Folder)
	folder.ChildEntity, vm.Parent, vm.ParentVApp = append(folder.ChildEntity, vm.Self), &folder.Self, nil
}

type doomedVApp struct {
	*simulator.VirtualApp
	vcenter *vcenter
}

func (d *doomedVApp) DestroyTask(ctx *simulator.Context, _ *types.Destroy_Task) soap.HasFault {
	task, outcome := d.vcenter.publishTask(ctx, d.VirtualApp, "destroy", "Destroy_Task"), types.TaskInfo{State: types.TaskInfoStateSuccess}
	d.vcenter.env.Clock.After(vAppDestructionTime, func() {
		if ctx.Map.Get(d.Self) == nil {
			outcome = failed(&types.ManagedObjectNotFound{Obj: d.Self}, "The object has already been deleted")
		} else if err := d.vcenter.removeVApp(d.Self.Value); err != nil {
			outcome = failed(&types.SystemError{}, err.Error())
		}
		d.vcenter.endTask(ctx, task, outcome)
	})
	return &methods.Destroy_TaskBody{Res: &types.Destroy_TaskResponse{Returnval: task.Self}}
}
