package transport

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"

	"capwasm.example/sdk/capwasm"
	"capwasm.example/sdk/internal/jsonfields"
)

// ReadJSON decodes a reply with a 2xx status, and closes its body. With nil for into, it only checks the status.
//
// Any other status is an error, and so is a reply that lacks one of into's own fields, unless that has omitempty or
// omitzero. encoding/json alone reads "{}" as "no servers", after which a deletion would leave them running.
func ReadJSON(response *http.Response, into any) error {
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return capwasm.CredentialsRejected("the server answered %s", response.Status)
	case response.StatusCode/100 != 2:
		return capwasm.Transient("RequestFailed", "the server answered %s", response.Status)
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
