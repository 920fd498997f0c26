package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"capwasm.example/simulators/control"
)

var plannableCalls = []string{"CloneVM_Task", "ReconfigVM_Task", "PowerOnVM_Task", "PowerOffVM_Task", "Destroy_Task", deployPlan}

const plannedFailure = "A general system error occurred: planned failure"

// taskPlan says how a call's tasks go from now on. They take effect only when they end.
type taskPlan struct {
	// Call is one of plannableCalls, or empty for all of them.
	Call    string
	Seconds control.Seconds
	// Failures is how many of the next tasks end in an error, without effect.
	Failures int
}

func (v *vcenter) planTasks(plan taskPlan) (any, error) {
	if plan.Call != "" && !slices.Contains(plannableCalls, plan.Call) {
		return nil, fmt.Errorf("call %q is none of %v", plan.Call, plannableCalls)
	}
	for _, call := range plannableCalls {
		if plan.Call == "" || plan.Call == call {
			v.taskPlans[call] = plan
		}
	}
	return nil, nil
}

// intercept sees each vim25 call first, and hands a planned one to a plannedVM. govmomi's own task delay knows only real time.
func (v *vcenter) intercept(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	limitPage(method)
	if fault := cmp.Or(v.authorize(ctx, method), checkCards(ctx, method)); fault != nil {
		return nil, fault
	}
	if _, asks := method.Body.(*types.HasPrivilegeOnEntities); asks && ctx.Session != nil {
		manager := &authorizationManager{Self: method.This, vcenter: v}
		method.This = types.ManagedObjectReference{}
		return manager, nil
	}
	if manager, ok := ctx.Map.Get(method.This).(*simulator.StorageResourceManager); ok && ctx.Session != nil {
		method.This = types.ManagedObjectReference{}
		return &storageManager{manager}, nil
	}
	if app, ok := ctx.Map.Get(method.This).(*simulator.VirtualApp); ok && ctx.Session != nil && method.Name == "Destroy_Task" {
		method.This = types.ManagedObjectReference{}
		return &doomedVApp{app, v}, nil
	}
	if !slices.Contains(plannableCalls, method.Name) {
		return nil, nil
	}
	if clone, ok := method.Body.(*types.CloneVM_Task); ok && clone.Spec.Config != nil {
		v.deferDiskEdits(clone.Spec.Config)
	}
	plan := v.taskPlans[method.Name]
	vm, ok := ctx.Map.Get(method.This).(*simulator.VirtualMachine)
	if !ok || ctx.Session == nil || plan.Seconds <= 0 && plan.Failures <= 0 {
		return nil, nil
	}
	// govmomi prefers whatever the reference names to the object returned here, so make it name nothing.
	method.This = types.ManagedObjectReference{}
	return &plannedVM{VirtualMachine: vm, vcenter: v, call: method.Name}, nil
}

type plannedVM struct {
	*simulator.VirtualMachine
	vcenter *vcenter
	call    string
}

func (p *plannedVM) CloneVMTask(ctx *simulator.Context, r *types.CloneVM_Task) soap.HasFault {
	task := p.start(ctx, "clone", func() soap.HasFault { return p.VirtualMachine.CloneVMTask(ctx, r) })
	return &methods.CloneVM_TaskBody{Res: &types.CloneVM_TaskResponse{Returnval: task}}
}

func (p *plannedVM) ReconfigVMTask(ctx *simulator.Context, r *types.ReconfigVM_Task) soap.HasFault {
	task := p.start(ctx, "reconfigure", func() soap.HasFault { return p.VirtualMachine.ReconfigVMTask(ctx, r) })
	return &methods.ReconfigVM_TaskBody{Res: &types.ReconfigVM_TaskResponse{Returnval: task}}
}

func (p *plannedVM) PowerOnVMTask(ctx *simulator.Context, r *types.PowerOnVM_Task) soap.HasFault {
	task := p.start(ctx, "powerOn", func() soap.HasFault { return p.VirtualMachine.PowerOnVMTask(ctx, r) })
	return &methods.PowerOnVM_TaskBody{Res: &types.PowerOnVM_TaskResponse{Returnval: task}}
}

