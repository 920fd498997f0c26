package capwasm

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"capwasm.example/sdk/internal/host"
)

// Stop is an error that says why an object is not ready, and when to try again. It becomes the Ready condition.
//
// A [Handler] may wrap it, and the message is then that of the whole error. Keep times and request IDs out of messages,
// since each new one is a write. Errors of this module are sorted by their cause. Any other counts as [Transient] or,
// if the last request was answered with 401, as [CredentialsRejected].
type Stop struct {
	// Reason is one CamelCase word.
	Reason string

	sort    host.Sort
	seconds uint32
	err     error
}

// Waiting means that nothing is wrong. The object is called again when anything that the pass read changes. To wait
// for the infrastructure, add [Stop.After].
func Waiting(reason, format string, args ...any) *Stop {
	return &Stop{Reason: reason, sort: host.Waiting, err: fmt.Errorf(format, args...)}
}

// Transient is a failure that may pass by itself. The host tries again with backoff.
func Transient(reason, format string, args ...any) *Stop {
	return &Stop{Reason: reason, sort: host.Transient, err: fmt.Errorf(format, args...)}
}

// Permanent is a failure that only a changed object will mend. Name the field and the cause.
func Permanent(reason, format string, args ...any) *Stop {
	return &Stop{Reason: reason, sort: host.Permanent, err: fmt.Errorf(format, args...)}
}

// CredentialsRejected means that the endpoint of the last request refused the credentials. The host holds every object
// that uses them, but for a try every few minutes, until their Secret changes.
func CredentialsRejected(format string, args ...any) *Stop {
	return &Stop{Reason: "CredentialsRejected", sort: host.CredentialsRejected, err: fmt.Errorf(format, args...)}
}

// After turns s into a wait of at most so long, rounded up to whole seconds.
func (s *Stop) After(delay time.Duration) *Stop {
	return &Stop{Reason: s.Reason, sort: host.Waiting, seconds: seconds(delay), err: s.err}
}

// Error returns the message.
func (s *Stop) Error() string { return s.err.Error() }

// Unwrap leads to what the format wrapped with %w.
func (s *Stop) Unwrap() error { return s.err }

// Causes of a failed request or [Client] call, for [errors.Is].
var (
	// ErrNotGranted comes with a message that says which entry of the grant would allow it.
	ErrNotGranted error = host.Denied
	// ErrInterrupted is the only error of a request after which the server may have acted on it.
	ErrInterrupted error = host.Interrupted
	// ErrNotFound means that there is no such object.
	ErrNotFound error = host.NotFound
	// ErrAlreadyExists means that the object's name is taken.
	ErrAlreadyExists error = host.AlreadyExists
	// ErrConflict means that the object has changed since it was read. Return it, and the host calls again.
	ErrConflict error = host.Conflict
)

// contended is the reason that only means "look again".
const contended = "Contended"

func stopFor(err error) *Stop {
	var stop *Stop
	var code host.Code
	if errors.As(err, &stop) {
		return stop
	}
	errors.As(err, &code)
	switch code {
	case host.Denied:
		return Permanent("NotGranted", "%w", err)
	case host.InvalidRequest:
		return Permanent("InvalidRequest", "%w", err)
	case host.InvalidObject:
		return Permanent("InvalidObject", "%w", err)
	case host.CredentialsHeld:
		return CredentialsRejected("%w", err)
	case host.Untrusted:
		return Transient("CertificateNotTrusted", "%w", err)
	case host.Unreachable, host.Interrupted:
		return Transient("EndpointUnreachable", "%w", err)
	case host.NotFound, host.AlreadyExists, host.Conflict:
		return Transient(contended, "%w", err)
	case host.UnknownKind:
		return Transient("KindNotServed", "%w", err)
	case host.Unavailable:
		return Transient("ApiServerUnavailable", "%w", err)
	}
	if host.LastStatus == 401 {
		return CredentialsRejected("%w", err)
	}
	return Transient("RequestFailed", "%w", err)
}

// verdict takes its message from whole, which wraps s or is its cause.
func (s *Stop) verdict(whole error) host.Verdict {
	message := whole.Error()
	// This is all that package net says for want of sockets.
	if strings.Contains(message, "dial ") && strings.HasSuffix(message, ": Connection refused") {
		message += " (a plugin has no sockets: give this client transport.Transport as its http.RoundTripper)"
	}
	return host.Verdict{Sort: s.sort, Reason: s.Reason, Message: message, Seconds: s.seconds}
}

func seconds(delay time.Duration) uint32 {
	return uint32(min(max(math.Ceil(delay.Seconds()), 1), math.MaxUint32))
}
