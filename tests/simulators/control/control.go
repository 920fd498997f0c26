// Package control is the part that all simulators share: the protocol by which capwasm's harness drives them, a clock and a listener.
//
// Service requests, control requests and timers all run under one lock, so a simulator needs none of its own.
package control

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// Simulator is the state of one simulated service.
type Simulator interface {
	// Reset builds the initial state. It is called once at start, and again for each POST /reset.
	// Timers and statistics have been cleared by then.
	Reset() error
	// Resources lists everything that exists, in any order.
	Resources() []Resource
	// Remove deletes one of the listed resources behind the provider's back.
	Remove(kind, id string) error
}

// Server is the kind of any resource that boots as a machine.
const Server = "server"

// Resource is one thing that exists in the simulated service.
type Resource struct {
	Kind       string         `json:"kind"`
	ID         string         `json:"id"`
	Name       string         `json:"name"`
	Seeded     bool           `json:"seeded"`
	ProviderID string         `json:"providerID,omitempty"`
	Running    bool           `json:"running"`
	Details    map[string]any `json:"details,omitempty"`
}

// Stats counts service requests since the last reset.
type Stats struct {
	Requests  int            `json:"requests"`
	Mutations int            `json:"mutations"`
	Bytes     int            `json:"bytes"`
	Calls     map[string]int `json:"calls"`
}

// Greeting is the line that a simulator prints once it listens.
type Greeting struct {
	Control   string            `json:"control"`
	Endpoint  string            `json:"endpoint"`
	Variables map[string]string `json:"variables"`
}

// Env is what a simulator is built on.
type Env struct {
	Greeting
	Clock *Clock

	lock      sync.Mutex
	simulator Simulator
	stats     Stats
	actions   map[string]func(body []byte) (any, error)
	servers   []*http.Server
	declared  names

	disturbance disturbance
}

// Build makes a simulator: it calls Listen or ListenTLS, fills in Variables and registers actions.
type Build func(*Env) (Simulator, error)

// Main runs a simulator until standard input closes or a signal ends it.
func Main(build Build) {
	virtual := flag.Bool("virtual-time", false, "let time pass only through POST /advance")
	flag.Parse()
	if err := run(build, *virtual); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(build Build, virtual bool) error {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	env, err := Start(build, virtual)
	if err != nil {
		return err
	}
	defer env.Close()
	if err := json.NewEncoder(os.Stdout).Encode(env.Greeting); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop <- syscall.SIGTERM
	}()
	<-stop
	return nil
}

// Start runs a simulator inside this process.
func Start(build Build, virtual bool) (*Env, error) {
	env := &Env{actions: map[string]func([]byte) (any, error){}}
	env.Variables = map[string]string{}
	env.Clock = newClock(&env.lock, virtual)
	Action(env, "disturb", env.disturbance.plan)
	if err := env.start(build); err != nil {
		env.Close()
		return nil, err
	}
	return env, nil
}

func (e *Env) start(build Build) (err error) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.simulator, err = build(e); err != nil {
		return err
	}
	if e.Endpoint == "" {
		return errors.New("the simulator called neither Listen nor ListenTLS")
	}
	if err = e.reset(); err != nil {
		return err
	}
	address, err := e.serve(e.routes(), nil)
	e.Control = "http://" + address
	return err
}

// Close stops listening, and closes the simulator if it is an io.Closer.
func (e *Env) Close() {
	for _, server := range e.servers {
		_ = server.Close()
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.Clock.reset()
	if closer, ok := e.simulator.(io.Closer); ok {
		_ = closer.Close()
	}
}

// Count names the service request being handled. A mutation asks for a change to a resource, whatever comes of it.
func (e *Env) Count(call string, mutation bool) {
	e.stats.Calls[call]++
	if mutation {
		e.stats.Mutations++
		e.disturbance.loseReplyIfPlanned()
	}
}

// Unlocked runs wait without the lock, for a service request that blocks, such as a long poll.
func (e *Env) Unlocked(wait func()) {
	e.lock.Unlock()
	defer e.lock.Lock()
	wait()
}

func (e *Env) reset() error {
	e.Clock.reset()
	e.disturbance.reset()
	e.stats = Stats{Calls: map[string]int{}}
	return e.simulator.Reset()
}
