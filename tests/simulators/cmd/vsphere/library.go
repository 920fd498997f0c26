package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/library"
	"github.com/vmware/govmomi/vapi/rest"
	vapi "github.com/vmware/govmomi/vapi/vcenter"
	"github.com/vmware/govmomi/vim25/types"
)

const (
	deployCall   = "POST /rest/com/vmware/vcenter/ovf/library-item/{id}?action=deploy"
	filterCall   = "POST /rest/com/vmware/vcenter/ovf/library-item/{id}?action=filter"
	templateCall = "GET /rest/vcenter/vm-template/library-items/{id}"
	// deployPlan is what plan-tasks calls a deployment.
	deployPlan = "DeployOVF"
	// ovfNetwork is the name of every package's one network.
	ovfNetwork = "nic0"
)

// libraryItem is what stands behind an item that govmomi lists.
type libraryItem struct {
	kind string
	// source is the VM that a VM template is, or whose hardware an OVF package describes.
	source types.ManagedObjectReference
	contents
}

// contents is what an OVF package's descriptor has besides hardware.
type contents struct {
	// Collection names the VMs of a package that becomes a vApp.
	Collection []string
	// ExtraConfigKey is an entry in the advanced configuration of each VM.
	ExtraConfigKey string
}

type newItem struct {
	// Type is ovf, vm-template or any other, such as iso.
	Library, Name, Type string
	contents
}

// addLibraryItem also makes the library, if need be.
func (a administrator) addLibraryItem(arguments newItem) error {
	manager := library.NewManager(must(a.restClient()))
	ids, err := manager.FindLibrary(a.ctx, library.Find{Name: arguments.Library})
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		backing := library.StorageBacking{Type: "DATASTORE", DatastoreID: a.model.Map().Any("Datastore").Reference().Value}
		created := library.Library{Name: arguments.Library, Type: "LOCAL", Storage: []library.StorageBacking{backing}}
		ids = append(ids, must(manager.CreateLibrary(a.ctx, created)))
	}
	id, err := manager.CreateLibraryItem(a.ctx, library.Item{LibraryID: ids[0], Name: arguments.Name, Type: arguments.Type})
	if err != nil {
		return err
	}
	source := a.env.Variables["VSPHERE_TEMPLATE"]
	if arguments.Type == library.ItemTypeVMTX {
		source = "library-" + arguments.Name
		if err := a.addVM(newVM{vmChange: vmChange{Name: source, MarkAsTemplate: true}}); err != nil {
			return err
		}
	}
	a.libraryItems[id] = libraryItem{arguments.Type, must(a.finder.VirtualMachine(a.ctx, source)).Reference(), arguments.contents}
	return nil
}

// serveLibraryItem answers where govmomi would not name the template, and would drop a deployment's notes.
func (v *vcenter) serveLibraryItem(w http.ResponseWriter, r *http.Request, call request) {
	item, exists := v.libraryItems[strings.TrimPrefix(path.Base(r.URL.Path), "id:")]
	var deploy vapi.Deploy
	decoder := json.NewDecoder(bytes.NewBufferString(call.Body))
	decoder.DisallowUnknownFields()
	switch {
	case v.sessions[r.Header.Get(restHeader)] == nil:
		w.WriteHeader(http.StatusUnauthorized)
	case !exists:
		w.WriteHeader(http.StatusNotFound)
	case call.Call == templateCall && item.kind == library.ItemTypeVMTX:
		writeValue(w, vapi.TemplateInfo{VmTemplate: item.source.Value})
	case call.Call == templateCall || item.kind != library.ItemTypeOVF || decoder.Decode(&deploy) != nil || v.pool(deploy) == nil:
		w.WriteHeader(http.StatusBadRequest)
	case call.Call == filterCall:
		writeValue(w, item.summary())
	default:
		v.deploy(w, item, deploy)
	}
}

// summary has no list of the package's VMs. They show only beside their entries in the advanced configuration.
func (c contents) summary() map[string]any {
	systems, entries := c.Collection, []map[string]string{}
	if len(systems) == 0 {
		systems = []string{"vm"}
	}
	for _, system := range systems {
		if c.ExtraConfigKey != "" {
			entries = append(entries, map[string]string{"key": c.ExtraConfigKey, "value": "a", "virtual_system_id": system})
		}
	}
	parameters := map[string]any{"@class": "com.vmware.vcenter.ovf.extra_config_params", "type": "ExtraConfigParams", "extra_configs": entries}
	return map[string]any{"networks": []string{ovfNetwork}, "EULAs": []string{"Be good."}, "additional_params": []any{parameters}}
}

func writeValue(w http.ResponseWriter, value any) {
	_ = json.NewEncoder(w).Encode(map[string]any{"value": value})
}

