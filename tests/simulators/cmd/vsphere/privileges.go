package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// documentedPrivileges is the account's role: Read-only, and what docs/providers/vsphere.md lists.
var documentedPrivileges = []string{
	"Cryptographer.Access",
	"Cryptographer.Clone",
	"Cryptographer.EncryptNew",
	"Cryptographer.ManageKeys",
	"Datastore.AllocateSpace",
	"Host.Inventory.EditCluster",
	"InventoryService.Tagging.AttachTag",
	"InventoryService.Tagging.ObjectAttachable",
	"Network.Assign",
	"Resource.AssignVMToPool",
	"StorageProfile.View",
	"VApp.ApplicationConfig",
	"VApp.Delete",
	"VApp.Import",
	"VirtualMachine.Config.AddNewDisk",
	"VirtualMachine.Config.AddRemoveDevice",
	"VirtualMachine.Config.AdvancedConfig",
	"VirtualMachine.Config.CPUCount",
	"VirtualMachine.Config.DiskExtend",
	"VirtualMachine.Config.EditDevice",
	"VirtualMachine.Config.Memory",
	"VirtualMachine.Config.RemoveDisk",
	"VirtualMachine.Config.Resource",
	"VirtualMachine.Config.Settings",
	"VirtualMachine.Config.UpgradeVirtualHardware",
	"VirtualMachine.Interact.DeviceConnection",
	"VirtualMachine.Interact.PowerOff",
	"VirtualMachine.Interact.PowerOn",
	"VirtualMachine.Inventory.CreateFromExisting",
	"VirtualMachine.Inventory.Delete",
	"VirtualMachine.Provisioning.Clone",
	"VirtualMachine.Provisioning.DeployTemplate",
}

// unlistedPrivilege stands for that of a change which is not described here, so that a new call cannot go unnoticed.
const unlistedPrivilege = "Simulator.UnlistedCall"

// What follows is from the reference of the vSphere API.
var methodPrivileges = map[string]string{
	"GenerateKey":                     "Cryptographer.ManageKeys",
	"PowerOffVM_Task":                 "VirtualMachine.Interact.PowerOff",
	"PowerOnVM_Task":                  "VirtualMachine.Interact.PowerOn",
	"ReconfigureComputeResource_Task": "Host.Inventory.EditCluster",
	"ShutdownGuest":                   "VirtualMachine.Interact.PowerOff",
	"UpgradeVM_Task":                  "VirtualMachine.Config.UpgradeVirtualHardware",
}

// needs collects the privileges that a call asks for.
type needs []string

func (n *needs) when(applies bool, privileges ...string) {
	if applies {
		*n = append(*n, privileges...)
	}
}

// missing is the first of them that the account lacks, or empty.
func (v *vcenter) missing(needed needs) string {
	for _, privilege := range needed {
		if !slices.Contains(documentedPrivileges, privilege) || slices.Contains(v.revoked, privilege) {
			return privilege
		}
	}
	return ""
}

// revoke replaces the list of what the account lacks.
func (v *vcenter) revoke(arguments struct{ Privileges []string }) (any, error) {
	for _, privilege := range arguments.Privileges {
		if !slices.Contains(documentedPrivileges, privilege) {
			return nil, fmt.Errorf("the account never had %s", privilege)
		}
	}
	v.revoked = arguments.Privileges
	return nil, nil
}

// authorizationManager answers from the account's role, where govmomi's would grant everything.
type authorizationManager struct {
	Self    types.ManagedObjectReference
	vcenter *vcenter
}

func (m *authorizationManager) Reference() types.ManagedObjectReference { return m.Self }

func (m *authorizationManager) HasPrivilegeOnEntities(ctx *simulator.Context, r *types.HasPrivilegeOnEntities) soap.HasFault {
	reply := &types.HasPrivilegeOnEntitiesResponse{}
	for _, entity := range r.Entity {
		answer := types.EntityPrivilege{Entity: entity}
		for _, privilege := range r.PrivId {
			isGranted := r.SessionId == ctx.Session.Key && ctx.Map.Get(entity) != nil && m.vcenter.missing(needs{privilege}) == ""
			answer.PrivAvailability = append(answer.PrivAvailability, types.PrivilegeAvailability{PrivId: privilege, IsGranted: isGranted})
		}
		reply.Returnval = append(reply.Returnval, answer)
	}
	return &methods.HasPrivilegeOnEntitiesBody{Res: reply}
}

// authorize checks a vim25 call. govmomi itself refuses one that has no session.
func (v *vcenter) authorize(ctx *simulator.Context, method *simulator.Method) types.BaseMethodFault {
	if ctx.Session == nil || ctx.Session.UserName != username || soapRead.MatchString(method.Name) {
		return nil
	}
	var needed needs
	vm, isVM := ctx.Map.Get(method.This).(*simulator.VirtualMachine)
	switch call := method.Body.(type) {
	case *types.CloneVM_Task:
		if isVM {
			needed.forClone(vm, call.Spec)
		}
	case *types.ReconfigVM_Task:
		if isVM {
			needed.forConfig(vm, &call.Spec)
		}
	case *types.Destroy_Task:
		needed.when(method.This.Type == "VirtualApp", "VApp.Delete")
		needed.when(method.This.Type != "VirtualApp", "VirtualMachine.Inventory.Delete")
	default:
		privilege, listed := methodPrivileges[method.Name]
		needed.when(listed, privilege)
		needed.when(!listed, unlistedPrivilege)
	}
	if privilege := v.missing(needed); privilege != "" {
		return &types.NoPermission{Object: &method.This, PrivilegeId: privilege}
	}
	return nil
}

