// Package host is the interface capwasm:provider as plain Go. Its types and their order follow the WIT.
//
// The files for wasip1 implement the component model's canonical ABI by hand, so that a plugin needs no generator.
package host

// Plugin answers the exports. It is set before the first of them is called.
var Plugin interface {
	Describe() string
	Run(Export, Request) Outcome
	// Inquire returns a JSON document in place of a report.
	Inquire(Export, Request) (Verdict, string)
	ApplyDefaults(object string) (string, error)
	// Validate gets no old object for a new one.
	Validate(object, old string) []Violation
}

// Export is one of the exports that take a request.
type Export uint8

const (
	Reconcile Export = iota
	Delete
	Paused
	Check
	ListMarked
)

// Pair is a name and its value.
type Pair = [2]string

// Request holds JSON documents. An owner that is absent is empty.
type Request struct {
	Object, Cluster, InfraCluster, Machine, InfraMachine string
	Settings                                             []Pair
}

// Sort is a case of the verdict.
type Sort uint8

const (
	Done Sort = iota
	Waiting
	Transient
	Permanent
	CredentialsRejected
)

// Verdict ends a call. Seconds is 0 if it asks for no further one.
type Verdict struct {
	Sort            Sort
	Reason, Message string
	Seconds         uint32
}

// Outcome is a verdict and its report. Empty texts and nil leave what is stored alone.
type Outcome struct {
	Verdict           Verdict
	ProviderID        string
	Addresses         []Address
	FailureDomain     string
	Endpoint          *Endpoint
	FailureDomains    []FailureDomain
	Capacity          *Capacity
	Conditions        []Condition
	ClearedConditions []string
	Status            string
}

type Address struct {
	Type    uint8
	Address string
}

type Endpoint struct {
	Host string
	Port uint16
}

type FailureDomain struct {
	Name         string
	ControlPlane bool
	Attributes   []Pair
}

type Capacity struct {
	Resources                     []Pair
	Architecture, OperatingSystem string
}

type Condition struct {
	Type            string
	Status          uint8
	Reason, Message string
}

type Violation struct{ Field, Message string }

// HTTPRequest is sent with the host's own time limit unless it has a shorter one.
type HTTPRequest struct {
	Method, URL         string
	Headers             []Pair
	Body                []byte
	SystemRoots         bool
	CABundle            string
	Thumbprints         []string
	Unchecked           bool
	Certificate, Key    string
	Operation           string
	TimeoutMilliseconds uint32
}

type HTTPResponse struct {
	Status  int
	Reason  string
	Headers []Pair
	Body    []byte
}

// LastStatus is that of the call's latest request, or 0 if it got no reply.
var LastStatus int

// Collection names a kind in a namespace, which is that of the call's object if it is empty.
type Collection struct {
	Workload                    bool
	APIVersion, Kind, Namespace string
}

// Level is that of a log line.
type Level uint8

const (
	Debug Level = iota
	Info
	Warn
	Severe
)
