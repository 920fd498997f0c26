package transport

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestAFailureKeepsTheServersWordsAndItsWishForAPause(t *testing.T) {
	for status, want := range map[int]string{403: "lacks a scope", 429: "asks for a pause"} {
		body := io.NopCloser(strings.NewReader("the token lacks a scope"))
		err := ReadJSON(&http.Response{StatusCode: status, Header: http.Header{"Retry-After": {"60"}}, Body: body}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d gave %v", status, err)
		}
	}
}
