// Command toy is the smallest cloud that is hard to drive: names repeat, creates are not idempotent, servers are slow.
package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"capwasm.example/simulators/control"
)

const (
	username        = "toy-user"
	initialPassword = "simulated-toy-password"
)

// cloud holds what outlives a reset.
type cloud struct {
	env *control.Env
	*state
}

// state is everything that a reset replaces.
type state struct {
	items    []*item // oldest first
	made     int
	password string
	sessions map[string]bool
	plan     plan
	journal  []*entry
	ticks    int
}

// plan is how the cloud behaves for now.
type plan struct {
	BootSeconds, DeleteSeconds control.Seconds
	// ReplySeconds delays each reply in real time, after its request has taken effect.
	ReplySeconds control.Seconds
	// HoldReplies keeps each reply back, after its request has taken effect, until it is false again.
	HoldReplies bool
	// Status, if set, is the answer to every request.
	Status int
}

// entry is one request. Began and Ended count the beginnings and ends of all requests; Ended is 0 until the reply.
type entry struct {
	Call    string  `json:"call"`
	Agent   string  `json:"agent"`
	Trace   string  `json:"trace"`
	Seconds float64 `json:"seconds"`
	Began   int     `json:"began"`
	Ended   int     `json:"ended"`
}

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, arguments ...any) error {
	return refusal{status, fmt.Errorf(format, arguments...)}
}

type handler func(*http.Request) (any, error)

func main() {
	control.Main(build)
}

func build(env *control.Env) (control.Simulator, error) {
	c := &cloud{env: env}
	installation := rand.Text()
	mux := http.NewServeMux()
	mux.Handle("POST /login", c.serve("Login", c.login))
	mux.Handle("GET /zones", c.serve("ListZones", func(*http.Request) (any, error) { return zones, nil }))
	mux.Handle("GET /installation", c.serve("Installation", func(*http.Request) (any, error) { return installation, nil }))
	mux.Handle("GET /sizes", c.serve("ListSizes", func(*http.Request) (any, error) { return sizes, nil }))
	mux.Handle("PATCH /servers/{id}", c.serve("ChangeServer", c.changeServer))
	for kind, noun := range map[string]string{control.Server: "Server", balancer: "Balancer", disk: "Disk"} {
		env.DeclareKinds(kind)
		mux.Handle("GET /"+kind+"s", c.serve("List"+noun+"s", c.list(kind)))
		mux.Handle("POST /"+kind+"s", c.serve("Create"+noun, c.create(kind)))
		mux.Handle("DELETE /"+kind+"s/{id}", c.serve("Delete"+noun, c.delete(kind)))
	}
	certificate, err := env.ListenTLS(mux)
	env.Variables = map[string]string{
		"TOY_URL":        env.Endpoint,
		"TOY_THUMBPRINT": certificate.SHA256,
		"TOY_USERNAME":   username,
		"TOY_PASSWORD":   initialPassword,
	}
	control.Action(env, "plan", func(changes json.RawMessage) (any, error) { return nil, strictly(changes, &c.plan) })
	control.Action(env, "journal", func(struct{}) (any, error) { return c.journal, nil })
	control.Action(env, "expire-sessions", func(struct{}) (any, error) { clear(c.sessions); return nil, nil })
	control.Action(env, "set-password", func(to struct{ Password string }) (any, error) {
		c.password = to.Password
		return nil, nil
	})
	control.Action(env, "add-server", func(server struct{ Name string }) (any, error) {
		return c.seed(server.Name), nil
	})
	return c, err
}

// Reset leaves one server, which is the user's own.
func (c *cloud) Reset() error {
	c.state = &state{
		password: initialPassword,
		sessions: map[string]bool{},
		plan:     plan{BootSeconds: 2, DeleteSeconds: 1},
		journal:  []*entry{},
	}
	c.seed("bystander")
	return nil
}

func (c *cloud) serve(call string, handle handler) http.Handler {
	c.env.DeclareCalls(call)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.env.Count(call, r.Method != http.MethodGet && call != "Login")
		c.ticks++
		seconds := float64(c.env.Clock.Now().UnixMilli()) / 1000
		logged := &entry{Call: call, Agent: r.UserAgent(), Trace: r.Header.Get("Trace-Id"), Seconds: seconds, Began: c.ticks}
		c.journal = append(c.journal, logged)

		status, body := c.answer(call, handle, r)
		for c.plan.HoldReplies && r.Context().Err() == nil {
			c.pause(r, 10*time.Millisecond)
		}
		if delay := c.plan.ReplySeconds.Duration(); delay > 0 {
			c.pause(r, delay)
		}
		c.ticks++
		logged.Ended = c.ticks
		w.WriteHeader(status)
		_, _ = w.Write(body)
	})
}

// pause lets other requests in for a while, or until the client has gone.
func (c *cloud) pause(r *http.Request, delay time.Duration) {
	c.env.Unlocked(func() {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
	})
}

func (c *cloud) answer(call string, handle handler, r *http.Request) (int, []byte) {
	if c.plan.Status != 0 {
		return c.plan.Status, []byte("out of order")
	}
	if call != "Login" && !c.sessions[r.Header.Get("Authorization")] {
		return http.StatusUnauthorized, []byte("log in first")
	}
	reply, err := handle(r)
	var refused refusal
	if errors.As(err, &refused) {
		return refused.status, []byte(err.Error())
	}
	if err != nil {
		return http.StatusBadRequest, []byte(err.Error())
	}
	body, _ := json.Marshal(reply)
	return http.StatusOK, body
}

func (c *cloud) login(r *http.Request) (any, error) {
	var given struct{ Username, Password string }
	if err := decode(r, &given); err != nil {
		return nil, err
	}
	if given.Username != username || given.Password != c.password {
		return nil, refuse(http.StatusUnauthorized, "wrong user name or password")
	}
	token := rand.Text()
	c.sessions["Bearer "+token] = true
	return map[string]string{"token": token}, nil
}