func (n *needs) forClone(source *simulator.VirtualMachine, spec types.VirtualMachineCloneSpec) {
	n.when(source.Config.Template, "VirtualMachine.Provisioning.DeployTemplate")
	n.when(!source.Config.Template, "VirtualMachine.Provisioning.Clone")
	n.when(true, "VirtualMachine.Inventory.CreateFromExisting", "Resource.AssignVMToPool", "Datastore.AllocateSpace")
	n.when(source.Config.KeyId != nil, "Cryptographer.Clone")
	n.when(spec.Customization != nil, "VirtualMachine.Provisioning.Customize")
	n.when(spec.PowerOn, "VirtualMachine.Interact.PowerOn")
	if spec.Config != nil {
		n.when(spec.Config.Crypto != nil, "Cryptographer.EncryptNew")
		n.forConfig(source, spec.Config)
	}
}

func (n *needs) forConfig(vm *simulator.VirtualMachine, spec *types.VirtualMachineConfigSpec) {
	const config = "VirtualMachine.Config."
	n.when(spec.Name != "" || spec.Annotation != "", config+"Rename")
	n.when(spec.Uuid != "" || spec.InstanceUuid != "" || spec.Flags != nil || spec.NestedHVEnabled != nil, config+"Settings")
	n.when(spec.NumCPUs != 0, config+"CPUCount")
	n.when(spec.MemoryMB != 0, config+"Memory")
	n.when(spec.CpuAllocation != nil || spec.MemoryAllocation != nil || spec.MemoryReservationLockedToMax != nil, config+"Resource")
	n.when(len(spec.ExtraConfig) > 0, config+"AdvancedConfig")
	n.when(spec.VAppConfigRemoved != nil, "VApp.ApplicationConfig")
	for _, change := range spec.DeviceChange {
		change := change.GetVirtualDeviceConfigSpec()
		adds, removes := change.Operation == types.VirtualDeviceConfigSpecOperationAdd, change.Operation == types.VirtualDeviceConfigSpecOperationRemove
		disk, isDisk := change.Device.(*types.VirtualDisk)
		_, isCard := change.Device.(types.BaseVirtualEthernetCard)
		n.when(!adds && !removes, config+"EditDevice")
		n.when(!isDisk && (adds || removes), config+"AddRemoveDevice")
		n.when(isCard && !removes, "Network.Assign")
		n.when(!removes && change.Device.GetVirtualDevice().Connectable != nil, "VirtualMachine.Interact.DeviceConnection")
		n.when(isDisk && adds && change.FileOperation != "", config+"AddNewDisk")
		n.when(isDisk && adds && change.FileOperation == "", config+"AddExistingDisk")
		n.when(isDisk && removes, config+"RemoveDisk")
		n.when(isDisk && grows(vm, disk), config+"DiskExtend")
	}
}

func grows(vm *simulator.VirtualMachine, edited *types.VirtualDisk) bool {
	return slices.ContainsFunc(vm.Config.Hardware.Device, func(device types.BaseVirtualDevice) bool {
		disk, isDisk := device.(*types.VirtualDisk)
		return isDisk && disk.Key == edited.Key && disk.CapacityInKB < edited.CapacityInKB
	})
}

// forOtherServices gives what the storage policy service and the REST interface ask for.
func forOtherServices(call request) (n needs) {
	changesByREST := call.Mutation && strings.Contains(call.Call, " /")
	tags, modules := strings.Contains(call.Call, "/tag-association"), strings.Contains(call.Call, "/cluster/modules")
	n.when(strings.HasPrefix(call.Call, "Pbm") && call.Call != "PbmRetrieveServiceContent", "StorageProfile.View")
	n.when(changesByREST && tags, "InventoryService.Tagging.AttachTag", "InventoryService.Tagging.ObjectAttachable")
	n.when(changesByREST && modules, "Host.Inventory.EditCluster")
	n.when(call.Call == deployCall, "VApp.Import", "Datastore.AllocateSpace", "Network.Assign", "VirtualMachine.Config.AddNewDisk")
	n.when(changesByREST && !tags && !modules && call.Call != deployCall, unlistedPrivilege)
	return n
}

func refusePrivilege(w http.ResponseWriter, call request, privilege string) {
	const text = "The account may not do this."
	if strings.HasPrefix(call.Call, "Pbm") {
		writeFault(w, "ServerFaultCode", text, "NoPermission", "<privilegeId>"+privilege+"</privilegeId>")
		return
	}
	w.WriteHeader(http.StatusForbidden)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"type":  "com.vmware.vapi.std.errors.unauthorized",
		"value": map[string]any{"messages": []map[string]string{{"default_message": text}}},
	})
}
