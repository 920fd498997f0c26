package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	maxBody = 512 << 10
	// listSeparator joins the values of a parameter that is given several times.
	listSeparator = "\x00"
)

type object = map[string]any

// request is an authenticated call whose parameters are well formed.
type request struct {
	*http.Request
	account *account
	node    *node
	params  map[string]string
	upload  []byte
}

// apiError is a refusal. Its message is the phrase of the status line.
type apiError struct {
	status  int
	message string
	params  map[string]string
}

func (e *apiError) Error() string { return e.message }

func failure(status int, format string, arguments ...any) error {
	return &apiError{status: status, message: fmt.Sprintf(format, arguments...)}
}

func badParameter(name, format string, arguments ...any) error {
	return &apiError{400, "Parameter verification failed.", map[string]string{name: fmt.Sprintf(format, arguments...)}}
}

// callPlan makes the next requests of one call fail.
type callPlan struct {
	Call       string
	Count      int
	Status     int
	Message    string
	TakeEffect bool
}

func (c *cluster) serve(w http.ResponseWriter, raw *http.Request, route route) {
	mutation := raw.Method != http.MethodGet && route.call != "login"
	c.env.Count(route.call, mutation)
	r := &request{Request: raw, params: map[string]string{}}
	data, err := c.answer(r, route, mutation)
	c.log(r, route, data, err)
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	_ = json.NewEncoder(w).Encode(object{"data": data})
}

func (c *cluster) answer(r *request, route route, mutation bool) (data any, err error) {
	if err := r.readParameters(route.call == "upload"); err != nil {
		return nil, err
	}
	if route.call != "login" {
		if r.account, err = c.authenticate(r, mutation && route.call != "upload"); err != nil {
			return nil, err
		}
	}
	if name := r.PathValue("node"); name != "" {
		if name == "localhost" {
			name = endpointNode
		}
		if r.node = c.nodes[name]; r.node == nil {
			return nil, fmt.Errorf("hostname lookup '%s' failed - failed to get address info", name)
		} else if isLocal := r.PathValue("node") == "localhost"; !isLocal && (r.node.offline || r.node.unreachable) {
			return nil, failure(595, "No route to host")
		} else if !isLocal && r.node.hung {
			return nil, failure(596, "Connection timed out")
		}
	}
	if err := route.takes.verify(r.params); err != nil {
		return nil, err
	}
	if mutation && c.noQuorum {
		return nil, errors.New("cluster not ready - no quorum?")
	}
	if plan := c.callPlans[route.call]; plan != nil && plan.Count > 0 {
		plan.Count--
		if plan.TakeEffect {
			_, _ = route.handle(r)
		}
		return nil, failure(plan.Status, "%s", plan.Message)
	}
	return route.handle(r)
}

func (r *request) readParameters(isUpload bool) error {
	body, _ := io.ReadAll(r.Body)
	mediaType, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case len(r.TransferEncoding) > 0:
		return failure(501, "chunked transfer encoding not supported")
	case r.Method == http.MethodGet || r.Method == http.MethodDelete:
		if len(body) > 0 {
			return failure(501, "Unexpected content for method '%s'", r.Method)
		}
		r.readForm(r.URL.RawQuery)
	case isUpload && mediaType == "multipart/form-data":
		return r.readUpload(body, options["boundary"])
	case len(body) > maxBody:
		return failure(501, "for data too large")
	case mediaType == "application/json":
		return r.readJSON(body)
	case mediaType == "" || mediaType == "application/x-www-form-urlencoded":
		r.readForm(string(body))
	default:
		return failure(506, "upload 'Content-Type '%s' not implemented", mediaType)
	}
	return nil
}

// readForm splits as Proxmox does: also at semicolons, and dropping whatever follows a second equals sign.
func (r *request) readForm(text string) {
	for _, pair := range strings.FieldsFunc(text, func(c rune) bool { return c == '&' || c == ';' }) {
		parts := append(strings.Split(pair, "="), "")
		name, _ := url.QueryUnescape(parts[0])
		value, _ := url.QueryUnescape(parts[1])
		r.add(name, value)
	}
}

