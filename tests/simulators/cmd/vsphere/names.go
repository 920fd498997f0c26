package main

import (
	"net/http"
	"strings"

	"capwasm.example/simulators/control"
)

func (v *vcenter) declareNames() {
	v.env.RecognizeCalls(v.isCall)
	v.env.DeclareKinds(control.Server, vAppKind, moduleKind, volumeKind)
}

// isCall asks govmomi, which can look a SOAP method or a REST path up, but lists neither.
func (v *vcenter) isCall(name string) bool {
	if method, path, isREST := strings.Cut(name, " "); isREST {
		request, err := http.NewRequest(method, path, nil)
		if err != nil {
			return false
		}
		_, pattern := v.model.Service.ServeMux.Handler(request)
		return strings.HasPrefix(pattern, "/rest/") || strings.HasPrefix(pattern, "/api/")
	}
	_, known := schemaType(name)
	return known
}