func (v *vcenter) pool(deploy vapi.Deploy) *simulator.ResourcePool {
	pool, _ := v.model.Map().Get(types.ManagedObjectReference{Type: "ResourcePool", Value: deploy.ResourcePoolID}).(*simulator.ResourcePool)
	return pool
}

// deploy answers only at the end, as vCenter does. No request lasts as long as a planned deployment.
func (v *vcenter) deploy(w http.ResponseWriter, item libraryItem, deploy vapi.Deploy) {
	plan, fails := v.nextPlan(deployPlan)
	if plan.Seconds > 0 {
		v.deploySlowly(item, deploy, plan, fails)
		w.WriteHeader(http.StatusGatewayTimeout)
		return
	}
	var made types.ManagedObjectReference
	err := errors.New(plannedFailure)
	if !fails {
		made, err = v.importPackage(item, deploy)
	}
	if err != nil {
		cause := &vapi.Error{Messages: []rest.LocalizableMessage{{DefaultMessage: err.Error()}}}
		writeValue(w, map[string]any{"succeeded": false, "error": vapi.DeploymentError{Errors: []vapi.OVFError{{Category: "SERVER", Error: cause}}}})
		return
	}
	writeValue(w, vapi.Deployment{Succeeded: true, ResourceID: &vapi.ResourceID{Type: made.Type, Value: made.Value}})
}

// deploySlowly has a task on the pool throughout. The VM shows halfway, busy, and goes again if the import fails.
func (v *vcenter) deploySlowly(item libraryItem, deploy vapi.Deploy, plan taskPlan, fails bool) {
	onPool, half := v.publishTask(v.context(), v.pool(deploy), "deploy", deployPlan), plan.Seconds.Duration()/2
	v.env.Clock.After(half, func() {
		made, err := v.importPackage(item, deploy)
		if err != nil {
			v.endTask(v.context(), onPool, failed(&types.SystemError{}, err.Error()))
			return
		}
		onVM := v.publishTask(v.context(), v.model.Map().Get(made), "importVAppLRO", deployPlan)
		v.env.Clock.After(half, func() {
			outcome := types.TaskInfo{State: types.TaskInfoStateSuccess}
			if fails {
				outcome = failed(&types.SystemError{}, plannedFailure)
			}
			v.endTask(v.context(), onVM, outcome)
			v.endTask(v.context(), onPool, outcome)
			if fails && v.model.Map().Get(made) != nil {
				_ = v.Remove(made.Type, made.Value)
			}
		})
	})
}

func (v *vcenter) importPackage(item libraryItem, deploy vapi.Deploy) (made types.ManagedObjectReference, err error) {
	if !deploy.AcceptAllEULA {
		return made, errors.New("the package's licence agreement was not accepted")
	}
	for _, mapping := range deploy.NetworkMappings {
		if mapping.Key != ovfNetwork {
			return made, fmt.Errorf("the package has no network %q", mapping.Key)
		}
	}
	_, err = administer(v, func(a administrator, _ struct{}) error {
		folder := types.ManagedObjectReference{Type: "Folder", Value: deploy.FolderID}
		datastore := types.ManagedObjectReference{Type: "Datastore", Value: deploy.DefaultDatastoreID}
		if a.model.Map().Get(folder) == nil || a.model.Map().Get(datastore) == nil {
			return errors.New("there is no such folder or datastore")
		}
		spec := types.VirtualMachineCloneSpec{Location: types.VirtualMachineRelocateSpec{Pool: &v.pool(deploy).Self, Datastore: &datastore}}
		if len(item.Collection) == 0 {
			vm, err := a.importVM(item, folder, deploy.Name, spec)
			if err == nil {
				made, vm.Config.Annotation = vm.Self, deploy.Annotation
			}
			return err
		}
		app, err := a.createVApp(v.pool(deploy).Self, folder, deploy.Name)
		if err != nil {
			return err
		}
		made, app.VAppConfig.Annotation = app.Self, deploy.Annotation
		for _, name := range item.Collection {
			vm, err := a.importVM(item, folder, name, spec)
			if err != nil {
				return err
			}
			a.moveIntoVApp(app, vm)
		}
		return nil
	})(struct{}{})
	return made, err
}

func (a administrator) importVM(item libraryItem, folder types.ManagedObjectReference, name string, spec types.VirtualMachineCloneSpec) (*simulator.VirtualMachine, error) {
	source := object.NewVirtualMachine(a.client, item.source)
	if err := a.await(source.Clone(a.ctx, object.NewFolder(a.client, folder), name, spec)); err != nil {
		return nil, err
	}
	children := a.model.Map().Get(folder).(*simulator.Folder).ChildEntity
	vm := a.model.Map().FindByName(name, children).(*simulator.VirtualMachine)
	vm.Config.CreateDate = types.NewTime(a.env.Clock.Now())
	return vm, nil
}
