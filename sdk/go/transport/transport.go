// Package transport sends a plugin's HTTP requests through the host, which checks each against the grant.
//
// Importing it makes [http.DefaultClient] and [http.DefaultTransport] work. A vendor's SDK that builds a transport of
// its own needs a [Transport] in its place:
//
//	client := vendor.NewClient(vendor.WithHTTPClient(&http.Client{Transport: &transport.Transport{}}))
//
// Turn that SDK's retries off. A create that is sent again after a timeout or a 5xx may make a second server, and the
// host tries again anyway, with a pass that looks first.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"capwasm.example/sdk/internal/host"
)

// Transport is an [http.RoundTripper]. The zero value trusts the host's system roots.
//
// It sends each request once, and reads the whole reply before it returns. The deadline of the request's context
// counts, and so does [http.Client.Timeout]. Without either, a request may take half of the grant's callSeconds.
// An error means that nothing was sent, unless it is [capwasm.example/sdk/capwasm.ErrInterrupted].
type Transport struct {
	// CABundle holds PEM certificates to trust in place of the system roots.
	CABundle string
	// Thumbprints are SHA-1 or SHA-256 digests of server certificates to trust in place of the system roots, in hex.
	Thumbprints []string
	// Unchecked accepts any certificate, where the grant allows that.
	Unchecked bool
	// Certificate and Key are a client certificate chain and its key, both PEM.
	Certificate, Key string
}

// hostsHeaders are those that the host sets, and refuses from a plugin.
var hostsHeaders = []string{"host", "content-length", "transfer-encoding", "connection", "keep-alive", "te", "trailer", "expect"}

// send is replaced in tests.
var send = host.Send

func init() {
	if runtime.GOOS == "wasip1" {
		takeOver(http.DefaultTransport.(*http.Transport))
	}
}

// takeOver leaves the transport's type as it is, since many SDKs assert that.
func takeOver(usual *http.Transport) {
	usual.TLSNextProto = map[string]func(string, *tls.Conn) http.RoundTripper{}
	usual.RegisterProtocol("http", &Transport{})
	usual.RegisterProtocol("https", &Transport{})
	// A clone keeps this, but not the protocols.
	usual.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("a plugin has no sockets: give this client transport.Transport as its http.RoundTripper")
	}
}

type operationKey struct{}

// WithOperation names the requests of a context in the audit log, where method and path say little.
func WithOperation(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, operationKey{}, name)
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	outbound, err := t.outbound(request)
	if err != nil {
		return nil, err
	}
	reply, err := send(outbound)
	if err != nil {
		if deadline, ok := request.Context().Deadline(); ok && time.Until(deadline) <= 0 {
			return nil, timeout{err}
		}
		return nil, err
	}
	header := http.Header{}
	for _, pair := range reply.Headers {
		header.Add(pair[0], pair[1])
	}
	return &http.Response{
		Status:        strings.TrimSpace(fmt.Sprint(reply.Status, " ", reply.Reason)),
		StatusCode:    reply.Status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        header,
		Body:          io.NopCloser(bytes.NewReader(reply.Body)),
		ContentLength: int64(len(reply.Body)),
		Request:       request,
	}, nil
}

func (t *Transport) outbound(request *http.Request) (out host.HTTPRequest, err error) {
	// http.Client has put a user and password into a header by now.
	address := *request.URL
	address.User, address.Fragment = nil, ""
	out = host.HTTPRequest{
		Method:      cmp.Or(request.Method, http.MethodGet),
		URL:         address.String(),
		SystemRoots: t.CABundle == "" && len(t.Thumbprints) == 0,
		CABundle:    t.CABundle,
		Thumbprints: t.Thumbprints,
		Unchecked:   t.Unchecked,
		Certificate: t.Certificate,
		Key:         t.Key,
	}
	if request.Body != nil {
		defer request.Body.Close()
		if out.Body, err = io.ReadAll(request.Body); err != nil {
			return out, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		for _, value := range request.Header[name] {
			if !slices.Contains(hostsHeaders, strings.ToLower(name)) {
				out.Headers = append(out.Headers, host.Pair{name, value})
			}
		}
	}
	ctx := request.Context()
	out.Operation, _ = ctx.Value(operationKey{}).(string)
	if deadline, ok := ctx.Deadline(); ok {
		// The context itself learns of its deadline only when other goroutines get a turn.
		left := time.Until(deadline)
		if left <= 0 {
			return out, context.DeadlineExceeded
		}
		out.TimeoutMilliseconds = uint32(min(left.Milliseconds()+1, math.MaxUint32))
	}
	return out, ctx.Err()
}

// timeout is the host's error for a request whose deadline has passed.
type timeout struct{ error }

func (timeout) Timeout() bool { return true }

func (t timeout) Unwrap() []error { return []error{t.error, context.DeadlineExceeded} }
