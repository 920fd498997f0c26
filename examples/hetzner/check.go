package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"capwasm.example/sdk/capwasm"
)

func checkCluster(ctx context.Context, pass *capwasm.Pass, cluster *HetznerCluster, list *capwasm.Checklist) error {
	project, err := open(ctx, pass, cluster.Spec)
	if err != nil {
		return list.Needs("spec.credentialsSecret", err)
	}
	if !list.Among("spec.network", "network", cluster.Spec.Network, project.networks) {
		return nil
	}
	_, err = project.locations(ctx)
	return list.Attempt("spec.network", err)
}

func checkMachine(ctx context.Context, pass *capwasm.Pass, machine *HetznerMachine, list *capwasm.Checklist) error {
	project, err := connect(ctx, pass)
	if err != nil {
		return err
	}
	types, err := all(func(page hcloud.ListOpts) ([]*hcloud.ServerType, *hcloud.Response, error) {
		return project.ServerType.List(ctx, hcloud.ServerTypeListOpts{ListOpts: page})
	})
	if err != nil {
		return err
	}
	list.Among("spec.type", "server type", machine.Spec.Type, names(types, func(t *hcloud.ServerType) string { return t.Name }))

	images, err := all(func(page hcloud.ListOpts) ([]*hcloud.Image, *hcloud.Response, error) {
		return project.Image.List(ctx, hcloud.ImageListOpts{ListOpts: page, IncludeDeprecated: true})
	})
	if err != nil {
		return err
	}
	// A snapshot has no name.
	nameOrID := func(image *hcloud.Image) string { return cmp.Or(image.Name, strconv.FormatInt(image.ID, 10)) }
	list.Among("spec.image", "image", machine.Spec.Image, names(images, nameOrID))

	keys, err := project.sshKeys(ctx)
	if err != nil {
		return err
	}
	for index, name := range machine.Spec.SSHKeys {
		list.Among(fmt.Sprintf("spec.sshKeys[%d]", index), "SSH key", name, slices.Sorted(maps.Keys(keys)))
	}
	return nil
}

func names[T any](items []T, name func(T) string) (all []string) {
	for _, item := range items {
		all = append(all, name(item))
	}
	return all
}
