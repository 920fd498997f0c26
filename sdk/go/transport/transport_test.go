package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"capwasm.example/sdk/capwasm"
	"capwasm.example/sdk/internal/host"
)

func answering(t *testing.T, answer func(host.HTTPRequest) (host.HTTPResponse, error)) {
	send = answer
	t.Cleanup(func() { send = host.Send })
}

func TestTheUsualTransportSendsThroughTheHostAndItsCloneSaysWhatToDo(t *testing.T) {
	var got host.HTTPRequest
	answering(t, func(request host.HTTPRequest) (host.HTTPResponse, error) {
		got = request
		return host.HTTPResponse{Status: 201, Reason: "Made", Headers: []host.Pair{{"x-a", "1"}, {"x-a", "2"}}}, nil
	})
	usual := &http.Transport{ForceAttemptHTTP2: true}
	takeOver(usual)
	request, _ := http.NewRequestWithContext(WithOperation(t.Context(), "Make"), "POST", "https://u:p@a.test/b?c#d", strings.NewReader("e"))
	request.Header.Set("Connection", "close")
	response, err := (&http.Client{Transport: usual}).Do(request)
	want := host.HTTPRequest{
		Method: "POST", URL: "https://a.test/b?c", Headers: []host.Pair{{"Authorization", "Basic dTpw"}}, Body: []byte("e"),
		SystemRoots: true, Operation: "Make",
	}
	if err != nil || !reflect.DeepEqual(got, want) || response.Status != "201 Made" || len(response.Header.Values("X-A")) != 2 {
		t.Fatal(err, got, response)
	}
	if _, err := (&http.Client{Transport: usual.Clone()}).Get("https://a.test"); err == nil || !strings.Contains(err.Error(), "transport.Transport") {
		t.Fatal(err)
	}
}

func TestAClientsTimeoutReachesTheHostAndComesBackAsOne(t *testing.T) {
	var milliseconds uint32
	answering(t, func(request host.HTTPRequest) (host.HTTPResponse, error) {
		milliseconds = request.TimeoutMilliseconds
		return host.HTTPResponse{}, &host.Error{Code: host.Interrupted}
	})
	_, err := (&http.Client{Transport: &Transport{}, Timeout: time.Hour}).Get("https://a.test")
	if milliseconds == 0 || milliseconds > 3_600_001 || !errors.Is(err, capwasm.ErrInterrupted) || os.IsTimeout(err) {
		t.Fatal(milliseconds, err)
	}
	ctx := &expiring{Context: t.Context(), deadline: time.Now().Add(time.Hour)}
	answering(t, func(host.HTTPRequest) (host.HTTPResponse, error) {
		ctx.deadline = time.Now()
		return host.HTTPResponse{}, &host.Error{Code: host.Interrupted}
	})
	request, _ := http.NewRequestWithContext(ctx, "GET", "https://a.test", nil)
	_, err = (&Transport{}).RoundTrip(request)
	if !errors.Is(err, capwasm.ErrInterrupted) || !errors.Is(err, context.DeadlineExceeded) || !os.IsTimeout(err) {
		t.Fatal(err)
	}
	if _, err = (&Transport{}).RoundTrip(request); err != context.DeadlineExceeded {
		t.Fatal("a request after its deadline was sent:", err)
	}
}

type expiring struct {
	context.Context
	deadline time.Time
}

func (e *expiring) Deadline() (time.Time, bool) { return e.deadline, true }

func TestOnlyAReplyWithItsFieldsIsAnAnswer(t *testing.T) {
	for body, isAnswer := range map[string]bool{`{"servers": []}`: true, `{}`: false, `null`: false, ``: false, `{"next": 1}`: false, `<html>`: false} {
		var reply struct {
			Servers []string
			Next    int `json:"next,omitempty"`
		}
		if err := ReadJSON(&http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(body))}, &reply); (err == nil) != isAnswer {
			t.Errorf("%q: %v", body, err)
		}
	}
}
