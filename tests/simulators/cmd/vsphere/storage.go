package main

import (
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

type datastoreCluster struct {
	Name       string
	Datastores []string
}

func (a administrator) addDatastoreCluster(arguments datastoreCluster) error {
	var members []types.ManagedObjectReference
	for _, name := range arguments.Datastores {
		member, err := a.at("/DC0/datastore/" + name)
		if err != nil {
			return err
		}
		members = append(members, member)
	}
	pod, err := must(a.finder.Folder(a.ctx, "/DC0/datastore")).CreateStoragePod(a.ctx, arguments.Name)
	if err != nil {
		return err
	}
	return a.await(pod.MoveInto(a.ctx, members))
}

// storageManager leaves out the datastores in maintenance, which govmomi's recommends like any other.
type storageManager struct {
	*simulator.StorageResourceManager
}

func (m *storageManager) RecommendDatastores(ctx *simulator.Context, r *types.RecommendDatastores) soap.HasFault {
	reply := m.StorageResourceManager.RecommendDatastores(ctx, r).(*methods.RecommendDatastoresBody)
	if reply.Res != nil {
		result := &reply.Res.Returnval
		result.Recommendations = slices.DeleteFunc(result.Recommendations, func(one types.ClusterRecommendation) bool {
			destination := ctx.Map.Get(one.Action[0].(*types.StoragePlacementAction).Destination)
			return destination.(*simulator.Datastore).Summary.MaintenanceMode == "inMaintenance"
		})
	}
	return reply
}
