package capwasm

import (
	"strings"
	"unicode/utf8"
)

// Secret is a Kubernetes Secret. The host masks its values in logs and conditions from the moment that it is read.
type Secret struct {
	ObjectMeta `json:"metadata"`
	Type       string            `json:"type,omitempty"`
	Data       map[string][]byte `json:"data,omitempty"`
}

// APIKind names the kind.
func (*Secret) APIKind() APIKind { return APIKind{"v1", "Secret"} }

// Word returns a token, user name or address, without the white space that files and terminals put around it.
// The error names the Secret and the key.
func (s *Secret) Word(key string) (string, error) {
	return s.line(key, strings.TrimSpace(string(s.Data[key])))
}

// Password is like [Secret.Word], but removes only the line break that ends a file.
func (s *Secret) Password(key string) (string, error) {
	return s.line(key, strings.TrimRight(string(s.Data[key]), "\r\n"))
}

func (s *Secret) line(key, text string) (string, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	if text == "" || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\n\x00") {
		return "", Permanent("InvalidSecret", "Secret %s/%s must have a single line of UTF-8 text under key %s", s.Namespace, s.Name, key)
	}
	return text, nil
}

// Bootstrap is what a server boots from. Data holds secrets, so keep it out of messages.
type Bootstrap struct {
	Data []byte
	// Format is cloud-config or ignition, where the Secret says.
	Format string
}

// Text returns the data for an API that takes only text. It fails for compressed data, which JSON would mangle.
func (b Bootstrap) Text() (string, error) {
	if !utf8.Valid(b.Data) {
		return "", Permanent("InvalidBootstrapData", "the bootstrap data is not text, and the cloud takes nothing else")
	}
	return string(b.Data), nil
}
