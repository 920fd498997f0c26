package transport

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"capwasm.example/sdk/capwasm"
	"capwasm.example/sdk/internal/jsonfields"
)

const maxExcerptBytes = 512

// ReadJSON decodes a reply with a 2xx status, and closes its body. With nil for into, it only checks the status.
//
// A 401 means rejected credentials, and a 429 with Retry-After a wait. Any other status is a transient error that
// quotes the beginning of the body.
//
// A reply that lacks one of into's own fields is an error too, unless that has omitempty or omitzero: encoding/json
// alone reads "{}" as "no servers", after which a deletion would leave them running. Nested fields are not checked,
// so check an ID yourself if the reply is wrapped.
func ReadJSON(response *http.Response, into any) error {
	defer response.Body.Close()
	delay, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	switch {
	case response.StatusCode == http.StatusTooManyRequests && delay > 0:
		return capwasm.Waiting("RateLimited", "the server asks for a pause").After(time.Duration(delay) * time.Second)
	case response.StatusCode == http.StatusUnauthorized:
		return capwasm.CredentialsRejected("the server answered %s", response.Status)
	case response.StatusCode/100 != 2:
		excerpt, _ := io.ReadAll(io.LimitReader(response.Body, maxExcerptBytes))
		return capwasm.Transient("RequestFailed", "the server answered %s: %s", response.Status, excerpt)
	case into == nil:
		return nil
	}
	body, err := io.ReadAll(response.Body)
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return capwasm.Transient("UnexpectedReply", "the reply is not as expected: %w", err)
	}
	// What is no object has no keys.
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(body, &keys)
	present := map[string]bool{}
	for key := range keys {
		present[strings.ToLower(key)] = true
	}
	for _, field := range jsonfields.Of(reflect.TypeOf(into)) {
		if !field.Optional && !present[strings.ToLower(field.Key)] {
			return capwasm.Transient("UnexpectedReply", "the reply is not as expected: it has no %q", field.Key)
		}
	}
	return nil
}
