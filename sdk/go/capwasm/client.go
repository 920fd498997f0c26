package capwasm

import (
	"cmp"
	"iter"

	"capwasm.example/sdk/internal/host"
	"capwasm.example/sdk/internal/merge"
)

// Client reads and writes Kubernetes objects, as far as the grant allows. The zero value reads live from the namespace
// of the pass's object. Whatever a pass reads or writes wakes its object when it changes; see [Kind.WokenBy].
type Client struct {
	// Namespace is another one to use. For [List] it may be "*".
	Namespace string
	// Workload chooses the workload cluster of the object's Cluster, which may be missing or down for a long time.
	Workload bool
	// Cached allows reads that lag, though never behind the host's own writes.
	Cached bool
}

// Get reads an object. If there is none, it returns a wait for it that is [ErrNotFound].
func (c Client) Get(name string, into Object) error {
	from := c.collection(into, "")
	text, err := host.Get(from, name, c.Cached)
	if err != nil {
		return err
	}
	if text == "" {
		return Waiting("WaitingFor"+from.Kind, "%s %s %w", from.Kind, name, ErrNotFound)
	}
	return decode(text, into)
}

// List yields the objects that match a label selector, a page at a time. It ends after an error.
func List[T any, P interface {
	*T
	Object
}](c Client, selector string) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		for token := ""; ; {
			texts, next, err := host.ListPage(c.collection(P(new(T)), ""), selector, c.Cached, token)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, text := range texts {
				object := P(new(T))
				if err := decode(text, object); !yield(object, err) || err != nil {
					return
				}
			}
			if token = next; token == "" {
				return
			}
		}
	}
}

// Create stores a new object but for its status, and reads it back.
func (c Client) Create(object Object) error {
	in, fields := c.collection(object, object.Meta().Namespace), tree(object)
	fields["apiVersion"], fields["kind"] = in.APIVersion, in.Kind
	delete(fields, "status")
	stored, err := host.Create(in, encode(fields))
	return refresh(object, stored, err)
}

// Update calls change, stores what that did to the object but for its status, and reads it back. It fails with
// [ErrConflict] if the object has changed since it was read. For the pass's own object, use [Pass.Update].
func (c Client) Update(object Object, change func()) error {
	stored, err := c.write(object, change, false)
	return refresh(object, stored, err)
}

// UpdateStatus is like [Client.Update], for the status alone.
func (c Client) UpdateStatus(object Object, change func()) error {
	stored, err := c.write(object, change, true)
	return refresh(object, stored, err)
}

// Delete starts the deletion of this very object, and not of a later one with its name. It may be gone already.
func (c Client) Delete(object Object) error {
	meta := object.Meta()
	return host.DeleteObject(c.collection(object, meta.Namespace), meta.Name, meta.UID)
}

// write returns the stored object, or an empty text if nothing changed.
func (c Client) write(object Object, change func(), status bool) (string, error) {
	part := func() map[string]any {
		if status {
			return statusOf(object)
		}
		fields := tree(object)
		delete(fields, "status")
		return fields
	}
	meta, before := *object.Meta(), part()
	change()
	patch := merge.Diff(before, part())
	if len(patch) == 0 {
		return "", nil
	}
	metadata, _ := patch["metadata"].(map[string]any)
	patch["metadata"] = merge.Apply(metadata, map[string]any{"resourceVersion": meta.ResourceVersion})
	return host.Patch(c.collection(object, meta.Namespace), meta.Name, encode(patch), status)
}

func refresh(object Object, stored string, err error) error {
	if err != nil || stored == "" {
		return err
	}
	return decode(stored, object)
}

func (c Client) collection(object Object, namespace string) host.Collection {
	kind := kindOf(object)
	return host.Collection{Workload: c.Workload, APIVersion: kind.APIVersion, Kind: kind.Kind, Namespace: cmp.Or(namespace, c.Namespace)}
}
