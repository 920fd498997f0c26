package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// Enough for any test to look back on, without growing for ever under a benchmark.
const requestsKept = 5000

var (
	soapRead = regexp.MustCompile(`^(Pbm)?(Retrieve|ContinueRetrieve|CancelRetrieve|Find|Query|Check|Fetch|List|Log(in|out)|` +
		`HasPrivilege|RecommendDatastores|Session|CurrentTime|(Cancel)?WaitFor|(Create|Destroy|Modify)\w*(View|Filter|Collector))`)
	restRead = regexp.MustCompile(`^GET |/session\b|action=(list|get|find|filter)`)
	restID   = regexp.MustCompile(`id:[^/]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// request is one call as it arrived, for asserting on what govmomi's simulator ignores.
type request struct {
	// Call is a SOAP method, or a REST method and path with {id} for each identifier.
	Call     string `json:"call"`
	Mutation bool   `json:"mutation"`
	Body     string `json:"body"`
	// Decoded is a SOAP call as govmomi's types read it, with each type's name under _typeName.
	Decoded json.RawMessage `json:"decoded,omitempty"`
}

func (v *vcenter) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	call := describe(r, body)
	v.env.Count(call.Call, call.Mutation)
	v.requests = append(v.requests[max(0, len(v.requests)+1-requestsKept):], call)
	r.Body = io.NopCloser(bytes.NewReader(v.sessions.hideExpired(r, body)))

	reply, service := httptest.NewRecorder(), v.model.Service.ServeMux
	if err := checkSchema(body, askedVersion(r)); err != nil && soapMethod(body) != "" {
		writeFault(reply, "ClientFaultCode", err.Error(), "InvalidRequest", "")
	} else if privilege := v.missing(forOtherServices(call)); privilege != "" {
		refusePrivilege(reply, call, privilege)
	} else if slices.Contains([]string{deployCall, filterCall, templateCall}, call.Call) {
		v.serveLibraryItem(reply, r, call)
	} else if strings.HasPrefix(call.Call, "WaitFor") {
		v.env.Unlocked(func() { service.ServeHTTP(reply, r) })
	} else {
		service.ServeHTTP(reply, r)
	}
	v.sessions.observe(call.Call, r, reply)
	v.settle()

	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func describe(r *http.Request, body []byte) request {
	if method := soapMethod(body); method != "" {
		return request{Call: method, Mutation: !soapRead.MatchString(method), Body: string(body)}
	}
	call := r.Method + " " + restID.ReplaceAllString(r.URL.Path, "{id}")
	if query := r.URL.Query(); query.Has("~action") || query.Has("action") {
		call += "?action=" + query.Get("~action") + query.Get("action")
	}
	return request{Call: call, Mutation: !restRead.MatchString(call), Body: string(body)}
}

// soapMethod names the first element in a SOAP body, if there is one.
func soapMethod(body []byte) string {
	decoder, inBody := xml.NewDecoder(bytes.NewReader(body)), false
	for {
		token, err := decoder.Token()
		if err != nil {
			return ""
		}
		if element, ok := token.(xml.StartElement); ok {
			if inBody {
				return element.Name.Local
			}
			inBody = element.Name.Local == "Body"
		}
	}
}

func (v *vcenter) listRequests(filter struct{ Call string }) (any, error) {
	requests := slices.DeleteFunc(append([]request{}, v.requests...), func(r request) bool {
		return filter.Call != "" && r.Call != filter.Call
	})
	for i := range requests {
		var decoded bytes.Buffer
		call, err := simulator.UnmarshalBody(schemaType, []byte(requests[i].Body))
		if err == nil && types.NewJSONEncoder(&decoded).Encode(call.Body) == nil {
			requests[i].Decoded = decoded.Bytes()
		}
	}
	return requests, nil
}