func (p *plannedVM) PowerOffVMTask(ctx *simulator.Context, r *types.PowerOffVM_Task) soap.HasFault {
	task := p.start(ctx, "powerOff", func() soap.HasFault { return p.VirtualMachine.PowerOffVMTask(ctx, r) })
	return &methods.PowerOffVM_TaskBody{Res: &types.PowerOffVM_TaskResponse{Returnval: task}}
}

func (p *plannedVM) DestroyTask(ctx *simulator.Context, r *types.Destroy_Task) soap.HasFault {
	task := p.start(ctx, "destroy", func() soap.HasFault { return p.VirtualMachine.DestroyTask(ctx, r) })
	return &methods.Destroy_TaskBody{Res: &types.Destroy_TaskResponse{Returnval: task}}
}

// start publishes a running task, which makes the real call when its time is up and takes over the outcome.
func (p *plannedVM) start(ctx *simulator.Context, description string, call func() soap.HasFault) types.ManagedObjectReference {
	v := p.vcenter
	plan, fails := v.nextPlan(p.call)
	task := v.publishTask(ctx, p.VirtualMachine, description, p.call)
	v.env.Clock.After(plan.Seconds.Duration(), func() {
		outcome := failed(&types.SystemError{Reason: "planned failure"}, plannedFailure)
		if !fails {
			outcome = v.runTask(ctx, p.VirtualMachine, call)
		}
		v.endTask(ctx, task, outcome)
	})
	return task.Self
}

// nextPlan uses up one of the call's planned failures, if it has any.
func (v *vcenter) nextPlan(call string) (plan taskPlan, fails bool) {
	plan = v.taskPlans[call]
	fails = plan.Failures > 0
	plan.Failures--
	v.taskPlans[call] = plan
	return plan, fails
}

// publishTask shows a running task among the entity's recent ones.
func (v *vcenter) publishTask(ctx *simulator.Context, entity mo.Reference, description, call string) *simulator.Task {
	// govmomi numbers its own tasks from 1.
	v.plannedTasks++
	task := simulator.CreateTask(entity, description, nil)
	task.Self = types.ManagedObjectReference{Type: "Task", Value: fmt.Sprint("task-", 1_000_000_000+v.plannedTasks)}
	task.Info.Key, task.Info.Task, task.Info.Name = task.Self.Value, task.Self, call
	task.Info.State, task.Info.StartTime = types.TaskInfoStateRunning, types.NewTime(v.env.Clock.Now())
	ctx.Map.Put(task)
	return task
}

func (v *vcenter) endTask(ctx *simulator.Context, task *simulator.Task, outcome types.TaskInfo) {
	info := task.Info
	info.State, info.Result, info.Error = outcome.State, outcome.Result, outcome.Error
	info.CompleteTime = types.NewTime(v.env.Clock.Now())
	ctx.Map.AtomicUpdate(ctx, task, []types.PropertyChange{{Name: "info", Val: info}})
}

// runTask makes a call that starts a task on vm, and waits for the task.
func (v *vcenter) runTask(ctx *simulator.Context, vm *simulator.VirtualMachine, call func() soap.HasFault) types.TaskInfo {
	if ctx.Map.Get(vm.Self) == nil {
		return failed(&types.ManagedObjectNotFound{Obj: vm.Self}, "The object has already been deleted")
	}
	var reply soap.HasFault
	ctx.WithLock(vm, func() { reply = call() })
	if fault := reply.Fault(); fault != nil {
		return failed(fault.VimFault().(types.BaseMethodFault), fault.String)
	}
	v.settle()
	// Every reply to such a call has this shape, but they share no interface.
	ref := reflect.ValueOf(reply).Elem().FieldByName("Res").Elem().FieldByName("Returnval").Interface()
	return v.await(ctx.Map.Get(ref.(types.ManagedObjectReference)).(*simulator.Task))
}

func failed(fault types.BaseMethodFault, message string) types.TaskInfo {
	return types.TaskInfo{
		State: types.TaskInfoStateError,
		Error: &types.LocalizedMethodFault{Fault: fault, LocalizedMessage: message},
	}
}
