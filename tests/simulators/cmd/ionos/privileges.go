package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The token's user is no administrator. It has what its group was given: two privileges, and shares of the
// datacenters, images and IP blocks that the contract's owner made. What it makes itself needs no share.
const (
	createInternetAccess = "createInternetAccess"
	reserveIP            = "reserveIp"
	datacenterShare      = "datacenter"
	datacenterEdit       = "editPrivilege"
	imageShare           = "image"
	ipBlockShare         = "ipblock"
)

// documentedPrivileges are those on the provider's page, in its order.
var documentedPrivileges = []string{datacenterShare, datacenterEdit, createInternetAccess, imageShare, ipBlockShare, reserveIP}

var errForbidden = apiError{http.StatusForbidden, "403", "Access denied"}

func (c *cloud) setPrivileges(arguments struct{ Privileges []string }) (any, error) {
	for _, privilege := range arguments.Privileges {
		if !slices.Contains(documentedPrivileges, privilege) {
			return nil, fmt.Errorf("%q is not one of %s", privilege, strings.Join(documentedPrivileges, ", "))
		}
	}
	c.privileges = arguments.Privileges
	return nil, nil
}

func (c *cloud) may(privilege string) bool {
	return slices.Contains(c.privileges, privilege)
}

// permits covers what the path and the method decide. A public LAN is checked where its body is read.
func (c *cloud) permits(call *call) bool {
	isRead := call.Method == http.MethodGet
	if call.datacenter != nil {
		return c.may(datacenterShare) && (isRead || c.may(datacenterEdit))
	}
	return isRead || !strings.HasPrefix(call.URL.Path, basePath+"/ipblocks") || c.may(reserveIP)
}

func (c *cloud) sharedDatacenters() []*datacenter {
	if !c.may(datacenterShare) {
		return nil
	}
	return c.datacenters
}

func (c *cloud) sharedImages() []*image {
	if !c.may(imageShare) {
		return nil
	}
	return c.images
}

func (c *cloud) sharedBlocks() []*ipBlock {
	return slices.DeleteFunc(list(c.blocks), func(b *ipBlock) bool { return b.seeded && !c.may(ipBlockShare) })
}
