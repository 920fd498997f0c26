package capwasm

import (
	"time"

	"capwasm.example/sdk/internal/host"
)

// CacheGet reads an entry of the plugin's cache, which is for sessions and tickets. An entry may vanish at any time.
// All namespaces share the cache, so derive keys from the credentials that earned the value.
func CacheGet(key string) (value []byte, found bool) { return host.CacheGet(key) }

// CacheSet keeps a value for at most so long. It is masked like a secret, unless the key starts with "public/".
func CacheSet(key string, value []byte, lifetime time.Duration) {
	host.CacheSet(key, value, seconds(lifetime))
}

// CacheDelete removes an entry of the cache.
func CacheDelete(key string) { host.CacheRemove(key) }

// Lock keeps the plugin's other passes from taking the same name until this one ends. If one of them has it, Lock
// returns a wait: return that, and the object is called again when its turn comes.
func Lock(name string) error {
	if !host.TryLock(name) {
		return Waiting(contended, "waiting for its turn at %s", name)
	}
	return nil
}

// LookupHost returns the addresses of a name that [Permissions.Lookups] covers. A request needs no lookup.
func LookupHost(name string) ([]string, error) { return host.Resolve(name) }
