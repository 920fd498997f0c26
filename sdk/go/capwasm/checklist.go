package capwasm

import (
	"fmt"
	"slices"
	"strings"

	"capwasm.example/sdk/internal/host"
)

// Checklist collects what [Kind.Check] finds, so that one run names every mistake.
//
// A field is given by its path from the object's root, such as spec.disks[0].size.
type Checklist struct {
	found struct {
		Mistakes    []remark `json:"mistakes,omitempty"`
		Unchecked   []remark `json:"unchecked,omitempty"`
		StoppedAt   *remark  `json:"stoppedAt,omitempty"`
		Unsupported bool     `json:"unsupported,omitempty"`
	}
	about *subject
}

type remark struct {
	Object  *subject `json:"object,omitempty"`
	Field   string   `json:"field"`
	Message string   `json:"message"`
	Given   string   `json:"given,omitempty"`
	Choices []string `json:"choices,omitempty"`
}

type subject struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Mistake notes a field that would keep the object from working.
func (c *Checklist) Mistake(field, format string, args ...any) {
	c.found.Mistakes = append(c.found.Mistakes, remark{Object: c.about, Field: field, Message: fmt.Sprintf(format, args...)})
}

// Among reports whether the service has a thing, such as an "image", of the given name. If not, that is a mistake,
// and the host suggests the nearest of all.
func (c *Checklist) Among(field, thing, given string, all []string) bool {
	if slices.Contains(all, given) {
		return true
	}
	c.found.Mistakes = append(c.found.Mistakes, remark{c.about, field, fmt.Sprintf("there is no %s %q", thing, given), given, all})
	return false
}

// Unchecked notes a field that could not be looked up, and why.
func (c *Checklist) Unchecked(field string, why error) {
	c.found.Unchecked = append(c.found.Unchecked, remark{Object: c.about, Field: field, Message: why.Error()})
}

// Needs is for a step without which nothing more can be checked, such as logging in. It returns err, and puts it down
// to field.
func (c *Checklist) Needs(field string, err error) error {
	if err != nil {
		c.found.StoppedAt = &remark{Object: c.about, Field: field}
	}
	return err
}

// Attempt is for a step that the rest can do without: err becomes a mistake in field. Only rejected credentials are
// returned, since trying them again could lock the account.
func (c *Checklist) Attempt(field string, err error) error {
	if err == nil || stopFor(err).sort == host.CredentialsRejected {
		return err
	}
	c.Mistake(field, "%s", strings.TrimPrefix(err.Error(), field+": "))
	return nil
}

// About puts what check notes down to another object, such as the cluster.
func (c *Checklist) About(object Object, check func() error) error {
	defer func(outer *subject) { c.about = outer }(c.about)
	c.about = &subject{groupKind(object), object.Meta().Namespace, object.Meta().Name}
	return check()
}

func groupKind(object Object) string {
	kind := kindOf(object)
	if group, _, found := strings.Cut(kind.APIVersion, "/"); found {
		return kind.Kind + "." + group
	}
	return kind.Kind
}
