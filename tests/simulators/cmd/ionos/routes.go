package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// object is a JSON object in a reply.
type object = map[string]any

// call is one request to the API.
type call struct {
	*http.Request
	name       string
	body       []byte
	depth      int
	datacenter *datacenter
	// accepted is set by a handler that queues a write.
	accepted *request
}

type handler func(*call) (any, error)

type apiError struct {
	status        int
	code, message string
}

func (e apiError) Error() string { return e.message }

var errNotFound = apiError{http.StatusNotFound, "309", "Resource does not exist"}

func invalid(format string, arguments ...any) error {
	return apiError{http.StatusUnprocessableEntity, "100", fmt.Sprintf(format, arguments...)}
}

func (c *cloud) routes() http.Handler {
	const d = "/datacenters/{datacenter}"
	mux := http.NewServeMux()
	paths := map[string]bool{}
	for _, route := range []struct {
		method, path, name string
		handle             handler
	}{
		{"GET", "/datacenters", "ListDatacenters", c.listDatacenters},
		{"GET", d, "GetDatacenter", c.getDatacenter},
		{"GET", d + "/lans", "ListLANs", c.listLANs},
		{"POST", d + "/lans", "CreateLAN", c.createLAN},
		{"GET", d + "/lans/{id}", "GetLAN", c.getLAN},
		{"PATCH", d + "/lans/{id}", "PatchLAN", c.patchLAN},
		{"DELETE", d + "/lans/{id}", "DeleteLAN", c.deleteLAN},
		{"GET", d + "/servers", "ListServers", c.listServers},
		{"POST", d + "/servers", "CreateServer", c.createServer},
		{"GET", d + "/servers/{id}", "GetServer", c.getServer},
		{"DELETE", d + "/servers/{id}", "DeleteServer", c.deleteServer},
		{"POST", d + "/servers/{id}/start", "StartServer", c.startServer},
		{"GET", d + "/servers/{id}/nics/{nic}", "GetNIC", c.getNIC},
		{"PATCH", d + "/servers/{id}/nics/{nic}", "PatchNIC", c.patchNIC},
		{"GET", d + "/volumes", "ListVolumes", c.listVolumes},
		{"GET", d + "/volumes/{id}", "GetVolume", c.getVolume},
		{"DELETE", d + "/volumes/{id}", "DeleteVolume", c.deleteVolume},
		{"GET", "/contracts", "ListContracts", c.listContracts},
		{"GET", "/ipblocks", "ListIPBlocks", c.listIPBlocks},
		{"POST", "/ipblocks", "CreateIPBlock", c.createIPBlock},
		{"GET", "/ipblocks/{id}", "GetIPBlock", c.getIPBlock},
		{"DELETE", "/ipblocks/{id}", "DeleteIPBlock", c.deleteIPBlock},
		{"GET", "/images", "ListImages", c.listImages},
		{"GET", "/images/{id}", "GetImage", c.getImage},
		{"GET", "/snapshots/{id}", "GetSnapshot", c.getSnapshot},
		{"GET", "/locations", "ListLocations", c.listLocations},
		{"GET", "/labels", "ListLabels", c.listLabels},
		{"GET", "/requests", "ListRequests", c.listRequests},
		{"GET", "/requests/{id}", "GetRequest", c.getRequest},
		{"GET", "/requests/{id}/status", "GetRequestStatus", c.getRequestStatus},
	} {
		mux.Handle(route.method+" "+basePath+route.path, c.serve(route.name, route.handle))
		paths[route.path] = true
		c.declareNames(route.name)
	}
	refuse := func(err error) http.Handler { return c.serve("Unknown", func(*call) (any, error) { return nil, err }) }
	for path := range paths {
		mux.Handle(basePath+path, refuse(apiError{http.StatusMethodNotAllowed, "405", "Method not allowed"}))
	}
	mux.Handle("/", refuse(errNotFound))
	return mux
}

