package main

import (
	"fmt"
	"strings"
)

// These have only the fields that tell one from another.
var (
	locations = []object{
		{"id": 1, "name": "fsn1", "network_zone": "eu-central"},
		{"id": 2, "name": "hel1", "network_zone": "eu-central"},
		{"id": 3, "name": "nbg1", "network_zone": "eu-central"},
		{"id": 4, "name": "ash", "network_zone": "us-east"},
	}
	serverTypes = []object{
		{"id": 1, "name": "cx23", "cores": 2, "memory": 4, "disk": 40, "architecture": "x86"},
		{"id": 2, "name": "cx33", "cores": 4, "memory": 8, "disk": 80, "architecture": "x86"},
	}
	images = []object{
		{"id": 1, "name": "debian-13", "type": "system", "status": "available", "architecture": "x86"},
		{"id": 2, "name": "ubuntu-24.04", "type": "system", "status": "available", "architecture": "x86"},
		{"id": 3, "name": nil, "type": "snapshot", "status": "available", "architecture": "x86"},
	}
)

// find takes an ID or a name, and returns nil if there is no such item.
func find(items []object, idOrName any) object {
	for _, item := range items {
		if given := fmt.Sprint(idOrName); given == fmt.Sprint(item["id"]) || given == item["name"] {
			return item
		}
	}
	return nil
}

// selects knows the expressions k and k=v of a label selector.
func selects(selector string, labels map[string]string) bool {
	for expression := range strings.FieldsFuncSeq(selector, func(r rune) bool { return r == ',' }) {
		key, wanted, hasValue := strings.Cut(expression, "=")
		if value, found := labels[key]; !found || (hasValue && value != strings.TrimPrefix(wanted, "=")) {
			return false
		}
	}
	return true
}
