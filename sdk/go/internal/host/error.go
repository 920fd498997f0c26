package host

// Code is the sort of an [Error], for errors.Is.
type Code string

const (
	Denied          Code = "not granted"
	CredentialsHeld Code = "the credentials were rejected a short while ago"
	InvalidRequest  Code = "invalid request"
	Untrusted       Code = "the certificate is not trusted"
	Unreachable     Code = "unreachable"
	Interrupted     Code = "no complete reply came"
	NotFound        Code = "not found"
	AlreadyExists   Code = "already exists"
	Conflict        Code = "the object has changed"
	InvalidObject   Code = "invalid object"
	UnknownKind     Code = "the kind is not served"
	Unavailable     Code = "the API server gave no usable answer"
)

func (c Code) Error() string { return string(c) }

// Error is why an import failed.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Code }
