package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Enough for any test to look back on, without growing for ever under a benchmark.
const requestsKept = 5000

// fault is an error reply. Commands raise one by panicking, as the server throws, and attempt catches it.
type fault struct {
	code, detail int
	text         string
}

func (f *fault) Error() string { return fmt.Sprintf("%d %s", f.code, f.text) }

func (f *fault) body() object {
	body := object{"uuidList": []string{}, "errorcode": f.code, "errortext": f.text}
	if f.detail != 0 {
		body["cserrorcode"] = f.detail
	}
	return body
}

func refuse(code int, format string, arguments ...any) {
	panic(&fault{code, 4350, fmt.Sprintf(format, arguments...)})
}

func attempt(work func() object) (result object, failure *fault) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case *fault:
			failure = raised
		default:
			panic(raised)
		}
	}()
	return work(), nil
}

type loggedRequest struct {
	Command    string     `json:"command"`
	Method     string     `json:"method"`
	Account    string     `json:"account"`
	Parameters parameters `json:"parameters"`
}

func isMutation(command string) bool {
	return !strings.HasPrefix(command, "list") && !strings.HasPrefix(command, "get") && !strings.HasPrefix(command, "query")
}

func (c *cloud) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != apiPath {
		http.NotFound(w, r)
		return
	}
	if err := r.ParseForm(); err != nil || r.Form.Get("response") != "json" {
		http.Error(w, "only well-formed requests with response=json are simulated", http.StatusBadRequest)
		return
	}
	name := r.Form.Get("command")
	c.env.Count(name, isMutation(name))
	body, failure := attempt(func() object { return c.handle(name, r.Method, r.Form) })
	w.Header().Set("Content-Type", "application/json;charset=utf-8")
	if failure != nil {
		body = failure.body()
		w.WriteHeader(failure.code)
	}
	_ = json.NewEncoder(w).Encode(object{strings.ToLower(name) + "response": body})
}

func (c *cloud) handle(name, method string, values url.Values) object {
	given := parameters{}
	for key := range values {
		// Names are not case-sensitive, but the keys of a map are.
		base, index, isMap := strings.Cut(key, "[")
		if base = strings.ToLower(base); isMap {
			base += "[" + index
		}
		given[base] = values.Get(key)
	}
	caller := c.authenticate(values, given)
	for _, common := range []string{"command", "response", "apikey", "signature", "signatureversion", "expires"} {
		delete(given, common)
	}
	entry := loggedRequest{name, method, caller.name(), given}
	c.requests = append(c.requests[max(0, len(c.requests)+1-requestsKept):], entry)
	if isMutation(name) && method != http.MethodPost {
		refuse(http.StatusMethodNotAllowed, "The API [%s] changes state and must be sent by POST", name)
	}
	c.plan(name).refuseIfPlanned()
	return c.execute(&call{cloud: c, command: name, caller: caller, given: given})
}

func (c *cloud) registered(name string) (command, bool) {
	found, known := c.commands[name]
	_, isOfService := kubernetesCommands[name]
	return found, known && (c.settings.KubernetesService || !isOfService)
}

func (c *cloud) execute(q *call) object {
	command, known := c.registered(q.command)
	if !known {
		panic(&fault{code: 401, text: "unable to verify user credentials and/or request signature"})
	}
	if !q.maySend(q.command) {
		panic(&fault{432, 9999, fmt.Sprintf("The API [%s] does not exist or is not available for the account %s",
			q.command, q.caller.name())})
	}
	q.checkParameters(command)
	if command.start != nil {
		return q.startJob(command.start(q))
	}
	return command.answer(q)
}
