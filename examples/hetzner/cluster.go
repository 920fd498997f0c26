package main

import (
	"context"
	"strconv"

	"capwasm.example/sdk/capwasm"
)

// reconcileCluster offers the network's locations as failure domains.
func reconcileCluster(ctx context.Context, pass *capwasm.Pass, cluster *HetznerCluster) error {
	project, err := open(ctx, pass, cluster.Spec)
	if err != nil {
		return err
	}
	locations, err := project.locations(ctx)
	if err != nil {
		return err
	}
	var domains []capwasm.FailureDomain
	for _, name := range locations {
		domains = append(domains, capwasm.FailureDomain{Name: name, ControlPlane: true})
	}
	pass.SetFailureDomains(domains...)
	return nil
}

func listMarked(ctx context.Context, pass *capwasm.Pass, cluster *HetznerCluster, inventory *capwasm.Inventory) error {
	project, err := open(ctx, pass, cluster.Spec)
	if err != nil {
		return err
	}
	servers, err := project.servers(ctx, nameLabel)
	for _, server := range servers {
		id := strconv.FormatInt(server.ID, 10)
		found := capwasm.Resource{Kind: "server", ID: id, Name: server.Name, Owner: markOn(server).Owner, ProviderID: providerID(server)}
		inventory.Add(&HetznerMachine{}, found)
	}
	return err
}
