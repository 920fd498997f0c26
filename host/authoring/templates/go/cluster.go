package main

import (
	"context"

	"capwasm.example/sdk/capwasm"
)

// reconcileCluster offers the cloud's zones as failure domains. A cluster makes nothing, so it needs no deletion.
func reconcileCluster(ctx context.Context, pass *capwasm.Pass, cluster *{{Name}}Cluster) error {
	cloud, err := newCloud(pass, cluster.Spec)
	if err != nil {
		return err
	}
	zones, err := cloud.zones(ctx)
	if err != nil {
		return err
	}
	var domains []capwasm.FailureDomain
	for _, zone := range zones {
		domains = append(domains, capwasm.FailureDomain{Name: zone, ControlPlane: true})
	}
	pass.SetFailureDomains(domains...)
	return nil
}

// checkCluster is for "capwasm check".
func checkCluster(ctx context.Context, pass *capwasm.Pass, cluster *{{Name}}Cluster, list *capwasm.Checklist) error {
	cloud, err := newCloud(pass, cluster.Spec)
	if err != nil {
		return list.Needs("spec.credentialsSecret", err)
	}
	_, err = cloud.installation(ctx)
	return err
}

// listMarked is for "capwasm orphans". The host works out which of these servers no machine holds.
func listMarked(ctx context.Context, pass *capwasm.Pass, cluster *{{Name}}Cluster, inventory *capwasm.Inventory) error {
	cloud, err := newCloud(pass, cluster.Spec)
	if err != nil {
		return err
	}
	servers, err := cloud.servers(ctx, nil)
	for _, s := range servers {
		if s.Owner != "" {
			found := capwasm.Resource{Kind: "server", ID: s.ID, Name: s.Name, Owner: s.Owner, ProviderID: idPrefix + s.ID}
			inventory.Add(&{{Name}}Machine{}, found)
		}
	}
	return err
}
