package main

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// firstVersions has the methods that came after their API's first version, as far as providers call them. The figures
// are those of VMware's type catalogue in pyVmomi. govmomi's types carry the versions of fields, but not of these.
var firstVersions = map[string]apiVersion{
	"ReconfigureComputeResource_Task": "2.5",
	"FindAllByUuid":                   "4.0",
	"RetrievePropertiesEx":            "4.1",
	"ContinueRetrievePropertiesEx":    "4.1",
	"CancelRetrievePropertiesEx":      "4.1",
	"CreatePropertyCollector":         "4.1",
	"WaitForUpdatesEx":                "4.1",
	"HasPrivilegeOnEntities":          "5.5",
	"RecommendDatastores":             "5.0",
	"GenerateKey":                     "6.5",
	"PbmCheckRequirements":            "6.5",
}

// apiVersion is a version of vim25 or pbm, such as 8.0.3.0. An empty one sets no limit.
type apiVersion string

// askedVersion reads a SOAPAction such as urn:vim25/8.0.3.0, which govmomi's simulator ignores.
func askedVersion(r *http.Request) apiVersion {
	_, version, _ := strings.Cut(strings.Trim(r.Header.Get("SOAPAction"), `"`), "/")
	return apiVersion(version)
}

func (v apiVersion) predates(other apiVersion) bool {
	return v != "" && slices.Compare(v.numbers(), other.numbers()) < 0
}

func (v apiVersion) numbers() []int {
	numbers := make([]int, 4)
	for i, part := range strings.SplitN(string(v), ".", len(numbers)) {
		numbers[i], _ = strconv.Atoi(part)
	}
	return numbers
}