func (c *cloud) serve(name string, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.env.Count(name, r.Method != http.MethodGet)
		body, _ := io.ReadAll(r.Body)
		call := &call{Request: r, name: name, body: body}
		reply, err := c.answer(call, w.Header(), handle)
		status := http.StatusOK
		var refusal apiError
		if errors.As(err, &refusal) {
			status = refusal.status
			reply = object{"httpStatus": status, "messages": []object{{"errorCode": refusal.code, "message": refusal.message}}}
		} else if call.accepted != nil {
			status = http.StatusAccepted
			if !c.quirks.OmitLocation {
				w.Header().Set("Location", c.href("/requests/"+call.accepted.id+"/status"))
			}
		}
		c.journal.record(call, status, reply)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		if reply != nil {
			_ = json.NewEncoder(w).Encode(reply)
		}
	})
}

func (c *cloud) answer(call *call, header http.Header, handle handler) (any, error) {
	if call.Header.Get("Authorization") != "Bearer "+c.token {
		return nil, apiError{http.StatusUnauthorized, "315", "Unauthorized"}
	}
	if err := c.limiter.admit(c.env.Clock.Now(), header); err != nil {
		return nil, err
	}
	fault := c.takeFault(call.name)
	if fault != nil && !fault.AfterAccepting {
		return nil, fault.answer(header)
	}
	reply, err := c.dispatch(call, handle)
	if fault != nil {
		return nil, fault.answer(header)
	}
	if err != nil && call.Method != http.MethodGet {
		c.countRefusal()
	}
	return reply, err
}

func (c *cloud) dispatch(call *call, handle handler) (reply any, err error) {
	if call.depth, err = call.number("depth", 0, 0, 10); err != nil {
		return nil, err
	}
	if id := call.PathValue("datacenter"); id != "" {
		if call.datacenter, err = lookUp(c, c.datacenters, id); err != nil {
			return nil, err
		}
	}
	if !c.permits(call) {
		return nil, errForbidden
	}
	return handle(call)
}

// countRefusal lets a test require that a client never broke one of the cloud's rules.
func (c *cloud) countRefusal() {
	c.env.Count("Refused", false)
}

func (call *call) number(name string, fallback, least, most int) (int, error) {
	if !call.URL.Query().Has(name) {
		return fallback, nil
	}
	value, err := strconv.Atoi(call.URL.Query().Get(name))
	if err != nil || value < least || value > most {
		return 0, apiError{http.StatusBadRequest, "123", fmt.Sprintf("%s must be from %d to %d", name, least, most)}
	}
	return value, nil
}

var readOnlyFields = []string{
	"id", "href", "metadata", "vmState", "mac", "deviceNumber", "pciSlot", "bootServer", "licenceType",
	"ipv4CidrBlock", "ips", "ipConsumers",
}

// decode refuses every field that body's type lacks.
func (call *call) decode(body any) error {
	if media, _, _ := mime.ParseMediaType(call.Header.Get("Content-Type")); media != "application/json" {
		return apiError{http.StatusUnsupportedMediaType, "415", "The body must be application/json"}
	}
	if !json.Valid(call.body) {
		return apiError{http.StatusBadRequest, "123", "The body is not JSON"}
	}
	err := decodeStrictly(call.body, body)
	if err == nil {
		return nil
	}
	field, _ := strings.CutPrefix(err.Error(), "json: unknown field ")
	if slices.Contains(readOnlyFields, strings.Trim(field, `"`)) {
		return invalid("Attribute %s is read-only", field)
	}
	return invalid("%s", strings.TrimPrefix(err.Error(), "json: "))
}

func decodeStrictly(data []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}

func oneOf(field, value string, allowed ...string) error {
	if value != "" && !slices.Contains(allowed, value) {
		return invalid("Attribute %s must be one of %s", field, strings.Join(allowed, ", "))
	}
	return nil
}