func (r *request) add(name, value string) {
	if earlier, isRepeated := r.params[name]; isRepeated {
		value = earlier + listSeparator + value
	}
	r.params[name] = value
}

func (r *request) readJSON(body []byte) error {
	var fields object
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return failure(400, "malformed JSON string")
	}
	for name, value := range fields {
		if flag, ok := value.(bool); ok {
			value = bit(flag)
		}
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			r.add(name, fmt.Sprint(item))
		}
	}
	return nil
}

var filePart = regexp.MustCompile(`^\r\nContent-Disposition: form-data; name="filename"; filename="([^"]+)"(\r\n[^\r\n]+)*\r\n\r\n`)

// readUpload reads the fields in their one permitted order, and then the file.
func (r *request) readUpload(body []byte, boundary string) error {
	delimiter := []byte("--" + boundary)
	_, rest, _ := bytes.Cut(body, delimiter)
	delimiter = append([]byte("\r\n"), delimiter...)
	for _, name := range []string{"content", "checksum-algorithm", "checksum"} {
		if field, ok := bytes.CutPrefix(rest, []byte("\r\nContent-Disposition: form-data; name=\""+name+"\"\r\n\r\n")); ok {
			field, rest, _ = bytes.Cut(field, delimiter)
			r.params[name] = string(field)
		}
	}
	header := filePart.FindSubmatch(rest)
	if header == nil {
		return failure(501, "wrong field for file upload, expected 'filename'")
	}
	data, tail, _ := bytes.Cut(rest[len(header[0]):], delimiter)
	if !bytes.HasPrefix(tail, []byte("--")) {
		return failure(501, "the file is not the last part of the upload")
	}
	r.params["filename"], r.upload = string(header[1]), data
	return nil
}

var (
	indexed  = []string{"net", "ide", "sata", "scsi", "virtio", "serial", "ipconfig"}
	compiled = map[string]*regexp.Regexp{}
)

// family turns a key such as net3 into net[n].
func family(key string) string {
	if stem := strings.TrimRight(key, "0123456789"); stem != key && slices.Contains(indexed, stem) {
		return stem + "[n]"
	}
	return key
}

func matches(pattern, value string) bool {
	if compiled[pattern] == nil {
		compiled[pattern] = regexp.MustCompile(`^(?:` + pattern + `)$`)
	}
	return compiled[pattern].MatchString(value)
}

func (takes parameters) verify(given map[string]string) error {
	for name := range takes {
		if name, required := strings.CutSuffix(name, "!"); required && given[name] == "" {
			return badParameter(name, "property is missing and it is not optional")
		}
	}
	for name, value := range given {
		pattern := takes[family(name)] + takes[name+"!"]
		if pattern == "" {
			return badParameter(name, "property is not defined in schema and the schema does not allow additional properties")
		}
		if !matches(pattern, value) {
			return badParameter(name, "invalid format - value does not match the pattern")
		}
	}
	return nil
}

func asAPIError(err error) *apiError {
	refusal := &apiError{status: 500, message: err.Error()}
	errors.As(err, &refusal)
	return refusal
}

// writeError takes over the connection, since net/http allows no phrase of one's own in the status line.
func writeError(w http.ResponseWriter, err error) {
	refusal := asAPIError(err)
	var body []byte
	if refusal.status != 401 && refusal.status < 595 {
		reply := object{"data": nil, "message": refusal.message + "\n"}
		if refusal.params != nil {
			reply["errors"] = refusal.params
		}
		body, _ = json.Marshal(reply)
	}
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer connection.Close()
	phrase, _, _ := strings.Cut(refusal.message, "\n")
	fmt.Fprintf(connection, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s",
		refusal.status, phrase, len(body), body)
}

func bit(flag bool) int {
	if flag {
		return 1
	}
	return 0
}
